"""Users of Python are told keywords and warned of changes; users of the command get flags."""

import ast
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdlss
from hdlss.audience import command_line
from hdlss.cli.main import main

SOURCE = Path(hdlss.__file__).parent
OTHER_PROGRAMS_FLAGS = {"--bcf", "--bfile", "--export", "--vcf"}


def _flags(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or (isinstance(node, ast.keyword) and node.arg == "command"):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from re.findall(r"(?<![\w(-])--[a-z][a-z-]+", node.value)
    for child in ast.iter_child_nodes(node):
        yield from _flags(child)


def test_only_the_command_spells_out_flags():
    found = [
        (path.name, flag)
        for path in SOURCE.rglob("*.py")
        if path.relative_to(SOURCE).parts[0] not in ("cli", "audience.py")
        for flag in _flags(ast.parse(path.read_text("utf-8")))
        if flag not in OTHER_PROGRAMS_FLAGS
    ]
    assert not found


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(12, 30))
    table = pd.DataFrame(values, [f"s{at}" for at in range(12)], [f"g{at}" for at in range(30)])
    return table.assign(status=["case", "control"] * 6, site=list("aabb") * 3)


def test_each_audience_gets_advice_that_it_can_type(frame):
    frame.iloc[0, 0] = -np.inf
    with pytest.raises(hdlss.InputError, match=re.escape("missing=['-inf']")):
        hdlss.read(frame, target="status")
    with command_line(), pytest.raises(hdlss.InputError, match="--missing=-inf"):
        hdlss.read(frame, target="status")


def test_notes_that_change_nothing_are_no_warning(frame):
    with warnings.catch_warnings():
        warnings.simplefilter("error", hdlss.ReadingWarning)
        assert hdlss.read(frame, target="status").notes


@pytest.mark.parametrize("function", [hdlss.read, hdlss.analyze])
def test_one_warning_lists_the_changes_at_the_callers_line(frame, function):
    frame.loc[["s0", "s1"], "status"] = ["Case", "N/A"]
    options = {"y": "status", "repeats": 1, "method": "dbda"}
    with pytest.warns(hdlss.ReadingWarning) as caught:
        function(frame, **(options if function is hdlss.analyze else {"target": "status"}))
    (warning,) = [one for one in caught if one.category is hdlss.ReadingWarning]
    assert warning.filename == __file__
    assert re.search("read as 'case'.*as no label.*Left out 1 sample", str(warning.message), re.S)


def test_the_command_prints_changes_without_a_warning(frame, tmp_path, capsys):
    frame.loc["s0", "status"] = "Case"
    frame.to_csv(tmp_path / "data.csv")
    with warnings.catch_warnings():
        warnings.simplefilter("error", hdlss.ReadingWarning)
        main(["inspect", str(tmp_path / "data.csv"), "--target", "status"])
    assert "typo" in capsys.readouterr().out


def test_labels_given_apart_are_blanked_as_in_a_file_but_for_words(frame):
    y = ["wt"] * 5 + ["null"] * 4 + ["?", "n/a", "[Not Available]"]
    with pytest.warns(hdlss.ReadingWarning, match="no label, in 3 samples"):
        study = hdlss.analyze(frame.iloc[:, :30].to_numpy(), y, repeats=1, method="dbda")
    assert set(study.cohort.classes) == {"null", "wt"}
