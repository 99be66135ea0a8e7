"""Training and test sets, as arrays that a whole batch of folds shares."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.input_checks import group_codes
from hdlss.errors import InputError, check_count, listed
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.jit import kernel


@dataclass(frozen=True, eq=False)
class Folds:
    """B folds over n rows. Each belongs to a run: a repeat or a permutation, with its labels."""

    labels: Ints  # runs x n
    run: Ints  # B, rising
    train: Bools  # B x n
    test: Ints  # B x m, padded with -1
    classes: NDArray[Any]

    def __len__(self) -> int:
        return len(self.run)

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        for train, test in zip(self.train, self.test, strict=True):
            yield np.flatnonzero(train), test[test >= 0]

    def __getitem__(self, which: slice | Ints | Bools) -> "Folds":
        return replace(self, run=self.run[which], train=self.train[which], test=self.test[which])

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def per_run(self) -> int:
        """The number of folds in the first run."""
        return int(np.count_nonzero(self.run == self.run[0]))

    @cached_property
    def training_labels(self) -> Ints:
        """The B x n labels that each fold may see, and -1 for the other rows."""
        return np.where(self.train, self.labels[self.run], -1)

    @cached_property
    def counts(self) -> Ints:
        """The B x K class sizes of the training sets."""
        width = self.n_classes + 1
        cells = self.training_labels + np.arange(1, len(self) * width, width)[:, None]
        return np.bincount(cells.ravel(), minlength=len(self) * width).reshape(-1, width)[:, 1:]

    def among(self, rows: Ints, n: int) -> "Folds":
        """Restate folds over some rows of a table for all its n rows, labelling the others -1."""
        labels, train = np.full((len(self.labels), n), -1), np.zeros((len(self), n), dtype=bool)
        labels[:, rows], train[:, rows] = self.labels, self.train
        return Folds(labels, self.run, train, np.append(rows, -1)[self.test], self.classes)

    def blank_scores(self) -> Floats:
        """Return B x m x K zeros, to be filled with the test rows' scores."""
        return np.zeros((*self.test.shape, self.n_classes))

    def pool(self, values: NDArray[Any]) -> NDArray[Any]:
        """Rearrange B x m values into runs x n; a row that a run never tests gets NaN or -1."""
        runs, n = self.labels.shape
        missing = np.nan if values.dtype.kind == "f" else -1
        pooled = np.full((runs, n + 1, *values.shape[2:]), missing, dtype=values.dtype)
        pooled[self.run[:, None], self.test] = values  # padding lands in the spare column
        return pooled[:, :n]


def make_folds(
    labels: Ints,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    random_state: Any = 0,
    *,
    classes: NDArray[Any] | None = None,
    X: Any = None,
) -> Folds:
    """Make the folds that `cv` asks for: a count, ``"loo"``, a splitter or a list of splits.

    A count gives stratified folds that keep groups whole, and is lowered to the number of
    samples (or groups) in the largest class.
    """
    check_count("repeats", repeats)
    n = len(labels)
    classes = np.arange(labels.max() + 1) if classes is None else classes
    units = group_codes(groups, n)
    labellings = labels[None].repeat(repeats, axis=0)
    if isinstance(cv, Integral | str):
        per_class = units_per_class(labels, units, len(classes))
        if per_class.min() < 2:
            raise InputError(
                f"class {listed(classes[per_class < 2][:1])} has only one "
                f"{'sample' if groups is None else 'group'}, so it cannot be both learned and "
                "tested; leave it out or merge it with another class"
            )
        if cv == "loo":
            return from_assignment(labellings, units[None].repeat(repeats, axis=0), classes)
        if isinstance(cv, str):
            raise InputError(f"cv must be a number of folds, 'loo' or a splitter, not {cv!r}")
        check_count("cv", cv, least=2)
        order = random_generator(random_state).random((repeats, units.max() + 1))
        return deal(labellings, units, min(int(cv), per_class.max()), order, classes)

    if hasattr(cv, "split"):
        rows = np.zeros((n, 1)) if X is None else X
        try:
            splits = [s for _ in range(repeats) for s in cv.split(rows, classes[labels], groups)]
        except ValueError as error:
            raise InputError(f"{type(cv).__name__} cannot split these samples: {error}") from None
    elif isinstance(cv, Iterable):
        splits = list(cv) * repeats
    else:
        raise InputError(f"cv must be a number of folds, 'loo' or a splitter, not {cv!r}")
    folds = from_splits(labels, splits, classes)
    if groups is not None and any(
        np.isin(units[test], units[train]).any() for train, test in folds
    ):
        warnings.warn(
            "cv puts one group on both sides of a split; errors will be too low", stacklevel=3
        )
    return folds


