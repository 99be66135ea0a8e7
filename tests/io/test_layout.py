"""Which way up a table is, and which of its rows and columns are measurements."""

import numpy as np
import pytest

from hdlss import InputError, read
from hdlss.io.options import Expected


def turned(rows):
    return [list(line) for line in zip(*rows, strict=True)]


@pytest.fixture(params=["rows", "columns"])
def either_way(request, write):
    return lambda rows: write(rows if request.param == "rows" else turned(rows))


def said(data):
    return " ".join(data.notes)


def test_the_sheet_settles_orientation_and_it_is_noted(study, write):
    sheet = write(study.sheet(), "sheet.csv")
    for where, rows in ("rows", study.rows()), ("columns", study.columns()):
        data = read(write(rows), sheet, "class")
        study.check(data)
        assert f"Took the {where} as samples" in said(data)


@pytest.mark.parametrize("target", ["class", "CLASS ", None])
def test_labels_inside_the_table(study, either_way, target):
    study.check(read(either_way(study.labelled()), target=target))


@pytest.mark.parametrize("at", [0, 1, 20, 41])
def test_numeric_labels_stay_as_written_wherever_they_stand(study, either_way, at):
    codes = ["01", "-1", "01", "-1", "-1", "01"]
    data = read(either_way(study.with_column(study.rows(), at, "relapse", codes)), target="relapse")
    assert (data.samples, data.features, list(data.y)) == (study.samples, study.features, codes)


def test_a_squarish_table_with_no_clue_is_refused(study, write):
    path = write([row[:8] for row in study.rows()])
    with pytest.raises(InputError, match="samples_in='rows'"):
        read(path)
    assert read(path, samples_in="columns").samples == study.features[:7]


def test_more_samples_than_features(study, write):
    labels = dict(zip(study.features, "ab" * 20, strict=True))
    assert read(write(study.rows()), labels).X.shape == (40, 6)


def test_sample_annotations_are_not_features(study, either_way):
    rows = study.labelled()
    columns = {"Idx": range(1, 7), "Batch": "112233", "age": [61.5, 40, 33, 58, 71, 29]}
    columns |= {"site": "xxyyzz", "injection order": [4, 2, 6, 1, 5, 3], "mass": "123456"[::-1]}
    for title, values in columns.items():
        rows = study.with_column(rows, 1, title, values)
    data = read(either_way(rows), target="class", groups="batch", metadata="mass")
    study.check(data)
    assert set(data.sheet) == {"class", *columns}
    assert "".join(data.groups) == "112233"


def test_keep_overrides_a_title(study, write):
    rows = study.with_column(study.labelled(), 2, "age", [61, 40, 33, 58, 71, 29])
    assert read(write(rows), keep=["age"]).features[0] == "age"


@pytest.mark.parametrize(
    ("at", "title"),
    [(2, "Group Code"), (2, "is_case"), (2, "sick"), (42, "sick"), (20, "class_num")],
)
def test_a_recoded_label_is_no_feature(study, either_way, at, title):
    codes = [int(label == "case") for label in study.classes]
    data = read(either_way(study.with_column(study.labelled(), at, title, codes)), target="class")
    study.check(data)
    assert title in said(data)


@pytest.mark.parametrize(
    ("at", "title", "high"), [(2, "g99", 1), (42, "g99", 1), (20, "XIST", 1), (2, "XIST", 7.5)]
)
def test_a_measurement_that_separates_perfectly_stays(study, either_way, at, title, high):
    values = [high * (label == "case") for label in study.classes]
    data = read(either_way(study.with_column(study.labelled(), at, title, values)), target="class")
    assert title in data.features


def test_a_gene_may_share_its_name_with_the_sheets_target(study, write):
    sheet = study.sheet()
    sheet[0][1] = "g3"
    study.check(read(write(study.rows()), write(sheet, "sheet.csv"), "g3"))


@pytest.mark.parametrize("with_sheet", [True, False])
def test_feature_annotations_are_not_samples(study, write, with_sheet):
    rows = study.columns("gene_id")
    symbols = [f"SYM{at}" for at in range(40)]
    columns = {"symbol": symbols, "chr": [*range(1, 40), "X"], "Length": range(900, 940)}
    for title, values in columns.items():
        rows = study.with_column(rows, 1, title, values)
    rows = study.with_column(rows, 10, "padj", np.linspace(0, 1, 40))
    data = read(write(rows), write(study.sheet(), "sheet.csv") if with_sheet else None)
    assert (data.samples, data.features) == (study.samples, study.features)
    assert data.feature_labels == symbols


