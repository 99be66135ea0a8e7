import csv
import io

import numpy as np
import pytest

from hdlss import InputError
from hdlss.io.output import check_folder, new_file, new_folder, write_csv


def rows_of(columns):
    stream = io.StringIO()
    write_csv(stream, columns)
    return list(csv.reader(io.StringIO(stream.getvalue(), newline="")))


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


@pytest.mark.parametrize("text", ["=SUM(A1)", "+A1", "-2+3", "@x", "\tx", " =1", "-1\n=A1"])
def test_formulas_stay_text_in_cells_and_headers(text):
    assert rows_of({text: [text, "a"]}) == [[f"'{text}"], [f"'{text}"], ["a"]]


@pytest.mark.parametrize("text", ["-1", "+", "-/-", "HER2-", "007", "1e3", 'a,"b"', "été", "a\nb"])
def test_other_text_comes_back_as_written(text):
    assert rows_of({text: np.array([text])}) == [[text], [text]]


def test_numbers_gaps_and_repeated_names():
    columns = [("a", np.array([-0.1, np.nan])), ("a", [None, -3]), ("b", ["", "x"])]
    assert rows_of(columns) == [["a", "a", "b"], ["-0.1", "", ""], ["", "-3", "x"]]


@pytest.mark.parametrize("exists", [False, True])
def test_an_interrupted_folder_leaves_nothing(tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        out.mkdir()
    with pytest.raises(KeyboardInterrupt), new_folder(out) as folder:
        (folder / "a").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.rglob("*")) == [out] * exists


def test_earlier_results_are_replaced_only_when_asked_and_other_files_never(tmp_path):
    out = tmp_path / "deep" / "out"
    with new_folder(out) as folder:
        for name in ("a", "stale", "mine"):
            (folder / name).write_text("old")
    with pytest.raises(InputError, match="--overwrite"):
        check_folder(out)
    with new_folder(out, overwrite=True, replaces=["a", "stale", "never"]) as folder:
        (folder / "figures").mkdir()
        for name in ("a", "figures/b"):
            (folder / name).write_text("new")
    assert contents(out) == {"a": "new", "figures/b": "new", "mine": "old"}


def test_a_file_in_the_way_is_refused(tmp_path):
    (tmp_path / "data.csv").write_text("kept")
    for out in ("data.csv", "data.csv/results"):
        with pytest.raises(InputError, match="is a file"):
            check_folder(tmp_path / out, overwrite=True)


def test_a_failed_file_keeps_the_old_one(tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(InputError, match="exists"), new_file(tmp_path / "m"):
        pass
    with pytest.raises(OSError), new_file(tmp_path / "m", overwrite=True) as scratch:
        scratch.write_text("half")
        raise OSError
    assert contents(tmp_path) == {"m": "old"}
