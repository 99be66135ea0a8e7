"""A result as HTML: the whole report, or its first screen for a notebook."""

from collections.abc import Mapping

from hdlss.report import digest
from hdlss.report.page import Exhibit, render
from hdlss.study.result import Study, Validation


def report_html(result: Study | Validation, exhibits: Mapping[str, Exhibit]) -> str:
    """The text of ``report.html``."""
    return render(
        "study.html" if isinstance(result, Study) else "validation.html",
        result=result,
        digest=digest,
        pick=lambda *names: [exhibits[name] for name in names if name in exhibits],
    )


def notebook_html(result: Study | Validation) -> str:
    """The verdict as a fragment that leaves the styles of the page around it alone."""
    grids = [digest.classes(result)]
    if isinstance(result, Study):
        grids.append(digest.rules(result))
    return render("notebook.html", result=result, digest=digest, grids=grids)