def test_totals_are_neither_samples_nor_features(study, either_way):
    rows = study.with_column(study.labelled(), 42, "Total", study.X.sum(axis=1))
    rows.append(["Mean", "", *study.X.mean(axis=0), 1])
    study.check(read(either_way(rows), target="class"))


def test_a_row_of_units_and_a_band_above_the_header(study, write):
    rows = study.labelled()
    rows.insert(1, ["", "", *["mg/L"] * 40])
    study.check(read(write(rows), target="class"))
    rows.insert(0, ["", "", *["lipids"] * 20, *["sugars"] * 20])
    study.check(read(write(rows), target="class"))


def test_classes_above_the_ids(study, write):
    study.check(read(write([["class", *study.classes], *study.columns()]), target="class"))


def test_classes_in_place_of_ids(study, write):
    rows = study.columns("gene")
    rows[0][1:] = study.classes
    data = read(write(rows))
    assert list(data.y) == study.classes
    assert data.samples[:3] == ["case", "control", "case (2)"]


def test_row_numbers_from_r_are_not_the_ids(study, write):
    rows = study.with_column(study.rows("Mouse"), 0, "", range(1, 7))
    sheet = study.sheet()
    sheet = study.with_column([sheet[0], *sheet[:0:-1]], 0, "", range(1, 7))
    study.check(read(write(rows), write(sheet, "sheet.csv"), "class"))


def test_numeric_feature_ids(study, write):
    rows = study.columns("")
    for row, name in zip(rows[1:], np.random.default_rng(0).permutation(40) * 7 + 100, strict=True):
        row[0] = name
    data = read(write(rows), write(study.sheet(), "sheet.csv"))
    assert data.features == [str(row[0]) for row in rows[1:]]


def test_features_without_names(study, write):
    data = read(write([row[1:] for row in study.columns()]), write(study.sheet(), "sheet.csv"))
    assert (data.samples, data.features[0]) == (study.samples, "(row 1)")
    np.testing.assert_array_equal(data.X, study.X)


def test_samples_without_ids(study, write):
    data = read(write([row[1:] for row in study.labelled()]))
    assert (data.samples[0], list(data.y)) == ("(row 1)", study.classes)
    np.testing.assert_array_equal(data.X, study.X)


@pytest.mark.parametrize("first", [0, 1, 2])
def test_no_header(study, write, first):
    rows = [row[first:] for row in study.labelled()[1:]]
    data = read(write(rows), study.classes if first == 2 else None)
    assert list(data.y) == study.classes
    np.testing.assert_array_equal(data.X, study.X)


def test_repeated_and_blank_feature_names_are_told_apart(study, either_way):
    rows = study.labelled()
    rows[0][3:6] = ["g0", "g0 (2)", ""]
    data = read(either_way(rows), target="class")
    assert data.features[:3] == ["g0", "g0 (3)", "g0 (2)"]
    assert len(set(data.features)) == 40


def test_a_feature_named_na_keeps_its_name(study, either_way):
    rows = study.labelled()
    rows[0][4] = "NA"
    assert read(either_way(rows), target="class").features[2] == "NA"


@pytest.mark.parametrize("count", [1, 6])
def test_a_models_features_settle_new_data(study, either_way, count):
    rows = study.with_column(study.labelled(), 2, "remark", ["x", 2, 3, 4, 5, 6])
    data = read(either_way(rows[: count + 1]), expected=Expected(study.features, target="class"))
    assert (data.samples, data.features, data.y) == (study.samples[:count], study.features, None)


def test_a_panel_of_two_features(study, either_way):
    data = read(either_way([row[:3] for row in study.rows()]), expected=Expected(["g0", "g1"]))
    np.testing.assert_array_equal(data.X, study.X[:, :2])


def test_exclude(study, either_way):
    path = either_way(study.labelled())
    data = read(path, target="class", exclude=["S1", "g3*"])
    assert data.samples == study.samples[1:]
    assert len(data.features) == 29
    with pytest.raises(InputError, match="'S99' to exclude"):
        read(path, target="class", exclude=["S99"])


def test_annotations_name_the_features(study, write):
    names = write([["probe", "chr", "Gene Symbol"], ["g1", 1, "TP53"], ["g0", 2, "MYC"]], "a.csv")
    data = read(write(study.labelled()), annotations=names)
    assert data.feature_labels[:3] == ["MYC", "TP53", ""]
    with pytest.raises(InputError, match="holds the feature ids"):
        read(write(study.labelled()), annotations=write("id,name\nx,y\n", "a.csv"))


