"""Distance matrices, sequences and series."""

import numpy as np
import pytest

from hdlss import InputError, read
from hdlss.io.options import Expected

IDS = ["007", "b", "c", "d", "e"]
POINTS = np.array([0, 1.5, 4, 4.25, 9])
D = np.abs(np.subtract.outer(POINTS, POINTS))


def square(cell=lambda i, j: D[i, j], ids=IDS):
    rows = ([name, *(cell(i, j) for j in range(5))] for i, name in enumerate(ids))
    return [["", *ids], *([value for value in row if value is not None] for row in rows)]


def phylip(keep):
    return [[5], *square(lambda i, j: D[i, j] if keep(i, j) else None)[1:]]


LAYOUTS = {
    "square": square(),
    "header one short": [IDS, *square()[1:]],
    "no header": square()[1:],
    "no row names": [row[1:] for row in square()],
    "columns in another order": [[row[0], *row[:0:-1]] for row in square()],
    "names as R writes them": [["", "X007", *IDS[1:]], *square()[1:]],
    "lower, blank": square(lambda i, j: D[i, j] if j < i else ""),
    "lower, ragged": square(lambda i, j: D[i, j] if j <= i else None),
    "lower, ragged, no diagonal": square(lambda i, j: D[i, j] if j < i else None),
    "lower, as R prints it": [
        row[:-1] for row in square(lambda i, j: D[i, j] if j < i else "") if row[0] != "007"
    ],
    "upper, NA": square(lambda i, j: D[i, j] if j >= i else "NA"),
    "upper, zeros": square(lambda i, j: D[i, j] * (j > i)),
    "upper, ragged": square(lambda i, j: D[i, j] if j >= i else None),
    "phylip square": phylip(lambda i, j: True),
    "phylip lower": phylip(lambda i, j: j < i),
    "phylip lower with diagonal": phylip(lambda i, j: j <= i),
    "phylip upper": phylip(lambda i, j: j > i),
    "phylip without its count": phylip(lambda i, j: j < i)[1:],
    "pairs": [[IDS[i], IDS[j], D[i, j]] for i in range(5) for j in range(i + 1, 5)],
}


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_distances(write, layout, separator):
    data = read(write(LAYOUTS[layout], separator=separator), dict(zip(IDS, "xxyyy", strict=True)))
    assert (data.kind, data.samples, data.features) == ("distances", IDS, IDS)
    np.testing.assert_array_equal(data.X, D)


def test_strict_phylip_wraps_rows_and_allows_spaces_in_names(write):
    names = ["Homo sap", "Sample 1", "Pan troglo", "Mouse", "12"]
    lines = [
        f"{name:<10} {' '.join(map(str, row[:3]))}\n  {' '.join(map(str, row[3:]))}\n"
        for name, row in zip(names, D, strict=True)
    ]
    data = read(write("    5\n" + "".join(lines)))
    assert data.samples == names
    np.testing.assert_array_equal(data.X, D)


def test_samples_leave_both_sides_of_the_matrix(write):
    data = read(write(square()), {"e": "x", "b": "y", "c": "x", "d": "y"}, exclude=["c"])
    assert data.samples == data.features == ["b", "d", "e"]
    np.testing.assert_array_equal(data.X, D[np.ix_([1, 3, 4], [1, 3, 4])])


def test_labels_may_stand_beside_the_distances(study, write):
    data = read(write(study.with_column(square(), 1, "class", "xxyyy")))
    assert (data.kind, "".join(data.y)) == ("distances", "xxyyy")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ((1, 2), 2.7, "'b' and 'c'|'b' to 'c'"),
        ((1, 2), "NA", "'b' and 'c' is a missing value"),
        ((1, 1), 1, "similarities"),
        ((1, 2), -1, "similarities"),
        ((1, 2), "x", "Line 3"),
    ],
)
def test_faulty_matrices_are_refused(write, place, value, message):
    with pytest.raises(InputError, match=message):
        read(write(square(lambda *at: value if at == place else D[at])))


def test_a_footnote_or_a_lost_column_makes_no_table_of_a_matrix(write):
    ids = [f"s{at}" for at in range(8)]
    rows = [["", *ids], *([name, *np.abs(np.arange(8) - at)] for at, name in enumerate(ids))]
    data = read(write([*rows, ["Bray-Curtis"]]))
    assert (data.kind, data.samples) == ("distances", ids)
    with pytest.raises(InputError, match=r"except for 's7'.*kind='table'"):
        read(write([row[:-1] for row in rows]))


