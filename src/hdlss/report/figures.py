"""Every picture of a report, by name."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hdlss.errors import InputError
from hdlss.report.charts.chart import Chart
from hdlss.report.charts.look import HALF
from hdlss.report.charts.svg import to_svg
from hdlss.report.page import Exhibit
from hdlss.report.plots import evidence, features, performance, recorded, samples, sites
from hdlss.study.results import StudyResult, ValidationResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: A plot gives None where it does not apply.
Plots = dict[str, Callable[[Any], Chart | None]]

VALIDATION_PLOTS: Plots = {
    "scores": performance.scores,
    "confusion": performance.confusion,
    "roc": performance.roc,
    "calibration": performance.calibration,
}
STUDY_PLOTS: Plots = {
    **VALIDATION_PLOTS,
    "permutation": evidence.permutation,
    "rules": evidence.rules,
    "sites": sites.errors,
    "agreement": sites.agreement,
    "recorded": recorded.explained,
    "profiles": features.profiles,
    "heatmap": features.heatmap,
    "features": features.by_class,
    "panel": evidence.panel,
    "learning": evidence.learning,
    "map": samples.sample_map,
    "batches": samples.batch_map,
    "spread": samples.spread,
}


def plot(result: StudyResult | ValidationResult, name: str) -> "Figure":
    """Draw one picture with Matplotlib."""
    from hdlss.report.charts.figure import to_figure

    describe = _plots(result).get(name)
    if describe is None or (chart := describe(result)) is None:
        known = ", ".join(charts(result))
        raise InputError(f"This result has no plot named {name!r}. It has: {known}.")
    return to_figure(chart)


def charts(result: StudyResult | ValidationResult) -> dict[str, Chart]:
    """Describe every picture that applies."""
    found = {name: describe(result) for name, describe in _plots(result).items()}
    return {name: chart for name, chart in found.items() if chart is not None}


def exhibits(result: StudyResult | ValidationResult, prefix: str = "") -> dict[str, Exhibit]:
    """Draw every picture that applies, as SVG."""
    return {
        prefix + name: Exhibit(prefix + name, one.title, one.caption, to_svg(one), one.width > HALF)
        for name, one in charts(result).items()
    }


def _plots(result: StudyResult | ValidationResult) -> Plots:
    return STUDY_PLOTS if isinstance(result, StudyResult) else VALIDATION_PLOTS
