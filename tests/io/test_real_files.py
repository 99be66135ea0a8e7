"""Public files in the forms that scientists have them, against their known readings."""

import csv
from collections import Counter

import numpy as np
import pytest

import hdlss
from hdlss.io.options import Expected

FILES = [
    "GSE14520-GPL571_series_matrix.txt",
    "GSE42872_series_matrix.txt.gz",
    "leukemia.gct",
    "p100.gct",
    "featurecounts.txt",
    "htseq_counts.csv",
    "SRP029880.raw_counts.tsv",
    "coread_gex.csv",
    "human_cachexia.csv",
    "ST000002_clean.csv",
    "proteinGroups.txt",
    "report.pg_matrix.tsv",
    "otu_table_tax.txt",
    "metaphlan_merged.txt",
    "mothur_example.shared",
    "NIRSpectra.csv",
    "coffee_ftir.csv",
    "GastricCancer_NMR.xlsx",
    "CNS.arff",
    "colon.mat",
    "pbmc_nan.h5ad",
    "moving_pictures_dm.tsv",
    "mice.braycurtis.dist",
    "M5C_sequences.txt",
]


@pytest.fixture
def known(shared, name):
    with (shared / "files" / "expected.csv").open() as stream:
        return next(row for row in csv.DictReader(stream) if row["file"] == name)


def read_as_known(shared, known):
    folder, sheet, target = shared / "files", known["labels_file"], known["label_column"]
    return hdlss.read(
        folder / known["file"],
        folder / sheet if sheet not in ("", "(in file)") else None,
        target if target not in ("", "(by position)") else None,
    )


@pytest.mark.parametrize("name", FILES)
def test_reads_as_known(shared, known):
    data = read_as_known(shared, known)
    assert len(data.samples) == len(set(data.samples)) == len(data.X) == int(known["n_samples"])
    assert data.samples[0] == known["first_sample"]
    if data.kind == "sequences":
        assert data.X[0] == known["first_value"]
    else:
        assert data.X.shape[1] == len(data.features) == int(known["n_features"])
        assert data.features[0] == known["first_feature"]
        np.testing.assert_allclose(data.X[0, 0], float(known["first_value"]), rtol=1e-7)
    if known["class_counts"]:
        counts = (part.rpartition("=") for part in known["class_counts"].split(";"))
        assert Counter(data.y) == {label: int(count) for label, _, count in counts}
    assert (data.kind == "distances") == known["format"].startswith(("distance", "phylip"))


@pytest.mark.parametrize("name", [name for name in FILES if name != "M5C_sequences.txt"])
def test_a_models_features_stand_in_for_the_sheet(shared, known):
    trained = read_as_known(shared, known)
    expected = Expected(trained.features, trained.kind, trained.target)
    new = hdlss.read(shared / "files" / known["file"], expected=expected)
    assert (new.samples, new.features) == (trained.samples, trained.features)
    np.testing.assert_array_equal(new.X, trained.X)


def test_series_matrix_without_rows_is_refused(shared):
    with pytest.raises(hdlss.InputError, match="no data rows"):
        hdlss.read(shared / "files" / "GSE99709_series_matrix.txt.gz")


def test_details_of_real_files(shared):
    folder = shared / "files"
    assert np.isnan(hdlss.read(folder / "proteinGroups.txt").X).sum() == 1977
    assert hdlss.read(folder / "mice.braycurtis.dist").X[0, 1] == 0.392162
    assert hdlss.read(folder / "GastricCancer_NMR.xlsx").feature_labels[0] == "1_3-Dimethylurate"
    assert hdlss.read(folder / "p100.gct").feature_labels[0] == "DYRK1A"
    assert hdlss.read(folder / "coffee_ftir.csv").X.shape == (56, 286)


def test_labelled_objects(shared):
    folder = shared / "data" / "objects"
    series = hdlss.read(folder / "GunPoint.csv", kind="series")
    assert (series.X.shape, series.target) == ((200, 150), "label")
    matrix = hdlss.read(folder / "baxter.dist.tsv.gz", folder / "baxter.labels.csv", "label")
    assert matrix.kind == "distances"
    assert matrix.features == matrix.samples


def test_exports_of_instruments_and_pipelines(shared):
    folder = shared / "exports"
    with (folder / "expected.csv").open() as stream:
        exports = list(csv.DictReader(stream))
    for known in exports:
        if known["format"] == "vcf":
            with pytest.raises(hdlss.InputError, match="VCF"):
                hdlss.read(folder / known["file"])
            continue
        sheet = known["labels_file"] not in ("", "(in file)") and folder / known["labels_file"]
        data = hdlss.read(folder / known["file"], sheet or None, known["label_column"] or None)
        counts = dict(part.rsplit("=", 1) for part in known["class_counts"].split(";") if part)
        # The PLINK file has 39 samples without any genotype.
        lost = int(counts.pop("(missing)", 0)) + 39 * (known["format"] == "plink_raw")
        assert data.X.shape == (int(known["n_samples"]) - lost, int(known["n_features"]))
        assert not counts or Counter(data.y) == {name: int(n) for name, n in counts.items()}
        if known["format"] != "omiclearn_xlsx":  # whose first sample has no class
            np.testing.assert_allclose(data.X[0, 0], float(known["first_value"]), rtol=1e-7)