def test_a_recoded_label_among_counts(study, either_way):
    study.X = np.abs(study.X * 100).round()
    codes = [int(label == "case") for label in study.classes]
    study.check(
        read(either_way(study.with_column(study.labelled(), 2, "sick", codes)), target="class")
    )


def test_an_outermost_column_of_codes_stays_until_it_is_named(study, write):
    path = write(study.with_column(study.rows(), 41, "relapse", "010110"))
    assert read(path).features[-1] == "relapse"
    assert "Kept 'relapse'" in said(read(path))
    assert read(path, target="relapse").features == study.features


@pytest.mark.parametrize("at", [2, 100, 202])
@pytest.mark.parametrize(("title", "values"), [("age", range(50, 56)), ("sick", "101001")])
def test_a_column_is_judged_alike_wherever_it_stands(study, either_way, at, title, values):
    study.features, study.X = [f"g{at}" for at in range(200)], np.tile(study.X, 5)
    study.check(
        read(either_way(study.with_column(study.labelled(), at, title, values)), target="class")
    )


@pytest.mark.parametrize("name", ["MAX", "Max", "sd"])
def test_a_last_gene_named_like_a_statistic_stays(study, either_way, name):
    study.features[-1] = name
    study.check(read(either_way(study.labelled()), target="class"))


def test_a_last_column_that_is_the_maximum_goes(study, write):
    study.check(read(write(study.with_column(study.labelled(), 42, "Max", study.X.max(axis=1)))))


@pytest.mark.parametrize("corner", ["", "X", "WL", "Wavenumber (cm-1)"])
def test_spectra_keep_their_axis(study, either_way, corner):
    study.features = [f"{4000 - 1.93 * at:.2f}" for at in range(40)]
    study.check(read(either_way(study.rows(corner)), study.classes))


def test_reference_values_beside_spectra_are_no_features(study, write):
    study.features = [str(900 + 2 * at) for at in range(40)]
    study.check(read(write(study.with_column(study.labelled(), 42, "Fat", study.X[:, 0]))))


def test_ids_need_not_be_in_the_first_column(study, write):
    data = read(write([[*row[1:], row[0]] for row in study.columns("gene")]))
    assert (data.samples, data.features) == (study.samples, study.features)


def test_sample_annotations_above_an_indented_header(study, write):
    rows = [["", "", "Class", *study.classes], ["", "", "Weighed", *study.X[:, 0]]]
    rows.append(["Metabolite name", "Average Mz", "Adduct", *study.samples])
    rows += [[name, 100.5, "[M+H]+", *values] for name, *values in study.columns()[1:]]
    study.check(read(write(rows), target="Class"))


def test_classes_of_features_are_not_taken_for_those_of_samples(study, write):
    path = write(study.with_column(study.columns("Name"), 1, "Class", ["PC", "PE"] * 20))
    with pytest.raises(InputError, match="samples_in='rows'"):
        read(path)
    study.check(read(path, write(study.sheet(), "sheet.csv"), "class"))


def test_a_line_for_each_value_is_refused(study, write):
    rows = [[name, "x", feature, 1.5] for name in study.samples for feature in study.features]
    with pytest.raises(InputError, match="feature_column"):
        read(write([["sample", "class", "gene", "value"], *rows]))


def test_new_data_without_names_is_turned_by_its_width(study, write):
    expected = Expected([f"(column {at})" for at in range(1, 7)])
    assert read(write(study.X.T.tolist()), expected=expected).features == expected.features


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize(
    "title",
    [
        "Age (y)",
        "PatientAge",
        "OS_months",
        "survival time",
        "Tumour stage",
        "MRN",
        "mmse:ch1",
        "Sample weight (mg)",
    ],
)
def test_longer_titles_of_annotations(study, either_way, title, counts):
    study.X = np.abs(study.X * 100).round() if counts else study.X
    rows = study.with_column(study.labelled(), 2, title, [61, 40, 33, 58, 71, 29])
    study.check(read(either_way(rows), target="class"))


@pytest.mark.parametrize("title", ["RAGE", "Total cholesterol", "Sex hormone binding globulin"])
@pytest.mark.parametrize("at", [0, 39])
def test_measurements_with_titles_like_those(study, either_way, title, at):
    study.features[at] = title
    study.check(read(either_way(study.labelled()), target="class"))


