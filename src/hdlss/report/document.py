"""A result as HTML: the whole report, or its first screen for a notebook."""

from collections.abc import Mapping

from hdlss.report import rounded
from hdlss.report.page import Exhibit, render
from hdlss.study.results import StudyResult, ValidationResult


def report_html(result: StudyResult | ValidationResult, exhibits: Mapping[str, Exhibit]) -> str:
    """The text of ``report.html``."""
    return render(
        "study.html" if isinstance(result, StudyResult) else "validation.html",
        result=result,
        rounded=rounded,
        pick=lambda *names: [exhibits[name] for name in names if name in exhibits],
    )


def notebook_html(result: StudyResult | ValidationResult) -> str:
    """The verdict as a fragment that leaves the styles of the page around it alone."""
    grids = [rounded.classes(result)]
    if isinstance(result, StudyResult):
        grids.append(rounded.rules(result))
    return render("notebook.html", result=result, rounded=rounded, grids=grids)