def random_generator(random_state: Any) -> np.random.Generator:
    """Accept a seed, a generator, or the older ``RandomState`` that scikit-learn users pass."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(f"the seed must be a whole number from 0, not {random_state!r}") from None


def units_per_class(labels: Ints, units: Ints, n_classes: int) -> Ints:
    """Count the units that hold each class."""
    holds = np.zeros((len(labels), n_classes), dtype=bool)
    holds[units, labels] = True
    return holds.sum(axis=0)


def deal(
    labellings: Ints, units: Ints, n_folds: int, order: Floats, classes: NDArray[Any]
) -> Folds:
    """Stratify whole units over the folds, for each labelling in its own random `order`."""
    turns = np.argsort(order, axis=1)
    return from_assignment(
        labellings, _deal(labellings, units, turns, n_folds, len(classes)), classes
    )


def from_assignment(labellings: Ints, fold_of: Ints, classes: NDArray[Any]) -> Folds:
    """Build folds from the runs x n numbers of the fold that tests each row."""
    runs, n = fold_of.shape
    n_folds = fold_of.max() + 1
    train = (fold_of[:, None, :] != np.arange(n_folds)[:, None]).reshape(-1, n)
    return Folds(labellings, np.arange(runs).repeat(n_folds), train, _padded(~train), classes)


def from_masks(labellings: Ints, train: Bools, classes: NDArray[Any]) -> Folds:
    """Build folds that are each a run of their own, and test all rows that they do not train on."""
    return Folds(labellings, np.arange(len(train)), train, _padded(~train), classes)


def from_splits(labels: Ints, splits: list[Any], classes: NDArray[Any]) -> Folds:
    """Build folds from (train, test) pairs; a new run starts when a row is tested again."""
    if not splits:
        raise InputError("cv gave no splits")
    rows = np.arange(len(labels))
    train, tested = np.zeros((2, len(splits), len(labels)), dtype=bool)
    run, seen = np.zeros(len(splits), dtype=np.intp), np.zeros(len(labels), dtype=bool)
    for b, split in enumerate(splits):
        try:
            train_rows, test_rows = (rows[np.asarray(side)] for side in split)
        except (IndexError, TypeError, ValueError):
            raise InputError(f"split {b} of cv is not a pair of lists of rows") from None
        train[b, train_rows], tested[b, test_rows] = True, True
        if np.count_nonzero(train[b] | tested[b]) < len(train_rows) + len(test_rows):
            raise InputError(f"split {b} of cv lists a row twice, or on both sides")
        if len(set(labels[train_rows])) < 2:
            raise InputError(f"split {b} of cv trains on one class only; use stratified folds")
        if seen[test_rows].any():
            run[b:] += 1
            seen[:] = False
        seen[test_rows] = True
    return Folds(labels[None].repeat(run[-1] + 1, axis=0), run, train, _padded(tested), classes)


def _padded(tested: Bools) -> Ints:
    sizes = tested.sum(axis=1)
    test = np.full((len(tested), sizes.max()), -1)
    test[np.arange(test.shape[1]) < sizes[:, None]] = np.flatnonzero(tested) % tested.shape[1]
    return test


@kernel
def _deal(labellings: Ints, units: Ints, turns: Ints, n_folds: int, n_classes: int) -> Ints:
    """Give each unit, largest first, to the fold with the least share of its classes."""
    runs, n = labellings.shape
    n_units = turns.shape[1]
    fold_of, home = np.empty((runs, n), dtype=np.intp), np.empty(n_units, dtype=np.intp)
    for r in range(runs):
        held, totals = np.zeros((n_units, n_classes)), np.zeros(n_classes)
        sizes, label = np.zeros(n_units, dtype=np.intp), np.zeros(n_units, dtype=np.intp)
        for i in range(n):
            held[units[i], labellings[r, i]] += 1
            totals[labellings[r, i]] += 1
            sizes[units[i]] += 1
            label[units[i]] = max(label[units[i]], labellings[r, i])
        # A counting sort by falling size, then class, keeps the random order among equals.
        ends = np.zeros(n * n_classes + 1, dtype=np.intp)
        for u in range(n_units):
            label[u] += (n - sizes[u]) * n_classes
            ends[label[u] + 1] += 1
        for key in range(1, len(ends)):
            ends[key] += ends[key - 1]
        queue = np.empty(n_units, dtype=np.intp)
        for unit in turns[r]:
            queue[ends[label[unit]]] = unit
            ends[label[unit]] += 1

        filled, fold_sizes = np.zeros((n_folds, n_classes)), np.zeros(n_folds, dtype=np.intp)
        for turn in range(n_units):
            u = int(queue[turn])
            best, least = 0, np.inf
            for f in range(n_folds):
                crowding = 0.0
                for k in range(n_classes):
                    crowding += held[u, k] * filled[f, k] / (totals[k] * totals[k])
                if crowding < least or (crowding == least and fold_sizes[f] < fold_sizes[best]):
                    best, least = f, crowding
            home[u] = best
            fold_sizes[best] += sizes[u]
            for k in range(n_classes):
                filled[best, k] += held[u, k]
        for i in range(n):
            fold_of[r, i] = home[units[i]]
    return fold_of
