"""Find how far a site has moved the scores, when its mix of classes is unknown.

A cohort's mean score is that of its mix of classes plus the site's offset. Two things tell them
apart: a mixed cohort's scores spread more widely, and in clusters; and a site that has hardly moved
the other features has hardly moved the scores. Every mix is weighed by both.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from hdlss.model.baseline import Baseline
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import softmax

# Scores are in units of their standard deviation within a class.
#: The variance of the offset at a site that is plainly shifted, and the shift that gives half.
OFFSET_VARIANCE, HALF_SHIFT = 0.64, 0.1
TAILS = 4  # the offset follows Student's t: now and then it is far larger
#: How much of the classes' separation a new site keeps, at -2 to 2 standard deviations.
LEVELS = np.arange(-2.0, 3.0)
SEPARATIONS = 0.85 * np.exp(0.35 * LEVELS)
SPREAD_DOUBT = 0.2  # the standard deviation of the log of the scores' spread at a new site
#: Scores are not quite normal, so the shape of any number of them counts as that of this many.
SHAPE_WORTH = 40
#: The threshold starts to move at the first odds of several classes against one, and has moved
#: all the way at the second.
ODDS = (2.0, 3.0)
#: Scores do not move this many times as far as features do. Clusters that would need such an
#: offset are batches within one class.
FURTHEST = 4.0
EVEN = 10.0  # the Dirichlet parameter of cohorts that were meant to be balanced
DRAWS = 96
_WILD = 1e-6  # the density of a sample that fits no class


def find_offsets(
    baseline: Baseline, scores: Floats, before: Floats, labels: Ints, shift: float
) -> Floats | None:
    """Return what to add to a cohort's n x K `scores`, or None if it may be all of one class.

    `before` is their mean without any correction of single features, and `shift` the size of the
    `CohortShift`. Samples not labelled -1 are references.
    """
    to_units, from_units = _whitening(baseline)
    means = baseline.score_means @ to_units
    origin = means.mean(axis=0)
    points = (scores - scores.mean(axis=0)) @ to_units
    position = before @ to_units - origin
    referenced = bool((labels >= 0).any())
    variance = OFFSET_VARIANCE * (1.0 if referenced else shift / (shift + HALF_SHIFT))
    # A rule that the shift of other features moves far is moved as far by what cannot be seen.
    seen = float(np.square((before - scores.mean(axis=0)) @ to_units).mean())
    variance = max(variance, seen / 2)

    mixed, pure = (
        _weigh(mixes, means - origin, points, position, labels, variance)
        for mixes in (_mixes(len(means)), np.eye(len(means)))
    )
    if referenced:
        share = softmax(np.array([mixed.evidence, pure.evidence]))
        offset = share @ np.array([mixed.offset, pure.offset])
    else:
        # Moving the threshold into a cohort of one class costs far more than leaving it.
        trust = float(np.interp(mixed.evidence - pure.evidence, np.log(ODDS), [0, 1]))
        if not trust or np.square(mixed.offset).mean() > FURTHEST**2 * shift:
            return None
        offset = trust * mixed.offset
    return before - scores.mean(axis=0) - offset @ from_units


class _Weighed(NamedTuple):
    evidence: float  # the log of the mean likelihood
    offset: Floats


def _weigh(
    mixes: Floats, means: Floats, points: Floats, position: Floats, labels: Ints, variance: float
) -> _Weighed:
    """Average over `mixes` of the unlabelled samples, and over the separations."""
    (n, width), known = points.shape, labels >= 0
    shares = (np.bincount(labels[known], minlength=len(means)) + (~known).sum() * mixes) / n
    middles = shares @ means
    gaps = means - middles[:, None]  # mixes x classes x width
    between = np.vecdot(shares, np.vecdot(gaps, gaps))
    along, lengths = gaps @ points.T, np.vecdot(points, points)
    logs, offsets = [], []
    for level, separation in zip(LEVELS, SEPARATIONS, strict=True):
        expected = width + separation**2 * between
        spread = np.sqrt((lengths.sum() / expected + 1) / n)  # as if one more sample were usual
        squares = (
            lengths / spread[:, None, None] ** 2 - 2 * separation * along / spread[:, None, None]
        )
        density = np.exp(-(squares + separation**2 * np.vecdot(gaps, gaps)[..., None]) / 2) + _WILD
        density /= spread[:, None, None] ** width
        shape = np.log(np.einsum("mk,mkn->mn", mixes, density[..., ~known])).sum(axis=1)
        references = np.log(density[:, labels[known], known]).sum(axis=1)

        excess = position - (spread * separation)[:, None] * middles
        doubt = variance + spread**2 / n + 0.01
        placed = (TAILS + width) * np.log1p(np.vecdot(excess, excess) / doubt / TAILS)
        surprise = level**2 + np.log(spread) ** 2 / (SPREAD_DOUBT**2 + 0.5 / n)
        surprise += placed + width * np.log(doubt)
        logs.append(shape / (1 + n / SHAPE_WORTH) + references - surprise / 2)
        # Under heavy tails, a large excess is itself a sign of a large variance.
        likely = variance * np.exp(placed / (TAILS + width))
        offsets.append(excess * (likely / (likely + doubt - variance))[:, None])
    log = np.concatenate(logs)
    evidence = log.max() + np.log(np.exp(log - log.max()).mean())
    return _Weighed(float(evidence), softmax(log) @ np.concatenate(offsets))


@cache
def _mixes(n_classes: int) -> Floats:
    """Return shares of the classes, half of them nearly even, that favour no class."""
    rng = np.random.default_rng(0)
    draws = [rng.dirichlet(np.full(n_classes, a), max(4, DRAWS // n_classes)) for a in (1, EVEN)]
    return np.vstack([np.roll(np.vstack(draws), turn, axis=1) for turn in range(n_classes)])


def _whitening(baseline: Baseline) -> tuple[Floats, Floats]:
    """Return the maps from K scores to their K - 1 contrasts of unit variance, and back."""
    n_classes = len(baseline.score_means)
    contrasts = np.linalg.svd(np.eye(n_classes) - 1 / n_classes)[0][:, :-1]
    variances, axes = np.linalg.eigh(contrasts.T @ baseline.score_covariance @ contrasts)
    # A rule that only votes may have given every sample of a class the same scores.
    least = 1e-3 * (baseline.score_means @ contrasts).var(axis=0).mean() + 1e-30
    deviations = np.sqrt(np.maximum(variances, least))
    return contrasts @ axes / deviations, (contrasts @ axes * deviations).T
