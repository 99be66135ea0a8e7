"""What it takes to describe and repeat a result."""

import platform
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from hdlss import __version__, wording
from hdlss.data.dataset import Dataset
from hdlss.data.finding import Finding
from hdlss.study.new_site import NewSite
from hdlss.study.performance import Performance
from hdlss.study.setup import Setup
from hdlss.study.significance import Significance


@dataclass(frozen=True, eq=False)
class Provenance:
    """What a methods section needs."""

    #: The file that was read and the column that gave the classes, if any.
    source: str | None
    target: str | None
    #: The exact shell command, or None when called from Python.
    command: str | None
    #: The options of `analyze`, as JSON values.
    settings: dict[str, object]
    #: Versions of hdlss, Python and the libraries that computed the result.
    versions: dict[str, str]
    #: The methods paragraph, citing by author and year, and its references in full.
    methods: str
    references: tuple[str, ...]


def provenance(
    data: Dataset,
    methods: Sequence[Finding],
    settings: dict[str, object],
    command: Sequence[str] | None,
) -> Provenance:
    """Gather the source, the versions and the methods paragraph."""
    versions = {"hdlss": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
    line = None if command is None else shlex.join(command)
    paragraph = wording.methods_paragraph(methods)
    return Provenance(data.source, data.target, line, settings, versions, *paragraph)


def study_provenance(
    setup: Setup,
    test: Significance,
    screened: bool,
    new_site: NewSite | None,
    command: Sequence[str] | None,
) -> Provenance:
    """List what a cross-validated analysis did."""
    design, folds, covariates = setup.design, setup.folds, setup.settings.covariates
    n_groups = None if design.groups is None else design.n_units
    methods = [
        Finding("samples-analysed", sizes=design.class_sizes, d=setup.n_features),
        *(
            one
            for one in setup.method.procedure.preparation.findings
            if one.code != "kind-of-values"
        ),
        setup.method.description,
        Finding(
            "cross-validated", n_folds=folds.per_run, n_repeats=len(folds.labels), n_groups=n_groups
        ),
        Finding(
            "permuted",
            count=test.n_permutations,
            restricted=n_groups is not None or design.batches is not None,
            refitted=test.refitted,
            signals=list(test.parts),
        ),
        *[Finding("even-batches")] * (design.batches is not None),
        *([Finding("sites-held-out", count=len(new_site.sites))] if new_site else []),
        *[Finding("sheet-screened")] * screened,
        *[Finding("covariates-used", names=covariates)] * bool(covariates),
        Finding("rules-compared"),
        *[Finding("moderated-f")] * (setup.n_features is not None),
    ]
    return provenance(setup.data, methods, setup.settings.plain(), command)


def model_record(setup: Setup, performance: Performance) -> dict[str, Any]:
    """Return what a saved model remembers of its study."""
    design = setup.design
    settings = setup.settings.plain() | {
        "target": setup.data.target,
        "positive": None if design.positive is None else design.classes[design.positive],
        "balanced_error": performance.balanced_error,
        "interval": list(performance.interval),
    }
    preparation = wording.sentences(setup.method.procedure.preparation.findings)
    return {"settings": settings} | ({"preparation": preparation} if preparation else {})
