"""`analyze`: from a data set to a verdict."""

from collections.abc import Sequence
from inspect import Parameter, signature
from typing import Any

from hdlss.api.results import Study, Validation
from hdlss.data.dataset import KIND_OF_METRIC
from hdlss.study.analysis import run_study
from hdlss.study.settings import Settings, flags


def analyze(
    data: Any, y: Any = None, *, command: Sequence[str] | None = None, **options: Any
) -> Study:
    """Fit a classifier, estimate its error honestly, and gather the evidence for a report.

    Parameters
    ----------
    data : Dataset, array, sparse matrix, data frame or list of sequences
        Raw values, samples in rows. They are never changed.
    y : optional
        The classes, as one value per sample or the name of an annotation; by default the data
        set's. Samples without one are left out.
    command : list of str, optional
        The command line to quote in the report.
    **options
        As in the manual's table of options. One that names an annotation also takes one value
        per sample.

    Returns
    -------
    Study
    """
    if unknown := options.keys() - flags().keys():
        raise TypeError(f"analyze() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(metric := options.get("metric"), str) and metric in KIND_OF_METRIC:
        options |= {"kind": KIND_OF_METRIC[metric], "metric": None}
    parts = vars(run_study(data, y, Settings(**options), command))
    if parts["validation"] is not None:
        parts["validation"] = Validation(**vars(parts["validation"]))
    return Study(**parts)


def _spell_out_options() -> None:
    """Show each option to `help` and to editors' completion."""
    *named, _ = signature(analyze).parameters.values()
    named += [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default)
        for name, (default, _) in flags().items()
    ]
    vars(analyze)["__signature__"] = signature(analyze).replace(parameters=named)
    lines = "".join(f"\n    {name}\n        {flag.help}" for name, (_, flag) in flags().items())
    analyze.__doc__ = f"{analyze.__doc__}\n    Other Parameters\n    ----------------{lines}"


_spell_out_options()
