"""Weigh the members of a vote by their held-out scores."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights, fit_temperature, log_softmax, softmax

_SHARPNESS = 0.2  # per sample: how quickly a share falls with the log of the loss
_LOSS_FLOOR = 0.03  # differences among losses far below this count for little
_NEGLIGIBLE = 0.01  # of the largest share
_OFFSET_PRIOR = 8.0  # the precision of the offsets' prior, in samples' worth
_SCEPTICISM = 2.5  # the held-out log likelihood ratio at which signal and noise are even
_FIXED_TEMPERATURE = 1.0


class Ballot(NamedTuple):
    """The outcome of weighing M members. Pooling is log-linear, so linear members merge."""

    shares: Floats  # M, adding up to one
    factors: Floats  # M: what multiplies each member's scores
    offsets: Floats  # K


def weigh_members(
    held_out: Floats,
    labels: Ints,
    priors: Floats,
    sharpness: float = _SHARPNESS,
    redundancy: float = 1.0,
) -> Ballot:
    """Weigh members by the class-balanced Brier score of their M x n x K held-out scores.

    `priors` are the members' relative shares before any evidence, and `redundancy` rows tell as
    much as one independent sample. Scores are pooled at equal spread, not at each member's own
    temperature, which would count the same evidence twice.
    """
    n_classes, weights = held_out.shape[2], balanced_weights(labels)
    n = 1 / (weights @ weights) / redundancy  # as many balanced samples would tell as much
    centred = held_out - held_out.mean(axis=2, keepdims=True)
    spreads = np.sqrt(np.square(centred - (weights @ centred)[:, None]).mean(axis=2) @ weights)
    chances = softmax(centred * _temperature(centred, labels)[:, None, None])
    losses = np.square(chances - np.eye(n_classes)[labels]).sum(axis=2) @ weights

    shares = softmax(-sharpness * n * np.log(losses + _LOSS_FLOOR)) * priors
    shares[shares < _NEGLIGIBLE * shares.max()] = 0.0
    shares /= shares.sum()
    factors = shares / np.where(spreads > 1e-9, spreads, np.inf)
    pooled = np.tensordot(factors, centred, 1)
    temperature = _temperature(pooled, labels)
    pooled *= temperature
    offsets = _offsets(pooled, labels)

    # The best of many members always looks a little better than chance. So confidence is scaled
    # by how likely it is that there is any signal, which changes no prediction.
    gain = np.log(n_classes) + weights @ log_softmax(pooled)[np.arange(len(labels)), labels]
    trust = 1 / (1 + np.exp(_SCEPTICISM - n * max(gain, 0.0)))
    return Ballot(shares, factors * temperature * trust, offsets * trust)


def fixed_ballot(priors: Floats, n_classes: int) -> Ballot:
    """Weigh members by their priors alone, for samples too few to hold any out."""
    shares = priors / priors.sum()
    return Ballot(shares, shares * _FIXED_TEMPERATURE, np.zeros(n_classes))


def _temperature(scores: Floats, labels: Ints) -> Floats:
    # Counting each sample once per rival class keeps the total doubt at one sample in n.
    return fit_temperature(scores, labels, len(labels) * (scores.shape[-1] - 1))


def _offsets(scores: Floats, labels: Ints) -> Floats:
    """Undo part of a lean towards some classes, which selection among many features causes."""
    n, n_classes = scores.shape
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
