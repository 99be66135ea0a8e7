"""Weigh the members of a vote by their held-out scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights, fit_temperature, log_softmax, softmax
from hdlss.predictor.step import Step
from hdlss.predictor.voting import Vote

_SHARPNESS = 1.35  # how quickly a share falls with the loss
_LOSS_FLOOR = 0.05  # differences among losses far below this count for little
_NEGLIGIBLE = 0.01  # of the largest share
_OFFSET_PRIOR = 8.0  # the precision of the offsets' prior, in samples' worth
_FIXED_TEMPERATURE = 2.0


class Ballot(NamedTuple):
    """The outcome of weighing M members. Pooling is log-linear, so linear members merge."""

    shares: Floats  # M, adding up to one
    factors: Floats  # M: the share times the temperature
    offsets: Floats  # K

    def pool(self, scores: Floats) -> Floats:
        """Combine M x m x K scores into m x K."""
        return np.tensordot(self.factors, scores, 1) + self.offsets

    def step(self, members: Sequence[Sequence[Step]]) -> Vote:
        """Return the step that pools these members, less those without a say."""
        kept = np.flatnonzero(self.factors)
        return Vote(tuple(tuple(members[m]) for m in kept), self.factors[kept], self.offsets)


def weigh_members(
    held_out: Floats, labels: Ints, priors: Floats | None = None, n_samples: int | None = None
) -> Ballot:
    """Weigh members by the class-balanced log loss of their M x n x K held-out scores.

    `priors` are the members' relative shares before any evidence. Pass `n_samples` when rows
    repeat the same samples.
    """
    n = n_samples or len(labels)
    temperatures = fit_temperature(held_out, labels, n)
    losses = _log_loss(held_out * temperatures[:, None, None], labels)
    evidence = -_SHARPNESS * np.sqrt(n) * np.log(losses + _LOSS_FLOOR)
    shares = softmax(evidence if priors is None else evidence + np.log(priors))
    shares[shares < _NEGLIGIBLE * shares.max()] = 0.0
    shares /= shares.sum()

    factors = shares * temperatures
    pooled = np.tensordot(factors, held_out, 1)
    temperature = fit_temperature(pooled, labels, n)
    return Ballot(shares, factors * temperature, _offsets(pooled * temperature, labels, n))


def fixed_ballot(priors: Floats, n_classes: int) -> Ballot:
    """Weigh members by their priors alone, for samples too few to hold any out."""
    shares = priors / priors.sum()
    return Ballot(shares, shares * _FIXED_TEMPERATURE, np.zeros(n_classes))


def _log_loss(scores: Floats, labels: Ints) -> Floats:
    return -log_softmax(scores)[..., np.arange(len(labels)), labels] @ balanced_weights(labels)


def _offsets(scores: Floats, labels: Ints, n: int) -> Floats:
    """Undo part of a lean towards some classes, which selection among many features causes."""
    n_classes = scores.shape[1]
    offsets = np.zeros(n_classes)
    if len(np.unique(labels)) < n_classes:
        return offsets
    weights, ridge = balanced_weights(labels), _OFFSET_PRIOR / n
    for _ in range(4):  # Newton's method
        chances = softmax(scores + offsets)
        claimed = weights @ chances
        curvature = np.diag(claimed + ridge) - (chances.T * weights) @ chances
        offsets -= np.linalg.solve(curvature, claimed - 1 / n_classes + ridge * offsets)
    return offsets
