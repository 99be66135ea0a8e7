"""The options of an analysis, declared once for `analyze` and the command.

The command's help imports this, so it needs no NumPy.
"""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple

from hdlss.audience import option
from hdlss.errors import InputError, check_count
from hdlss.transform_names import TRANSFORMS

PERMUTATIONS, REFITTED_PERMUTATIONS, FEWEST_PERMUTATIONS = 999, 199, 19
MOST_PERMUTATIONS, MOST_REPEATS = 100_000, 1_000


class Flag(NamedTuple):
    """How the command offers a setting. One whose default is False is a switch."""

    #: The heading in the help; None for a flag that belongs to reading or to the workers.
    section: str | None
    help: str
    metavar: str | None = None
    parse: Callable[[str], Any] = str


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text])) if name.strip()]


def _setting(default: Any, *flag: Any) -> Any:
    return field(default=default, metadata={"flag": Flag(*flag)})


_CLASSES, _DESIGN, _MODEL, _EVALUATION = "classes", "study design", "model", "evaluation"


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    """Checked when made, before any work starts."""

    classes: Sequence[object] | None = _setting(
        None, _CLASSES, "keep only these (default: all but QC, pool and blank)", "A,B"
    )
    positive: object | None = _setting(
        None, _CLASSES, "the positive class (default: the one not named like a control)", "CLASS"
    )
    prevalence: float | None = _setting(
        None, _CLASSES, "give predictive values at this share of positives", "P", float
    )

    groups: Any = _setting(None, None, "the subject of each sample; no fold splits one")
    group_pattern: str | None = _setting(
        None, _DESIGN, "take each subject out of the sample id", "REGEX"
    )
    replicates: Any = _setting(
        None, _DESIGN, "the specimen of each sample, if some were measured repeatedly", "COL"
    )
    batch: Any = _setting(None, _DESIGN, "the batch of each sample", "COL")
    site: Any = _setting(None, _DESIGN, "the lab, study or platform of each sample", "COL")
    covariates: Any = _setting(
        None, _DESIGN, "variables known for every sample, for the model to use", "A,B", _names
    )
    consequences: Any = _setting(
        None, _DESIGN, "columns that follow from the class, such as stage", "A,B", _names
    )
    independent: bool = _setting(False, _DESIGN, "do not join near duplicates or likely subjects")
    prespecified: bool = _setting(False, _DESIGN, "the features were fixed without these labels")
    test: Any = _setting(None, _DESIGN, "set these samples aside as a test cohort", "COL=VALUE")

    kind: Any = _setting(None, None, "what the values are: table, distances, sequences or series")
    method: Any = _setting("auto", _MODEL, "auto (default), or a rule such as fair", "NAME")
    metric: Any = _setting(None, _MODEL, "the distance between samples, such as braycurtis", "NAME")
    transform: str = _setting("auto", _MODEL, f"any of: {', '.join(TRANSFORMS)}", "A,B")
    panel: int | None = _setting(
        None, _MODEL, "evaluate and save a model of only this many features", "N", int
    )
    markers: Any = _setting(
        None, _MODEL, "evaluate and save a model of these features", "A,B,C", _names
    )
    sensitivity: float | None = _setting(
        None, _MODEL, "set the cut-off so that this share of positives is found", "P", float
    )
    specificity: float | None = _setting(
        None, _MODEL, "set the cut-off so that this share of negatives is cleared", "P", float
    )

    cv: int = _setting(5, _EVALUATION, "folds of cross-validation (default: 5)", "K", int)
    repeats: int | None = _setting(
        None, _EVALUATION, "repeats of it (default: 1 to 10, by sample size)", "R", int
    )
    n_permutations: int | None = _setting(
        None, _EVALUATION, "permutations of the labels (default: 999, or 199 if refitted)", "B", int
    )
    refit: bool = _setting(False, _EVALUATION, "redo the whole procedure for each permutation")
    random_state: int = _setting(0, _EVALUATION, "seed of folds and permutations", "N", int)
    n_jobs: int | None = _setting(None, None, "workers, as in joblib; no result depends on them")

    def __post_init__(self) -> None:
        if isinstance(self.cv, str):
            raise InputError(
                f"cv must be a number of folds, not {self.cv!r}: leave-one-out biases the error in "
                "high dimension and gives no AUC. For it, use cross_validate."
            )
        for name, least, most in [
            ("cv", 2, None),
            ("random_state", 0, None),
            ("panel", 1, None),
            ("repeats", 1, MOST_REPEATS),
            ("n_permutations", FEWEST_PERMUTATIONS, MOST_PERMUTATIONS),
        ]:
            if (value := getattr(self, name)) is not None or name in ("cv", "random_state"):
                check_count(option(name), value, least, most)
        check_prevalence(self.prevalence)

    @property
    def permutations(self) -> int:
        """How many permutations the reported test may use."""
        return self.n_permutations or (REFITTED_PERMUTATIONS if self.refit else PERMUTATIONS)

    @property
    def columns(self) -> list[str]:
        """The annotations that the settings name, which are therefore no features."""
        test = self.test.partition("=")[0] if isinstance(self.test, str) else None
        named = [self.groups, self.replicates, self.batch, self.site, test]
        named += [*column_names(self.covariates), *column_names(self.consequences)]
        return [name for name in named if isinstance(name, str)]

    def plain(self) -> dict[str, object]:
        """Return the settings that bear on the result, as JSON values."""
        names = [one.name for one in fields(self) if one.name not in ("kind", "n_jobs")]
        return {name: _plain(name, getattr(self, name)) for name in names}


def flags() -> dict[str, tuple[Any, Flag]]:
    """Return each setting's default and flag, by its keyword."""
    return {one.name: (one.default, one.metadata["flag"]) for one in fields(Settings)}


def column_names(value: Any) -> list[str]:
    """Return the names that a setting lists, as one text or several; none if it holds values."""
    if isinstance(value, str):
        return _names(value)
    is_list = isinstance(value, list | tuple) or hasattr(value, "nlevels")  # a pandas index
    return list(value) if is_list and all(isinstance(one, str) for one in value) else []


def check_prevalence(prevalence: float | None, n_classes: int = 2) -> None:
    """Refuse a prevalence that is not a share, or that has no positive class to refer to."""
    if prevalence is None:
        return
    name = option("prevalence")
    if not isinstance(prevalence, Real) or not 0 < float(prevalence) < 1:
        raise InputError(
            f"{name} is a share between 0 and 1, such as 0.05 for 5%, not {prevalence!r}."
        )
    if n_classes != 2:
        raise InputError(
            f"{name} needs two classes, but there are {n_classes}. Choose two with "
            f"{option('classes')}."
        )


def _plain(name: str, value: Any) -> object:
    if getattr(value, "ndim", None) == 0:  # a NumPy scalar
        value = value.item()
    if isinstance(value, str | int | float | None):
        return value
    if name in ("classes", "covariates", "consequences", "markers"):
        return [str(one) for one in value]
    return repr(value) if name in ("method", "metric") else "(one value per sample)"
