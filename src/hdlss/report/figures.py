"""Every picture of a report, by name."""

from collections.abc import Callable, Iterator
from typing import Any

from hdlss.errors import InputError
from hdlss.report import style
from hdlss.report.page import Exhibit
from hdlss.report.plots import evidence, features, performance, recorded, samples, sites
from hdlss.report.plots.drawing import Drawing
from hdlss.study.results import StudyResult, ValidationResult

#: A plot gives None where it does not apply.
Plots = dict[str, Callable[[Any], Drawing | None]]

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


@style.styled()
def plot(result: StudyResult | ValidationResult, name: str) -> style.Picture:
    """Draw one picture."""
    draw = _plots(result).get(name)
    drawing = None if draw is None else draw(result)
    if drawing is None:
        known = ", ".join(other for other, _ in _drawings(result))
        raise InputError(f"This result has no plot named {name!r}. It has: {known}.")
    return drawing.figure


@style.styled()
def exhibits(result: StudyResult | ValidationResult) -> dict[str, Exhibit]:
    """Draw every picture that applies, as SVG."""
    return {
        name: Exhibit(
            name,
            drawing.title,
            drawing.caption,
            style.to_svg(drawing.figure, name),
            wide=drawing.figure.get_figwidth() > style.HALF,
        )
        for name, drawing in _drawings(result)
    }


def _plots(result: StudyResult | ValidationResult) -> Plots:
    return STUDY_PLOTS if isinstance(result, StudyResult) else VALIDATION_PLOTS


def _drawings(result: StudyResult | ValidationResult) -> Iterator[tuple[str, Drawing]]:
    for name, draw in _plots(result).items():
        if (drawing := draw(result)) is not None:
            yield name, drawing
