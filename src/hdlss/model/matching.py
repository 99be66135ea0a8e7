"""Line the columns of new data up with those that a model was trained on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hdlss.data.finding import Finding
from hdlss.data.pairing import pair_features
from hdlss.errors import InputError, listed
from hdlss.model.axes import on_axis
from hdlss.model.preparation import float_type
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats, Ints, Table, dense
from hdlss.wording.adaptation import adapt_command

LEAST_COVERAGE = 0.5
LEAST_DETECTED = 0.75
ORDINARY_PREVALENCE = 0.9


@dataclass(frozen=True, eq=False)
class Absence(Step, kind="absence"):
    """How to fill features that a pipeline lists only when it has detected them.

    `value` is 0 or NaN. `prevalence` is the share of training samples in which each feature was
    detected, and `fewest` the least number of features detected in a training sample.
    """

    value: float
    prevalence: Floats
    fewest: int

    def apply(self, X: Floats) -> Ints:
        """Count the features detected in each sample."""
        return np.count_nonzero(detected(X), axis=1)

    def ordinary(self, row: Floats) -> Bools:
        """Mark the features whose going undetected in this sample is a reading like any other."""
        found, usual = detected(row), self.prevalence > ORDINARY_PREVALENCE
        if found.sum() < LEAST_DETECTED * self.fewest:
            return np.zeros(len(row), dtype=bool)
        # Of many features that are seldom missed, every sample misses a few.
        if np.count_nonzero(usual & ~found) <= 2 * (1 - self.prevalence[usual]).sum():
            return self.prevalence < 1
        return ~usual

    def explains(self, X: Floats, present: Ints) -> bool:
        """Tell whether the other features can have gone undetected, rather than been cut off."""
        coverage = self.prevalence[present].sum() / self.prevalence.sum()
        return bool(
            coverage >= LEAST_COVERAGE or np.median(self.apply(X)) >= LEAST_DETECTED * self.fewest
        )


def detected(values: Floats) -> Bools:
    """Mark the values that are neither zero nor missing."""
    return np.abs(values) > 0


def match_columns(
    X: Table,
    names: Sequence[str],
    wanted: Sequence[str],
    absence: Absence | None,
    noun: str,
    adaptable: bool = True,
) -> tuple[Table, list[Finding], Bools]:
    """Return the `wanted` columns in their order, notes on the matching, and which were absent."""
    if tuple(names) == tuple(wanted):
        return X, [], np.zeros(len(wanted), dtype=bool)
    pairing = pair_features(wanted, names)
    _refuse_repeats(names, pairing.pairs.values(), noun)
    if (
        noun == "feature"
        and len(pairing.pairs) < len(wanted)
        and (moved_axis := on_axis(X, names, wanted))
    ):
        values, reached = moved_axis
        X, notes, lacking = match_columns(values, reached, wanted, absence, noun, adaptable)
        return (
            X,
            [Finding("axis-interpolated", given=len(names), wanted=len(reached)), *notes],
            lacking,
        )
    where: dict[str | None, int] = {name: position for position, name in enumerate(names)}
    positions = np.array([where.get(pairing.pairs.get(name), -1) for name in wanted], np.intp)
    present = np.flatnonzero(positions >= 0)
    absent = [wanted[column] for column in np.flatnonzero(positions < 0).tolist()]
    if not len(present):
        raise InputError(
            f"The data has none of the model's {noun}s. The model has {listed(wanted, 3)}; the "
            f"data has {listed(names, 3)}. Use the same kind of ids as in training."
        )
    notes = []
    if respelt := pairing.altered:
        name, given = respelt[0]
        notes.append(Finding("names-respelt", count=len(respelt), given=given, name=name))
    moved = (np.diff(positions[present]) < 0).any()
    if moved and (twins := [name for name in wanted if name.endswith(" (2)")]):
        notes.append(Finding("namesakes-moved", noun=noun, name=twins[0].removesuffix(" (2)")))
    if extra := len(names) - len(present):
        notes.append(Finding("columns-ignored", count=extra, noun=noun))
    if not absent:
        return X[:, positions], notes, positions < 0

    lack = f"{len(absent):,} of the model's {len(wanted):,} {noun}s ({listed(absent)})"
    if absence is None:
        adapt = f", adapt the model to the others with {adapt_command()}" * (
            noun == "feature" and adaptable
        )
        raise InputError(
            f"The data lacks {lack}. Supply them{adapt}, or train a model without them."
        )
    matched: Floats = np.full((X.shape[0], len(wanted)), absence.value, float_type(X))
    matched[:, present] = dense(X[:, positions[present]])
    if not absence.explains(matched, present):
        raise InputError(
            f"The data shares too few features with the model: it lacks {lack}, too many to have "
            "gone undetected. Supply the whole table, with the same kind of ids as in training."
        )
    notes.append(
        Finding("features-undetected", absent=absent, total=len(wanted), as_zero=absence.value == 0)
    )
    return matched, notes, positions < 0


def _refuse_repeats(names: Sequence[str], used: Iterable[str], noun: str) -> None:
    counts = Counter(names)
    if repeated := [name for name in used if counts[name] > 1]:
        raise InputError(f"The data has more than one {noun} named {listed(repeated)}.")
