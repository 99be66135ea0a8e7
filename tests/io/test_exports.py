"""The exports of pipelines and spreadsheets, as they would be given to train or to predict."""

import numpy as np
import pytest

from hdlss import InputError, read
from hdlss.io.options import Expected

NUMBERS = np.linspace(0.5, 90, 40).round(2).tolist()


def export(study, corner, before=(), names="{}", after=()):
    """Write features in rows between other columns. A title with braces is one for each sample."""

    def others(titles):
        each = [
            [title.format(name) for name in study.samples] if "{}" in title else [title]
            for title in titles
        ]
        return [[title, *NUMBERS] for family in each for title in family]

    values = [[names.format(name), *row] for name, *row in study.rows()[1:]]
    columns = [[corner, *study.features], *others(before), *values, *others(after)]
    return [list(line) for line in zip(*columns, strict=True)]


EXPORTS = {
    "edgeR": ("genes", ["logFC", "logCPM", "LR", "F", "PValue"]),
    "counts and FPKM": ("gene_id", ["{}_fpkm"], "{}_count"),
    "FPKM after plain counts": ("gene_id", [], "{}", ["{}_fpkm", "gene_length"]),
    "HOMER": ("Transcript", ["start", "Length", "Copies"]),
    "GISTIC": ("Gene Symbol", ["Locus ID"]),
    "miRDeep2": ("#miRNA", ["read_count", "total"], "{}", ["{}(norm)"]),
    "FragPipe": (
        "Protein",
        ["Protein Length", "Top Peptide Probability", "{} Spectral Count", "{} Intensity"],
        "{} MaxLFQ Intensity",
    ),
    "Spectronaut": ("PG.ProteinGroups", ["PG.Qvalue", "{}.raw.PG.IBAQ"], "{}.raw.PG.Quantity"),
    "Proteome Discoverer": (
        "Accession",
        ["Sum PEP Score", "# PSMs", "MW [kDa]", "calc. pI", "Abundance: F1: Sample, {}"],
        "Abundances (Normalized): F1: Sample, {}",
    ),
    "MaxQuant sites": (
        "Proteins",
        ["Localization prob", "Score diff", "Localization prob {}", "Intensity___1"],
        "Intensity {}",
        ["Intensity {}___1"],
    ),
    "Perseus with prefixes": ("T: Protein IDs", [], "{}", ["N: Peptides", "N: Intensity"]),
    "MZmine": ("row ID", ["row m/z", "correlation group ID"], "{}.mzML Peak area"),
    "Compound Discoverer": ("Name", ["Calc. MW", "Area (Max.)"], "Area: {}.raw (F1)"),
    "Progenesis": ("Compound", ["Anova (p)", "Max Fold Change"], "{}", ["{}"]),
    "Bracken": ("name", ["taxonomy_id"], "{}.bracken_num", ["{}.bracken_frac"]),
    "a spreadsheet's statistics": ("Gene", [], "{}", ["case mean", "case SD", "ratio", "t-test"]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_only_the_samples_are_read_with_a_sheet_or_without(study, write, name):
    path = write(export(study, *EXPORTS[name]), separator="\t")
    trained = read(path, write(study.sheet(), "sheet.csv"), "class")
    assert (trained.features, list(trained.y)) == (study.features, study.classes)
    np.testing.assert_array_equal(trained.X, study.X)
    np.testing.assert_array_equal(read(path, expected=Expected(study.features)).X, study.X)


def test_another_quantity_is_picked_by_name_or_by_the_sheet(study, write):
    path = write(export(study, "gene", ["{}_count"], "{}_TPM"))
    assert read(path).X[0].tolist() == NUMBERS
    np.testing.assert_array_equal(read(path, quantity="tpm").X, study.X)
    labels = {f"{name}_TPM": label for name, label in study.sheet()[1:]}
    np.testing.assert_array_equal(read(path, labels).X, study.X)
    with pytest.raises(InputError, match="quantity='fpkm'"):
        read(path, quantity="fpkm")


@pytest.mark.parametrize("name", ["Ratio {}", "Patient ID {}", "SD {}"])
def test_samples_with_names_like_annotations_stay(study, write, name):
    study.samples = [*(name.format(letter) for letter in "ABC"), "x", "y", "z"]
    assert read(write(study.columns("gene"))).samples == study.samples


def test_perseus_marks_its_samples_and_their_classes(study, write):
    rows = [[*row[1:], 7, row[0]] for row in study.columns("Protein IDs")]
    rows[0][:7] = [*(f"LFQ intensity {name}" for name in study.samples), "Unusual"]
    marked = [["#!{Type}E", *"EEEEENT"], ["#!{C:class}case", *study.classes[1:], "", ""]]
    path = write([rows[0], *marked, *rows[1:]], separator="\t")
    for data in read(path), read(path, dict(study.sheet()[1:])):
        assert (data.features, list(data.y)) == (study.features, study.classes)
        np.testing.assert_array_equal(data.X, study.X)


def test_the_class_means_of_ms_dial_are_no_samples(study, write):
    header, *rows = study.columns("Alignment ID")
    above = [["Class", *study.classes, "NA", "NA"], ["Batch ID", *[1] * 6, "Average", "Stdev"]]
    rows = [*above, [*header, "case", "case"], *([*row, 1.5, 0.5] for row in rows)]
    assert read(write(rows), expected=Expected(study.features)).samples == study.samples


def test_numbers_above_the_header_of_a_metabolon_sheet_are_no_features(study, write):
    above = [["", "SAMPLE NAME", *study.samples], ["", "AMOUNT MG", *study.X[:, 0] + 50]]
    rows = [[name, "HMDB1", *values] for name, *values in study.columns()[1:]]
    rows = [*above, ["BIOCHEMICAL", "Group", *study.classes], *rows]
    study.check(read(write(rows), write(study.sheet(), "sheet.csv"), "class"))


def test_a_column_of_names_with_gaps_yields_to_a_full_one(study, write):
    rows = study.with_column(
        study.columns("metabolite"), 0, "chebi", [f"C:{at}" if at % 3 else "" for at in range(40)]
    )
    assert read(write(rows)).features == study.features


def test_the_statistics_below_each_class_are_no_samples(study, write):
    rows = study.labelled()
    rows[3:3] = [["Mean", "case", *study.X[0]], ["SD", "case", *study.X[1]]]
    study.check(read(write(rows), target="class"))


def test_libsvm_is_refused_with_advice(write):
    with pytest.raises(InputError, match="load_svmlight_file"):
        read(write("-1 1:0.5 2:1.5 3:2\n1 1:3 2:-1e-2 3:4\n"))
