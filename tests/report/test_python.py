import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest

from hdlss.errors import InputError
from hdlss.report import figures, style, tables
from hdlss.report.charts import look
from hdlss.report.charts.layout import lay_out
from hdlss.study.features import ClassProfiles, _listed


def marks(figure):
    return [line for line in figure.axes[0].lines if line.get_linestyle() == "None"]


def test_scores_show_each_sample_in_its_class_and_mistakes_hollow(study):
    result = study("noise")
    lines = marks(result.plot("scores"))
    drawn = sorted((round(y), x) for line in lines for x, y in line.get_xydata())
    scores = result.performance.probabilities[:, result.cohort.positive]
    assert drawn == sorted(zip(result.cohort.labels, scores, strict=True))
    hollow = sum(len(line.get_xdata()) for line in lines if line.get_markerfacecolor() == "white")
    assert hollow == np.sum(result.performance.predicted != result.cohort.labels) > 0


def test_confusion_counts_whole_samples_with_true_classes_in_rows(study):
    result = study("signal")
    counts = replace(result.performance, confusion=np.array([[17.7, 0.3], [2.5, 11.5]]))
    axes = replace(result, performance=counts).plot("confusion").axes[0]
    cells = {text.xy: text.get_text() for text in axes.texts}
    assert [label.get_text() for label in axes.get_yticklabels()] == ["case", "control"]
    assert cells == {(0, 0): "18", (1, 0): "0", (0, 1): "3", (1, 1): "11"}
    assert axes.get_ylabel() == "True class"
    assert axes.yaxis_inverted()


def test_heat_map_rows_carry_their_own_names(study):
    result = study("signal")
    axes, found = result.plot("heatmap").axes[0], result.features
    by_class = np.argsort(result.cohort.labels, kind="stable")
    for name, row in zip(axes.get_yticklabels(), axes.images[0].get_array(), strict=True):
        rank = list(found.order).index(found.ids.index(name.get_text()))
        values = found.top_values[by_class, rank]
        scores = np.clip((values - values.mean()) / values.std(), -2.5, 2.5)
        np.testing.assert_allclose((row - 10) / 4, scores, atol=0.126)


def test_filled_values_are_not_drawn(study):
    result = study("gaps")
    found, drawn = result.features, figures.charts(result)
    with_gaps = found.order[found.listed] < 6
    assert np.array_equal(np.isnan(found.listed_values).sum(axis=0), 2 * with_gaps)
    cells = drawn["heatmap"].panels[0].layers[0]
    assert np.sum(cells.levels == len(cells.palette) - 1) == 2 * with_gaps[:25].sum() > 0
    assert "not measured" in [key.label for key in drawn["heatmap"].keys]


def test_every_reliable_feature_is_listed_as_far_as_there_is_room():
    reliable = np.arange(100_000) % 100 == 99
    assert set(_listed(reliable, 50)) == {*range(1_000), *np.flatnonzero(reliable)}
    crowded = _listed(np.arange(100_000) >= 500, 1_000)
    assert list(crowded) == [*range(40), *range(500, 2_460)]


def test_every_picture_is_also_a_matplotlib_figure_with_titled_axes(study):
    for name, chart in figures.charts(study("awkward")).items():
        figure = study("awkward").plot(name)
        with style.styled():
            figure.draw_without_rendering()
        assert figure.axes[-1].get_xlabel()
        limits = [frame.panel.y.limits for frame in lay_out(chart).frames]
        assert [axes.get_ylim() for axes in figure.axes] == limits


def test_a_far_statistic_is_labelled_with_its_true_value(study):
    result = study("signal")
    far = replace(result, significance=replace(result.significance, observed=500.0))
    axes = far.plot("permutation").axes[0]
    assert axes.get_xlim()[1] < 50
    assert axes.get_xticklabels()[-1].get_text() == "500"
    assert axes.get_xticks()[-1] == axes.lines[0].get_xdata()[0]


def test_a_long_spectrum_is_thinned_but_keeps_its_peaks(study):
    means = np.zeros((2, 200_000))
    means[0, 123_457] = 9
    profiles = ClassProfiles(np.arange(200_000.0), means, np.ones_like(means))
    figure = replace(study("signal"), profiles=profiles, features=None).plot("profiles")
    x, y = figure.axes[0].lines[0].get_xydata().T
    assert len(x) < 2_000
    assert y.max() == 9
    assert x[y.argmax()] == pytest.approx(123_457, abs=400)


def test_plots_save_anywhere_and_leave_the_users_settings_alone(study, tmp_path):
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        figure = study("signal").plot("roc")
        assert matplotlib.rcParams["font.size"] == 30
    figure.savefig(tmp_path / "roc.png")
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")
    assert ">Sensitivity</text>" in figure._repr_svg_()


def test_twenty_classes_all_look_different():
    looks = [(look.colour(index), look.marker(index)) for index in range(20)]
    assert all(one != other for one, other in combinations(looks, 2))


@pytest.mark.parametrize("name", ["nonsense", "features"])
def test_an_absent_plot_or_table_lists_those_that_exist(study, name):
    with pytest.raises(InputError, match="It has: scores, confusion"):
        study("sequences").plot(name)
    with pytest.raises(InputError, match=r"It has: predictions, .*prototypes"):
        study("sequences").table(name)


def test_tables_are_data_frames(study):
    result = study("signal")
    frames = {
        name: result.table(name)
        for name in tables.STUDY_TABLES.keys()
        - {"prototypes", "neighbours", "recorded", "sites", "scorecard"}
    }
    assert frames["rules"]["balanced_error"][0] == result.balanced_error
    assert dict(frames["classes"]["class", "n_samples"].rows()) == {"control": 14, "case": 18}
    assert frames["confusion"].drop("actual").to_numpy().sum() == pytest.approx(32)
    assert frames["features"].height == 60
    assert frames["panel"]["n_features"].to_list() == list(result.panel_curve.sizes)


def test_a_notebook_shows_the_verdict_without_restyling_the_page(study):
    for result in (study("awkward"), study("cohort").validation):
        html = result._repr_html_()
        assert result.verdict.headline in html
        assert not any(tag in html for tag in ("<script", "<style", "<b>&amp;"))


def test_writing_a_report_needs_no_plotting_library():
    code = "import sys, hdlss.report.terminal, hdlss.report.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"matplotlib" not in loaded.split()