def test_rounding_is_forgiven(write):
    X = read(write(square(lambda i, j: D[i, j] + 1e-10 * ((i, j) == (1, 2))))).X
    np.testing.assert_array_equal(X, X.T)


def test_a_square_table_can_be_read_as_a_table(write):
    assert read(write(square(lambda i, j: i - j)), kind="table", samples_in="rows").kind == "table"


def test_phylip_cut_short_is_refused(write):
    with pytest.raises(InputError, match="announces 5 samples"):
        read(write(phylip(lambda i, j: j < i)[:-1], separator="\t"))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("count", [1, 5])
def test_distances_from_new_samples(write, turned, count):
    rows = [["", *IDS], *([f"new{at}", *D[at] + 1] for at in range(count))]
    path = write([*map(list, zip(*rows, strict=True))] if turned else rows)
    data = read(path, expected=Expected(IDS, "distances"))
    assert (data.kind, data.samples[0], data.features) == ("distances", "new0", IDS)
    np.testing.assert_array_equal(data.X, D[:count] + 1)
    with pytest.raises(InputError, match="same samples"):
        read(path, kind="distances")


def test_fasta(write):
    text = "; old comment\r\n>a|1 first one\r\nACGT\r\nac gt\r\n\r\n>b|0\nMK*\n>a|1\nTT\n>c|0\n"
    data = read(write(text), target="field2")
    assert (data.kind, data.samples) == ("sequences", ["a|1", "b|0", "a|1 (2)"])
    assert (list(data.X), list(data.y)) == (["ACGTACGT", "MK*", "TT"], ["1", "0", "1"])
    assert "no values: 'c|0'" in " ".join(data.notes)


@pytest.mark.parametrize("key", ["sp|P{}|X{}_HUMAN", "P{}", "sp|P{}|X{}_HUMAN a protein"])
def test_fasta_matches_by_id_accession_or_header(write, key):
    path = write(">sp|P1|X1_HUMAN a protein\nMK\n>sp|P2|X2_HUMAN a protein\nMA\n")
    assert list(read(path, {key.format(2, 2): "y", key.format(1, 1): "x"}).y) == ["x", "y"]


def test_fasta_with_stray_characters_is_refused(write):
    with pytest.raises(InputError, match="Line 2 has '>'"):
        read(write(">a\nACGT>b\nAC\n"))


def test_sequences_in_a_list_or_a_column(write):
    assert read(["ACGT", "AC"], ["x", "y"]).kind == "sequences"
    data = read(write("id,class,sequence\na,x,ACGT\nb,y,AC\nc,x,A\nd,y,TT\n"))
    assert (list(data.X), data.samples, data.target) == (
        ["ACGT", "AC", "A", "TT"],
        list("abcd"),
        "class",
    )


@pytest.mark.parametrize("header", ["id,class,t0,t1,t2,t3\n", "id,class,values\n", ""])
@pytest.mark.parametrize("padding", ["", ",,"])
def test_series_of_unequal_length(write, header, padding):
    path = write(f"{header}a,x,3,1{padding}\nb,y,4,1,5,9\nc,x,2,6,5\nd,y,3,5,8\n")
    data = read(path, kind="series")
    assert [list(series) for series in data.X] == [[3, 1], [4, 1, 5, 9], [2, 6, 5], [3, 5, 8]]
    assert (data.samples, "".join(data.y), data.features) == (list("abcd"), "xyxy", [])


def test_series_in_columns_beside_their_times(write):
    data = read(write("time,a,b\n0,5,1\n1,3,2\n2,4,\n"), {"a": "x", "b": "y"}, kind="series")
    assert [list(series) for series in data.X] == [[5, 3, 4], [1, 2]]


def test_series_in_lists():
    assert read([[1, 2], [3, 4]], kind="series").X.shape == (2, 2)
    assert len(read([[1, 2], [3]], kind="series").X[1]) == 1
    with pytest.raises(InputError, match="differ in length"):
        read([[1, 2], [3]])
    with pytest.raises(InputError, match="no value at point 2"):
        read([[1, np.nan, 2], [3, 4, 5]], kind="series")
