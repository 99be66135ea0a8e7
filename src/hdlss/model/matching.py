"""Line the columns of new data up with those that a model was trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdlss.errors import InputError, counted, listed
from hdlss.model.doubts import Note
from hdlss.model.preparation import float_type
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats, Ints, Table, dense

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


def is_numbered(names: Sequence[str]) -> bool:
    """Tell whether names only stand for positions, as those of a file without any do."""
    return all(name.startswith(("(column ", "(row ")) for name in names)


def match_columns(
    X: Table, names: Sequence[str], wanted: Sequence[str], absence: Absence | None, noun: str
) -> tuple[Table, list[Note], Bools]:
    """Return the `wanted` columns in their order, notes on the matching, and which were absent."""
    if tuple(names) == tuple(wanted):
        return X, [], np.zeros(len(wanted), dtype=bool)
    positions = _positions(names, wanted, noun)
    respelt = _respelt(names, wanted, positions)
    positions[list(respelt)] = list(respelt.values())
    present = np.flatnonzero(positions >= 0)
    absent = [wanted[column] for column in np.flatnonzero(positions < 0).tolist()]
    if not len(present):
        raise InputError(
            f"The data has none of the model's {noun}s. The model has {listed(wanted, 3)}; the "
            f"data has {listed(names, 3)}. Use the same kind of ids as in training."
        )
    notes = []
    if respelt:
        column, position = next(iter(respelt.items()))
        notes.append(
            Note(
                f"Names matched despite their spelling: {len(respelt):,}, such as "
                f"{names[position]!r} for {wanted[column]!r}."
            )
        )
    moved = (np.diff(positions[present]) < 0).any()
    if moved and (twins := [name for name in wanted if name.endswith(" (2)")]):
        notes.append(
            Note(
                f"The {noun}s are in another order than in training, so those that share a name, "
                f"such as {twins[0][:-4]!r}, may be swapped. Name them apart in both files."
            )
        )
    if extra := len(names) - len(present):
        unit = noun if noun == "feature" else "distance column"
        notes.append(
            Note(f"Ignored {counted(extra, unit)} that the model does not use.", harmless=True)
        )
    if not absent:
        return X[:, positions], notes, positions < 0

    lack = f"{len(absent):,} of the model's {len(wanted):,} {noun}s ({listed(absent)})"
    if absence is None:
        raise InputError(f"The data lacks {lack}. Supply them, or train a model without them.")
    matched: Floats = np.full((X.shape[0], len(wanted)), absence.value, float_type(X))
    matched[:, present] = dense(X[:, positions[present]])
    if not absence.explains(matched, present):
        raise InputError(
            f"The data shares too few features with the model: it lacks {lack}, too many to have "
            "gone undetected. Supply the whole table, with the same kind of ids as in training."
        )
    filling = "zero" if absence.value == 0 else "missing"
    notes.append(Note(f"The data lacks {lack}; they count as {filling}."))
    return matched, notes, positions < 0


def _positions(names: Sequence[str], wanted: Sequence[str], noun: str) -> Ints:
    """Return where each wanted name stands among `names`, or -1."""
    where = {name: position for position, name in enumerate(names)}
    if len(where) < len(names):
        counts = Counter(names)
        if repeated := [name for name in wanted if counts[name] > 1]:
            raise InputError(f"The data has more than one {noun} named {listed(repeated)}.")
    return np.array([where.get(name, -1) for name in wanted], dtype=np.intp)


def _respelt(names: Sequence[str], wanted: Sequence[str], positions: Ints) -> dict[int, int]:
    """Pair the names left over on both sides, where their spellings agree one to one."""
    absent = np.flatnonzero(positions < 0).tolist()
    needed = [(_spelling(wanted[column]), column) for column in absent]
    if not needed:
        return {}
    spare = [
        (_spelling(names[at]), at) for at in np.setdiff1d(range(len(names)), positions).tolist()
    ]
    offers, requests = (Counter(key for key, _ in side) for side in (spare, needed))
    position_of = dict(spare)
    pairs = {col: position_of[key] for key, col in needed if offers[key] == requests[key] == 1}
    # A dot may stand for any mark, but CD4+ is not CD4-.
    marks = {col: (_marks(wanted[col]), _marks(names[at])) for col, at in pairs.items()}
    return {col: pairs[col] for col, (a, b) in marks.items() if a == b or not a or not b}


def _marks(name: str) -> list[str]:
    return [mark for mark in name.strip() if not mark.isalnum() and mark not in "._"]


def _spelling(name: str) -> str | float:
    """Reduce a name to what survives a trip through R or a spreadsheet."""
    name = name.strip()
    if name[:1] == "X" and name[1:2].isdigit():
        name = name[1:]
    try:
        return float(name)
    except ValueError:
        return "".join(letter if letter.isalnum() else "." for letter in name.casefold())
