"""Taking sample ids apart."""

import numpy as np
import pytest

from hdlss.numerics.codes import codes, crossed
from hdlss.study.id_parts import id_parts
from hdlss.study.stated_design import ids_to_groups

SUBJECT, VISIT = np.divmod(np.arange(48), 4)


def same_grouping(first, second):
    return crossed(first, second).max() == first.max() == second.max()


@pytest.mark.parametrize(
    "form",
    [
        *("P{s:02}V{v}", "P{s}V{v}", "V{v}P{s}", "{s}{letter}", "{letter}{s}", "1{s:02}{v}"),
        *("run{row}_m{s}.d{v}", "{row}-{v}-{s}", "S{s}0{v}", "{name}{v}", "{name}{letter}"),
        *("GSM{row} week {v} (mouse {s})", "é{s}/{v}"),
    ],
)
def test_the_subject_is_one_of_the_parts(form):
    ids = [
        form.format(s=s, v=v, row=row, letter="abcd"[v], name="ABCDEFGHIJKL"[s] + "x")
        for row, (s, v) in enumerate(zip(SUBJECT, VISIT, strict=True))
    ]
    groupings = [codes(part) for part in id_parts(ids).values()]
    assert sum(same_grouping(one, SUBJECT) for one in groupings) == 1
    assert min(one.max() for one in groupings) > 0


def test_each_key_is_the_pattern_that_gives_the_part():
    ids = ["a_1_x", "a_2_x", "b_1_y", "b_2", "blank", "7"]
    parts = id_parts(ids)
    assert len(parts) > 3
    for pattern, part in parts.items():
        assert ids_to_groups(ids, pattern).tolist() == part.tolist()


def test_row_numbers_in_place_of_ids_have_no_parts():
    assert id_parts([f"(row {row})" for row in range(1, 30)]) == {}
