"""How many samples a study needs."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from hdlss.errors import InputError, counted, listed
from hdlss.evaluation.tested_values import pulled_in, wild_pulls
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.numerics.distances import pairwise_distances
from hdlss.theory.checks import check_range
from hdlss.theory.learning_curve import expected_accuracy
from hdlss.theory.pilot import DOUBT, Evidence, weigh_pilot

FEWEST_SAMPLES, MOST_SAMPLES = 8, 100_000
FEWEST_PER_PILOT_CLASS, MOST_PILOT_CLASSES = 4, 30


class Plan:
    """Expected balanced accuracy against the number of training samples.

    Made by `plan` and `plan_from_pilot`. Sample counts are totals over the two classes.

    Attributes
    ----------
    assumptions : list of str
        What the forecast rests on, as sentences.
    """

    def __init__(self, evidence: Evidence, share: float, assumptions: Sequence[str]) -> None:
        check_range("share", share, 0.01, 0.99)
        self._evidence, self._share = evidence, share
        self.assumptions = [
            *assumptions,
            "The two classes are equally large."
            if share == 0.5
            else f"The smaller class has {min(share, 1 - share):.0%} of the samples.",
            "Features are Gaussian, with the same spread in both classes. Samples are independent, "
            "correctly labelled, and drawn like those to be classified later.",
            "The classifier is naive Bayes (DiagonalLDA) on the best number of top features. "
            "Accuracy is the mean over the two classes, so guessing gives 50%.",
        ]

    def accuracy(self, n_samples: ArrayLike) -> Any:
        """Return the forecast for one sample count, or for each of several."""
        return self._quantiles(n_samples, [0.5])[0]

    def interval(self, n_samples: ArrayLike) -> Floats:
        """Return the low and high ends of the 80% range that a pilot leaves open.

        Both equal the forecast when the effects were assumed.
        """
        quantiles = self._quantiles(n_samples, [0.1, 0.5, 0.9])
        if not self._evidence.noise:
            return quantiles[::2]
        low, middle, high = ndtri(np.minimum(quantiles, 1 - 1e-15))
        # The scenarios take features as independent. However many there are, a pilot measures the
        # separation and the spread of one score no better than those of one feature.
        least = ndtri(0.9) * np.sqrt(self._evidence.noise * (1 + middle**2 / 2)) / 2
        ends = middle - np.hypot(middle - low, least), middle + np.hypot(high - middle, least)
        return np.maximum(ndtr(ends), 0.5)

    def samples_for(self, accuracy: float) -> int | None:
        """Return the fewest samples forecast to reach `accuracy`, or None if 100,000 will not."""
        check_range("the accuracy to reach", accuracy, 0.5, 1)
        candidates = range(FEWEST_SAMPLES, MOST_SAMPLES + 1, 2 if self._share == 0.5 else 1)
        position = bisect_left(candidates, accuracy, key=self.accuracy)
        return candidates[position] if position < len(candidates) else None

    @property
    def limit(self) -> float:
        """The accuracy that ever more samples approach."""
        return float(self.accuracy(1e9))

    @property
    def inconclusive(self) -> bool:
        """Whether the pilot could be pure noise."""
        return bool(self._evidence.chance_of_nothing >= DOUBT)

    def _quantiles(self, n_samples: ArrayLike, levels: list[float]) -> Floats:
        totals, known = np.asarray(n_samples, dtype=np.float64), self._evidence
        found = np.empty((len(levels), totals.size))
        for column, n in enumerate(totals.flat):
            check_range("the number of samples", n, FEWEST_SAMPLES)
            sizes = n * self._share, n * (1 - self._share)
            found[:, column] = np.quantile(
                expected_accuracy(known.effects, known.counts, sizes, known.inflation),
                levels,
                weights=known.chances,
                method="inverted_cdf",
            )
        return found.reshape(len(levels), *totals.shape)


def plan(effect: float, n_informative: int, n_features: int, *, share: float = 0.5) -> Plan:
    """Forecast accuracy from an assumed effect size.

    Parameters
    ----------
    effect : float
        The difference between the class means of an informative feature, in standard deviations.
    n_informative : int
        How many features differ by that much.
    n_features : int
        How many are measured.
    share : float
        One class's share of the training samples.
    """
    check_range("the effect", effect, 0, 100)
    check_range("the number of features", n_features, 1, 10**9)
    check_range("the number of informative features", n_informative, 1, n_features)
    assumptions = [
        f"{n_informative:,} of {n_features:,} features differ between the classes, "
        f"each by {effect:g} standard deviation{'' if effect == 1 else 's'}.",
        "Features are independent. Count a set of features that rise and fall together as one.",
    ]
    counts = np.array([[n_features - n_informative, n_informative]], dtype=np.float64)
    return Plan(Evidence(np.array([0.0, effect]), counts), share, assumptions)


def plan_from_pilot(
    X: Table, y: ArrayLike, groups: ArrayLike | None = None, *, share: float = 0.5
) -> Plan:
    """Forecast accuracy from pilot data, with its effects shrunk for selection bias.

    Parameters
    ----------
    X : array of shape (n, d)
        The pilot, already transformed (logged, say) and without missing values.
    y : array of shape (n,)
        Class labels. Of more than two classes, the pair hardest to tell apart is planned for;
        classes of fewer than four samples are left out.
    groups : array of shape (n,), optional
        The subject of each row. A subject's rows in one class are averaged.
    share : float
        One class's share of the training samples in the study to come.
    """
    from hdlss.engine.input_checks import (  # loads scikit-learn
        check_table,
        encode_labels,
        group_codes,
    )

    X = check_table(X)
    n_rows, notes = X.shape[0], []
    classes, labels = encode_labels(y, n_rows)
    if len(classes) > MOST_PILOT_CLASSES:
        raise InputError(
            f"a pilot needs 2 to {MOST_PILOT_CLASSES} classes, but has {listed(classes)}"
        )
    X, labels = _average_replicates(X, labels, group_codes(groups, n_rows))
    if len(labels) < n_rows:
        notes.append("Replicates were averaged, so a sample means a subject.")
    sizes = np.bincount(labels)
    usable = _large_enough(classes, sizes, notes)
    pulls = wild_pulls(pairwise_distances(X), np.arange(len(labels)))
    if (wild := pulls < 1).any():
        X = pulled_in(dense(X), pulls)
        notes.append(f"Moved {counted(int(wild.sum()), 'wild sample')} in towards the others.")

    def for_pair(a: int, b: int) -> Plan:
        rows = (labels == a) | (labels == b)
        evidence = weigh_pilot(X if rows.all() else X[rows], (labels[rows] == b).astype(np.intp))
        source = (
            f"Effects are estimated from a pilot of {sizes[a]} {str(classes[a])!r} and {sizes[b]} "
            f"{str(classes[b])!r} samples with {X.shape[1]:,} features, shrunk for selection bias."
        )
        return Plan(evidence, share, [source, *notes, _about_correlation(evidence)])

    if len(usable) > 2:
        notes.append(f"Those are the hardest two of {len(usable)} classes; counts are for the two.")
    plans = (for_pair(a, b) for a, b in combinations(usable, 2))
    return min(plans, key=lambda candidate: candidate.accuracy([20, 100]).sum())


def _about_correlation(evidence: Evidence) -> str:
    factor = float(evidence.inflation(np.array(50.0)))
    if factor < 1.1:
        return "The pilot's top features show no correlation that matters."
    return (
        f"Correlation is as in the pilot, where it multiplies the variance of a score on the top "
        f"features by {factor:.1f}. A classifier that uses correlation may do better."
    )


def _large_enough(classes: NDArray[Any], sizes: Ints, notes: list[str]) -> Ints:
    """Return the classes that have samples enough to learn from, and note the others."""
    small = sizes < FEWEST_PER_PILOT_CLASS
    if np.sum(~small) < 2:
        raise InputError(
            f"a pilot needs {FEWEST_PER_PILOT_CLASS} independent samples in each of two classes, "
            f"and has fewer in {listed(classes[small])}; plan from an assumed effect instead"
        )
    if small.any():
        notes.append(
            f"Classes of fewer than {FEWEST_PER_PILOT_CLASS} samples are left out: "
            f"{listed(classes[small])}."
        )
    return np.flatnonzero(~small)


def _average_replicates(X: Table, labels: Ints, subjects: Ints) -> tuple[Table, Ints]:
    units, unit_of = np.unique(np.c_[subjects, labels], axis=0, return_inverse=True)
    if len(units) == len(labels):
        return X, labels
    members = unit_of.ravel() == np.arange(len(units))[:, None]
    weights = members / members.sum(axis=1, keepdims=True)
    return weights.astype(X.dtype) @ X, units[:, 1]
