"""Files that offer two answers, and names that do not fit their values."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io, sparse

from hdlss import Dataset, InputError, read
from hdlss.io.sheets.matching import pair_ids


def workbook(path, hidden=(), **pages):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in pages.items():
        page = book.create_sheet(name)
        page.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def test_hidden_worksheets_are_skipped_unless_named(study, write, tmp_path):
    old = [["sample", "class"], *([name, "old"] for name in study.samples)]
    pages = {"old_labels": old, "labels": study.sheet()}
    whole = workbook(tmp_path / "a.xlsx", ["old_labels"], data=study.rows(), **pages)
    sheets = workbook(tmp_path / "b.xlsx", ["old_labels"], **pages)
    for data in read(whole, target="class"), read(write(study.rows()), sheets, "class"):
        study.check(data)
        assert "Took the labels from worksheet 'labels'." in data.notes
        assert any("hidden" in note and "'old_labels'" in note for note in data.notes)
    assert set(read(write(study.rows()), sheets, "class", worksheet="old_labels").y) == {"old"}


@pytest.mark.parametrize("target", ["class", None])
def test_worksheets_must_agree(study, tmp_path, target):
    header, *rows = study.sheet()
    pages = {"data": study.rows(), "labels": study.sheet(), "samples": [header, *rows[::-1]]}
    study.check(read(workbook(tmp_path / "a.xlsx", **pages), target=target))
    rows[0][1] = "control"
    with pytest.raises(InputError, match=r"'labels' and .* 'samples' disagree: 'S1'"):
        read(workbook(tmp_path / "a.xlsx", **pages), target=target)


def test_two_columns_of_the_targets_name(study, write):
    other = study.classes[1:] + study.classes[:1]
    sheet = study.with_column(study.sheet(), 2, "class", other)
    for source, labels in [
        (write(study.rows()), write(sheet, "sheet.csv")),
        (write(study.rows()), pd.DataFrame(sheet[1:], columns=sheet[0])),
        (write(study.with_column(study.labelled(), 2, "class", other), "own.csv"), None),
    ]:
        for target in "class", None:
            with pytest.raises(InputError, match="Two columns are titled 'class'"):
                read(source, labels, target)
    same = study.with_column(study.sheet(), 2, "class", study.classes)
    study.check(read(write(study.rows()), write(same, "sheet.csv"), "class"))


def test_signs_in_ids():
    for ours, theirs in ("D0_CD4+", "D0_CD4-"), ("d0_cd4+.bam", "D0.CD4-"), ("a+/+", "a+/-"):
        assert not pair_ids([ours], [theirs]).pairs
    for ours, theirs in ("D0_CD4+", "D0_CD4."), ("D0-CD4+.bam", "D0_CD4+"):
        assert pair_ids([ours], [theirs]).pairs == {ours: theirs}


def test_mat_structures_are_not_mixed(study, tmp_path):
    train, test = {"X": study.X, "y": [1, 2] * 3}, {"X": -study.X, "y": [3, 4] * 3}
    io.savemat(tmp_path / "a.mat", {"train": train, "test": test})
    for quantity in None, "X":
        with pytest.raises(InputError, match=r"'train\.X', 'test\.X'"):
            read(tmp_path / "a.mat", quantity=quantity)
    data = read(tmp_path / "a.mat", quantity="train.X")
    assert "".join(data.y) == "121212"
    np.testing.assert_array_equal(data.X, study.X)


def test_mat_7_3_groups_and_text(study, tmp_path):
    h5py = pytest.importorskip("h5py")
    path, matrix = tmp_path / "a.mat", sparse.csc_array(study.X)
    with h5py.File(path, "w", userblock_size=512) as file:
        X = file.create_group("study/values")
        X["data"], X["ir"], X["jc"] = matrix.data, matrix.indices, matrix.indptr
        X.attrs["MATLAB_sparse"] = 6
        for name, rows in ("study/y", [y.ljust(7) for y in study.classes]), ("data", ["ab"] * 900):
            file[name] = np.array([list(map(ord, row)) for row in rows], np.uint16).T
            file[name].attrs["MATLAB_class"] = np.bytes_("char")
        file["label"] = np.arange(6, dtype=np.uint32)[None]
        file["label"].attrs["MATLAB_class"] = np.bytes_("categorical")
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    data = read(path)
    assert (list(data.y), list(data.sheet)) == (study.classes, ["y"])
    np.testing.assert_array_equal(data.X, study.X)


@pytest.mark.parametrize("name", ["samples", "features", "y", "groups", "sheet", "feature_labels"])
def test_a_datasets_names_must_fit_its_values(study, name):
    three = ["a", "b", "c"]
    with pytest.raises(InputError, match=f"but {name}.* has 3 entries"):
        Dataset(study.X, **{name: {"age": three} if name == "sheet" else three})
