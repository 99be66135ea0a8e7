"""A result as HTML: the whole report, or its first screen for a notebook."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup

from hdlss.report import figures, rounded
from hdlss.report.listing import listing
from hdlss.report.page import Exhibit, render
from hdlss.study.results import StudyResult, ValidationResult


def report_html(result: StudyResult | ValidationResult, exhibits: Mapping[str, Exhibit]) -> str:
    """The text of ``report.html``."""
    if isinstance(result, StudyResult) and result.validation is not None:
        exhibits = {**exhibits, **figures.exhibits(result.validation, "test-")}
    return render(
        "study.html" if isinstance(result, StudyResult) else "validation.html",
        result=result,
        rounded=rounded,
        listing=listing(result) if isinstance(result, StudyResult) else None,
        script=_script(),
        pick=lambda *names: [exhibits[name] for name in names if name in exhibits],
    )


def notebook_html(result: StudyResult | ValidationResult) -> str:
    """The verdict as a fragment that leaves the styles of the page around it alone."""
    grids, rules = [rounded.classes(result)], None
    if isinstance(result, StudyResult):
        grids += rounded.further_errors(result)
        rules = rounded.rules(result)
    return render("notebook.html", result=result, rounded=rounded, grids=grids, rules=rules)


def _script() -> dict[str, str]:
    """The same text on every page, and its hash, without which the page lets no script run."""
    text = (files(__package__) / "templates" / "explore.js").read_text(encoding="utf-8")
    return {"text": Markup(text), "digest": b64encode(sha256(text.encode()).digest()).decode()}