@pytest.mark.parametrize("title", ["SD", "Median", "Row total", "Total:", "Mean (all)", "rowSums"])
def test_statistics_at_the_end(study, either_way, title):
    rows = study.with_column(study.labelled(), 42, title, study.X.std(axis=1))
    rows.append([title, "", *study.X.std(axis=0), 1])
    study.check(read(either_way(rows), target="class"))
    assert read(either_way(rows), expected=Expected(study.features)).samples == study.samples


def test_max_is_also_a_gene(study, either_way):
    study.features[30] = "Max"
    study.check(read(either_way(study.labelled()), target="class"))


@pytest.mark.parametrize("at", [0, 39])
@pytest.mark.parametrize("values", [[1, 0, 1, 0, 0, 1], [0, 0, 1, 1, 0, 0]])
def test_a_gene_of_zeros_and_ones_at_the_edge_stays(study, either_way, at, values):
    study.features = [f"{first}{second}R" for first in "ABCDE" for second in "FGHIJKLM"]
    study.X[:, at] = values
    data = read(either_way(study.labelled()), target="class")
    study.check(data)
    assert "`metadata`" in said(data) or not values[0]


def test_presence_calls_keep_the_one_that_separates(study, either_way):
    study.features[0] = "Escherichia"
    study.X = 1.0 * (study.X > 5)
    study.X[:, 0] = [label == "case" for label in study.classes]
    study.check(read(either_way(study.labelled()), target="class"))


def test_classes_sorted_in_among_the_features_cut_none_off(study, either_way):
    study.features = [
        "Alanine",
        *(f"{first}{second}ine" for first in "DEFGH" for second in "aeilnoru"),
    ][:40]
    study.check(
        read(either_way(study.with_column(study.rows(), 2, "class", study.classes)), target="class")
    )


def test_a_column_that_the_sheet_repeats_is_no_feature(study, write):
    scores = [2.81, 3.02, 1.73, 2.24, 2.55, 1.96]
    sheet = write(study.with_column(study.sheet(), 2, "MMSE", scores), "sheet.csv")
    study.check(read(write(study.with_column(study.rows(), 1, "MMSE", scores)), sheet, "class"))
    other = write(study.with_column(study.rows(), 1, "MMSE", scores[::-1]))
    assert read(other, sheet, "class").features[0] == "MMSE"


@pytest.mark.parametrize("title", ["Mouse", "record_id", "eid", "Lab number"])
def test_whole_numbers_as_ids_beside_counts(study, write, title):
    study.X = np.abs(study.X * 100).round()
    study.samples = ["140", "17", "233", "9", "85", "301"]
    study.check(read(write(study.with_column(study.rows(title), 1, "class", study.classes))))


def test_the_statistics_of_limma_are_no_samples(study, write):
    rows = study.columns("ID")
    for title in "B", "adj.P.Val", "t", "AveExpr", "logFC", "gene_chr":
        rows = study.with_column(rows, 7, title, study.X[0])
    assert read(write(rows)).samples == study.samples


@pytest.mark.parametrize("name", ["X{}.5", "{} nm"])
def test_wavelengths_with_a_prefix_or_a_unit_are_an_axis(study, write, name):
    study.features = [name.format(900 + 2 * at) for at in range(40)]
    study.check(read(write(study.with_column(study.labelled(), 2, "Brix", study.X[:, 0]))))


def test_columns_that_r_numbered_are_no_axis(study, write):
    study.features = ["Glucose", *(f"X{at}" for at in range(1, 40))]
    study.check(read(write(study.labelled())))


def test_stacked_headers_from_pandas(study, write):
    header, *rows = study.columns("sample")
    stacked = [["class", *study.classes], header, ["gene", *[""] * 6], *rows]
    study.check(read(write(stacked), target="class"))


@pytest.mark.parametrize(("at", "title"), [(42, ""), (42, "Summe"), (2, "lib.size")])
def test_a_total_is_known_by_its_values(study, write, at, title):
    study.X = np.abs(study.X)
    rows = study.with_column(study.labelled(), at, title, study.X.sum(axis=1).round(2))
    study.check(read(write(turned(rows)), target="class"))


def test_class_means_and_a_second_header_are_no_samples(study, write):
    study.features = [str(900 + 2 * at) for at in range(40)]
    rows = study.labelled()
    rows[3:3] = [["Mean of cases", "case", *study.X[0]], rows[0]]
    study.check(read(write(rows), target="class"))


def test_a_feature_named_y(write):
    data = read(write("gene,a,b,c\nx,1,2,3\ny,4,5,6\n"), {"a": "u", "b": "v", "c": "u"})
    assert data.features == ["x", "y"]


