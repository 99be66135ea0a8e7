"""The options of an analysis, checked before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from hdlss.engine.inputs import check_count
from hdlss.errors import InputError

PERMUTATIONS, REFITTED_PERMUTATIONS, FEWEST_PERMUTATIONS = 999, 199, 19
MOST_PERMUTATIONS, MOST_REPEATS = 100_000, 1_000
#: Repeats are added until about this many held-out predictions have been made.
PREDICTIONS_WANTED = 500
MOST_DEFAULT_REPEATS = 10
#: A table of this many values or more is slow to fit, and gets at most two repeats.
LARGE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Settings:
    """See `analyze`."""

    method: Any
    metric: Any
    transform: str
    panel: int | None
    classes: Sequence[object] | None
    positive: object | None
    prevalence: float | None
    groups: Any
    group_pattern: str | None
    replicates: Any
    batch: Any
    independent: bool
    prespecified: bool
    test: Any
    cv: int
    repeats: int | None
    n_permutations: int | None
    refit: bool
    random_state: int

    def __post_init__(self) -> None:
        if isinstance(self.cv, str):
            raise InputError(
                f"cv must be a number of folds, not {self.cv!r}: leave-one-out biases the error in "
                "high dimension and gives no AUC. For it, use cross_validate."
            )
        check_count("cv (--folds)", self.cv, least=2)
        check_count("random_state (--seed)", self.random_state, least=0)
        if self.panel is not None:
            check_count("--panel", self.panel)
        _check_range("--repeats", self.repeats, 1, MOST_REPEATS)
        _check_range("--permutations", self.n_permutations, FEWEST_PERMUTATIONS, MOST_PERMUTATIONS)
        check_prevalence(self.prevalence)
        if self.groups is not None and self.group_pattern is not None:
            raise InputError("--groups and --group-pattern both name the subjects; give one.")

    @property
    def permutations(self) -> int:
        """How many permutations the reported test may use."""
        return self.n_permutations or (REFITTED_PERMUTATIONS if self.refit else PERMUTATIONS)

    def plain(self) -> dict[str, object]:
        """Return the settings as JSON values."""
        values: dict[str, object] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.generic):
                value = value.item()
            if field.name == "classes" and value is not None:
                value = [str(name) for name in value]
            elif not isinstance(value, str | int | float | None):
                value = (
                    repr(value) if field.name in ("method", "metric") else "(one value per sample)"
                )
            values[field.name] = value
        return values


def default_repeats(shape: tuple[int, ...]) -> int:
    """Return the repeats for data of a shape: more where few samples make one split a lottery."""
    most = 2 if np.prod(shape, dtype=float) >= LARGE_CELLS else MOST_DEFAULT_REPEATS
    return int(np.clip(round(PREDICTIONS_WANTED / shape[0]), 1, most))


def check_prevalence(prevalence: float | None, n_classes: int = 2) -> None:
    """Refuse a prevalence that is not a share, or that has no positive class to refer to."""
    if prevalence is None:
        return
    if not isinstance(prevalence, Real) or not 0 < float(prevalence) < 1:
        raise InputError(
            f"--prevalence is a share between 0 and 1, such as 0.05 for 5%, not {prevalence!r}."
        )
    if n_classes != 2:
        raise InputError(
            f"--prevalence needs two classes, but there are {n_classes}. Choose two with --classes."
        )


def _check_range(name: str, value: int | None, least: int, most: int) -> None:
    if value is not None:
        check_count(name, value, least)
        if value > most:
            raise InputError(f"{name} can be at most {most:,}, not {value:,}.")
