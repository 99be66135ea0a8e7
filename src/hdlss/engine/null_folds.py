"""Permuted labels with folds that fit them as the real folds fit the real labels.

Folds stratified on the real labels are unbalanced for permuted ones. Keeping them handicaps
every permutation, and noise then looks significant.
"""

from numbers import Integral
from typing import Any

import numpy as np

from hdlss.engine.folds import Folds, deal, from_splits
from hdlss.engine.input_checks import group_codes
from hdlss.engine.permutations import permuted_labels
from hdlss.numerics.arrays import Ints


class NullFolds:
    """The folds of `count` permutations, all drawn at once and built a few at a time."""

    def __init__(
        self, observed: Folds, cv: Any, groups: Any, count: int, rng: np.random.Generator
    ) -> None:
        self._observed, self._cv, self._groups = observed, cv, groups
        labels = observed.labels[0]
        if groups is None:
            self._destinations = np.argsort(rng.random((count, len(labels))), axis=1)
            return
        self._units = group_codes(groups, len(labels))
        redrawn = isinstance(cv, Integral) or (hasattr(cv, "split") and not isinstance(cv, str))
        one_group_each = all(np.ptp(self._units[test]) == 0 for _, test in observed)
        self._fixed = one_group_each or not redrawn
        # Folds that cannot be redrawn keep their class counts: labels move within them.
        sides = np.unique(observed.train.T, axis=0, return_inverse=True)[1].ravel()
        within = None if redrawn or one_group_each else sides
        self._labellings = permuted_labels(labels, count, rng, groups, batches=within)
        self._order = rng.random((count, self._units.max() + 1))

    def __getitem__(self, part: slice) -> Folds:
        """Return the folds of some permutations; each has as many runs as the observed folds."""
        observed = self._observed
        if self._groups is None:
            return self._moved(self._destinations[part])
        labellings = self._labellings[part]
        if self._fixed:
            return self._repeated(labellings)
        if isinstance(self._cv, Integral):
            return deal(labellings, self._units, len(observed), self._order[part], observed.classes)
        (labels,) = labellings
        splits = self._cv.split(np.zeros((len(labels), 1)), observed.classes[labels], self._groups)
        return from_splits(labels, list(splits), observed.classes)

    @property
    def one_at_a_time(self) -> bool:
        """Whether a splitter must be asked anew for each permutation."""
        return self._groups is not None and not self._fixed and not isinstance(self._cv, Integral)

    def _repeated(self, labellings: Ints) -> Folds:
        observed, count = self._observed, len(labellings)
        runs = len(observed.labels)
        run = (observed.run + runs * np.arange(count)[:, None]).ravel()
        train, test = np.tile(observed.train, (count, 1)), np.tile(observed.test, (count, 1))
        return Folds(labellings.repeat(runs, axis=0), run, train, test, observed.classes)

    def _moved(self, destinations: Ints) -> Folds:
        """Move each row's label and its place in the folds to another row, together."""
        observed, n = self._observed, destinations.shape[1]
        sources = np.argsort(destinations, axis=1)
        folds = self._repeated(observed.labels[0][sources])
        folds.train[:] = observed.train[:, sources].swapaxes(0, 1).reshape(-1, n)
        moved = destinations[:, observed.test].reshape(folds.test.shape)
        np.copyto(folds.test, moved, where=folds.test >= 0)
        return folds
