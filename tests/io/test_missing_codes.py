"""Words and numbers that may mean a missing label or value."""

import numpy as np
import pandas as pd
import pytest

from hdlss import InputError, read


@pytest.mark.parametrize("word", ["null", "NA", "nan", "?", "None", "-", ".", "missing"])
def test_any_word_can_be_a_class(study, write, word):
    classes = ["wt", "het", word] * 2
    rows = study.with_column(study.rows(), 1, "genotype", classes)
    sheet = [row[:2] for row in rows]
    for source, labels in [
        (write(rows), None),
        (write(list(zip(*rows, strict=True)), "turned.csv"), None),
        (pd.DataFrame(rows[1:], columns=rows[0]), None),
        (write(study.columns(), "bare.csv"), write(sheet, "sheet.csv")),
        (study.X, classes),
    ]:
        kept = read(source, labels, "genotype", keep=[word])
        assert list(kept.y) == classes
        np.testing.assert_array_equal(kept.X, study.X)
        plain = read(source, labels, "genotype")
        assert word in plain.y or f"keep it with keep=[{word!r}]" in " ".join(plain.notes)


def test_a_kept_class_counts_in_finding_the_target(study, write):
    rows = study.with_column(study.rows(), 1, "genotype", ["wt", "null"] * 3)
    assert list(read(write(rows), keep=["null"]).y) == ["wt", "null"] * 3


def test_the_users_codes_apply_to_labels_and_groups(study, write):
    rows = study.with_column(study.rows(), 1, "class", [1, 2, -9, 1, 2, "-9.0"])
    assert list(read(write(rows), target="class", missing=["-9"]).y) == list("1212")
    rows = study.with_column(study.labelled(), 1, "family", [1, 2, -9, 1, 2, 3])
    with pytest.raises(InputError, match="'family' is empty for 'S3'"):
        read(write(rows), target="class", groups="family", missing=["-9"])


def test_plink(write):
    counts = np.random.default_rng(0).integers(0, 3, (6, 4))
    ids, snps = list("abcdef"), ["rs1_A", "rs2_C", "rs3_G", "rs4_T"]
    people = [["fam", name, 0, 0, 1, y] for name, y in zip(ids, [1, 2, 1, 2, -9, 0], strict=True)]
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", *snps]
    raw = [header, *([*person, *row] for person, row in zip(people, counts, strict=True))]
    traw = [["CHR", "SNP", "(C)M", "POS", "COUNTED", "ALT", *ids]]
    traw += [[1, snp, 0.5, 90, "A", "G", *row] for snp, row in zip(snps, counts.T, strict=True)]
    pheno = [["FID", "IID", "PHENOTYPE"], *([*person[:2], person[5]] for person in people)]
    for source, labels in [
        (write(raw, "a.raw", " "), None),
        (write(traw, "a.traw", "\t"), write(people, "a.fam", " ")),
        (write(traw, "a.traw", "\t"), write(pheno, "a.txt", " ")),
    ]:
        data = read(source, labels, "PHENOTYPE")
        assert (data.samples, data.features, list(data.y)) == (ids[:4], snps, list("1212"))
        np.testing.assert_array_equal(data.X, counts[:4])


@pytest.mark.parametrize("code", ["-999", "-99", "9999", "-999.9"])
def test_an_undeclared_code_is_refused(study, write, code):
    study.X[[0, 2, 3, 5], [1, 7, 7, 30]] = float(code)
    path = write(study.labelled())
    with pytest.raises(InputError, match=rf"4 cells.*missing=\['{code}'"):
        read(path)
    assert np.isnan(read(path, missing=[code]).X).sum() == 4
    study.check(read(path, keep=[code]))


def test_nines_within_the_range_are_measurements(study, write):
    study.X = np.random.default_rng(0).integers(0, 999, study.X.shape).astype(float)
    study.X[:3, 5] = 999
    study.check(read(write(study.labelled())))