@pytest.mark.parametrize("values", [[17, 81, 40, 3, 55, 62], [1.0, 1.5, 2.0, 2.5, 3.0, 3.5]])
def test_a_first_feature_is_not_taken_for_ids(study, write, values):
    study.X[:, 0] = values
    rows = study.with_column(study.rows(), 41, "class", study.classes)
    assert read(write([row[1:] for row in rows])).features == study.features


def test_a_recoded_label_behind_another_column(study, write):
    codes = [int(label == "case") for label in study.classes]
    study.check(read(write(study.with_column(study.labelled(), 3, "sick", codes)), target="class"))


def test_a_feature_that_is_mostly_one_word_is_refused(study, write):
    rows = study.with_column(study.labelled(), 20, "zinc", [*["trace"] * 4, 0.25, 1.5])
    with pytest.raises(InputError, match="'trace'"):
        read(write(rows), target="class")


def test_classes_named_like_a_title_do_not_turn_the_table(study, write):
    study.classes = [label.replace("case", "disease") for label in study.classes]
    study.check(read(write(study.with_column(study.rows(), 0, "group", study.classes))))


@pytest.mark.parametrize("target", ["class", None])
@pytest.mark.parametrize("order", ["before", "after", "between"])
def test_numbers_that_annotations_cut_off_stay_and_are_pointed_out(
    study, either_way, order, target
):
    creatinine = study.X[:, 3] + 1
    rows = {
        "before": study.with_column(study.labelled(), 1, "Creatinine", creatinine),
        "after": study.with_column(
            study.with_column(study.rows(), 41, "class", study.classes), 42, "Urea", creatinine
        ),
        "between": study.with_column(
            study.with_column(study.labelled(), 2, "sex", "MFMFMF"), 2, "Ki67", creatinine
        ),
    }
    data = read(either_way(rows[order]), target=target)
    (kept,) = set(data.features) - set(study.features)
    assert f"Kept {kept!r}" in said(data)


@pytest.mark.parametrize("at", [2, 42])
@pytest.mark.parametrize(
    ("counts", "title", "values"),
    [
        (False, "MMSE", [28, 30, 17, 22, 25, 19]),
        (False, "Collected", [43891, 43902, 43950, 44001, 44076, 44100]),
        (False, "Creatinine", [80.5, 61.2, 99.1, 70.4, 75.5, 120.3]),
        (True, "Acidity", [7.1, 6.5, 7.4, 5.9, 6.6, 7.0]),
    ],
)
def test_numbers_on_another_scale_stay_until_they_are_named(
    study, either_way, at, counts, title, values
):
    study.X = np.abs(study.X * 3).round() if counts else study.X
    path = either_way(study.with_column(study.labelled(), at, title, values))
    assert f"Kept {title!r}" in said(read(path, target="class"))
    data = read(path, target="class", metadata=[title])
    study.check(data)
    assert [float(text) for text in data.sheet[title]] == values


@pytest.mark.parametrize("digits", [3, 6])
def test_the_most_abundant_measurement_stays_though_rounding_made_it_whole(study, write, digits):
    study.features = [f"{first}{second}ine" for first in "HDFEG" for second in "aeilnoru"]
    study.X = np.abs(study.X) + 0.5
    study.X[:, 0] *= 10**digits
    study.X = np.vectorize(lambda value: float(f"{value:.{digits}g}"))(study.X)
    study.check(read(write(study.labelled()), target="class"))


def test_a_word_among_numbered_features_stays_and_is_pointed_out(study, write):
    study.features[0] = "Glucose"
    data = read(write(study.labelled()), target="class")
    study.check(data)
    assert "Kept 'Glucose'" in said(data)


def test_a_measurement_found_once_in_each_class_is_no_code(study, write):
    study.features[0] = "case hardening protein"
    study.X[2:, 0] = np.nan
    study.check(read(write(study.labelled()), target="class"))


@pytest.mark.parametrize("halves", ["samples", "features"])
def test_tables_pasted_together_must_agree_in_order(study, write, either_way, halves):
    sheet = write(study.sheet(), "sheet.csv")
    rows = study.rows() if halves == "samples" else study.columns()
    cut = len(rows) // 2
    first, second = rows[:cut], [rows[0], *rows[cut:]]
    study.check(read(either_way(first + second), sheet))
    with pytest.raises(InputError, match=rf"(Line|Column) {cut + 1} repeats the names"):
        read(either_way(first + [[row[0], *row[:0:-1]] for row in second]), sheet)
