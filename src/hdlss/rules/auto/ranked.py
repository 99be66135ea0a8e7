"""Members on each feature's rank among the training samples, which no outlier or unit moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints, column_blocks
from hdlss.numerics.gram import squared_distances
from hdlss.numerics.ranking import best_columns
from hdlss.predictor.scores import Linear, Select
from hdlss.predictor.step import Step
from hdlss.predictor.views import GaussianKernel, Ranks, Relative, Slopes, relative, row_moments
from hdlss.predictor.voting import Vote
from hdlss.rules.auto.factors import no_factors
from hdlss.rules.auto.ridge_lda import ridge_lda
from hdlss.rules.auto.screening import SHORTLIST, shortlists
from hdlss.rules.auto.standardised import Scaling
from hdlss.rules.auto.training import Bloc, Member, Merged, Training
from hdlss.rules.auto.weighting import KERNEL_DECAY, KERNEL_PENALTY, fit_weighted, weighted_members

_VARIABLE_PRIOR = 0.5
_LEVELS = 24
_SCREENING_LEVELS = 7
_TIE_WIDTH = 1e-4  # of a feature's range: values this close to a quantile count as equal to it
_ROUGHNESS = 0.5  # neighbours that differ by less than this share of distant features are a curve


class Source(NamedTuple):
    """Features to be ranked: how to read them while training, and the step that does so later."""

    name: str
    width: int
    read: Callable[[slice | Ints], Floats]
    step: Callable[[Ints], Step]
    kernels: bool = True


def sources(training: Training, scaling: Scaling) -> list[Source]:
    """List the views of a table that are worth ranking."""
    d = training.X.shape[1]
    found = [Source("ranks", d, training.read, Select)]
    if d > 2:
        moments = [moment[training.rows] for moment in row_moments(training.X)]

        def read_relative(columns: slice | Ints) -> Floats:
            values = relative(training.read(columns), *moments)
            # A constant feature would echo its sample's level, and be credited for it.
            values[:, np.isinf(scaling.scale[columns])] = 0.0
            return values

        name = "ranks of values relative to their sample"
        found.append(Source(name, d, read_relative, Relative, kernels=False))
    if d > 2 and _is_curve(training, scaling):

        def read_slopes(columns: slice | Ints) -> Floats:
            if isinstance(columns, slice):
                return np.diff(training.read(slice(columns.start, columns.stop + 1)))
            return training.read(columns + 1) - training.read(columns)

        found.append(Source("ranks of slopes", d - 1, read_slopes, Slopes))
    return found


def ranked_bloc(training: Training, source: Source) -> Bloc:
    """Fit the weighted members on the ranks of a source."""
    n, splits = len(training.rows), training.splits
    blocks = (_rough_ranks(source.read(part)) for part in column_blocks(n, source.width))
    chosen = shortlists(blocks, source.width, splits, [no_factors(n)] * len(splits))
    used = np.unique(chosen)
    parts = [_fine_ranks(source.read(used[part])) for part in column_blocks(n, len(used))]
    thresholds, ranks = map(np.hstack, zip(*parts, strict=True))

    held_out = []
    for split, columns in zip(splits, chosen, strict=True):
        places = used.searchsorted(columns)
        rules = fit_weighted(ranks.take(places, axis=1).astype(np.float32), split, source.kernels)
        held_out.append(rules.held_out)
    # The loop ended on the final fit, whose rules are the ones to merge.
    thresholds, ranks = thresholds.take(places, axis=1), ranks.take(places, axis=1)

    def merge(votes: Floats) -> Merged:
        on_linear, on_kernels = np.split(votes, [len(rules.weights)])
        gradient = np.tensordot(on_linear, rules.weights, 1)
        scores: list[Step] = [Linear(np.zeros(len(columns)), gradient, on_linear @ rules.offsets)]
        for vote, (scales, weights, offsets, slope) in zip(on_kernels, rules.kernels, strict=True):
            if vote:
                scores.append(GaussianKernel(ranks, scales, vote * weights, vote * offsets))
                gradient = gradient + vote * slope
        reliance = np.zeros(training.X.shape[1], dtype=np.float32)
        reliance[columns] = gradient.std(axis=0) * ranks.std(axis=0, dtype=np.float32)
        total = Vote(tuple((score,) for score in scores), np.zeros(training.n_classes))
        return Merged((source.step(columns), Ranks(thresholds), total), reliance)

    members = weighted_members(source.name, source.kernels)
    return Bloc(members, np.concatenate(held_out, axis=1), merge)


def variable_bloc(training: Training, scaling: Scaling) -> Bloc:
    """Fit a Gaussian kernel on the most variable features, chosen and weighed without labels.

    It finds classes made of subtypes, whose features differ in no class mean.
    """
    deviations = np.where(np.isfinite(scaling.scale), scaling.scale, 0.0)
    (columns,) = best_columns(deviations[None], SHORTLIST)
    thresholds, ranks = _fine_ranks(training.read(columns))
    deviations = deviations[columns] / (deviations.max() or 1.0)
    scales = deviations / np.maximum(ranks.std(axis=0, dtype=np.float32), 1)
    squares = squared_distances(ranks * scales)
    decay = KERNEL_DECAY / (squares.mean() or 1.0)
    closeness = np.exp(-decay * squares)

    held_out = []
    for split in training.splits:
        to_train = closeness[:, split.train]
        problem = to_train[split.train], [KERNEL_PENALTY]
        (weights,), (offsets,) = ridge_lda([problem], split.labels, training.n_classes)
        held_out.append(to_train[split.test] @ weights + offsets)

    def merge(votes: Floats) -> Merged:
        rule = GaussianKernel(ranks, scales * np.sqrt(decay), votes * weights.T, votes * offsets)
        reliance = np.zeros(training.X.shape[1], dtype=np.float32)
        reliance[columns] = votes * deviations**2 / (deviations @ deviations or 1.0)
        return Merged((Select(columns), Ranks(thresholds), rule), reliance)

    member = Member("many features", "most variable features, Gaussian kernel", _VARIABLE_PRIOR)
    return Bloc([member], np.concatenate(held_out)[None], merge)


def _is_curve(training: Training, scaling: Scaling) -> bool:
    """Whether neighbouring features are much more alike than distant ones, as in a spectrum."""
    d, columns = training.X.shape[1], training.some_columns
    columns = columns[np.isfinite(scaling.scale[columns])]
    here = scaling.z(training, columns)
    near, far = (
        np.abs(scaling.z(training, (columns + lag) % d) - here).sum() for lag in (1, d // 2)
    )
    return bool(near < _ROUGHNESS * far)


def _quantiles(values: Floats, levels: int) -> tuple[Floats, Floats]:
    """Return evenly spaced points between each column's sorted values, and a tie's width.

    A missing value counts as lower than any other, as it would be if it were below detection.
    """
    n, lowest = len(values), np.finfo(values.dtype).min / 4
    ordered = np.fmax(values, lowest)
    ordered.sort(axis=0)
    levels = min(levels, n - 1)
    above = np.arange(1, levels + 1) * n // (levels + 1)
    lower, upper = ordered[above - 1], ordered[above]
    middles = np.where(lower > lowest, (lower + upper) / 2, lowest)
    extent = middles[-1] - np.where(middles > lowest, middles, middles[-1]).min(axis=0)
    return middles, _TIE_WIDTH * extent


def _rough_ranks(values: Floats) -> Floats:
    ranks = Ranks(_quantiles(values, _SCREENING_LEVELS)[0]).apply(values)
    ranks -= ranks.mean(axis=0)
    return ranks


def _fine_ranks(values: Floats) -> tuple[Floats, Ints]:
    """Return thresholds, and the values' ranks. A tie passes one of its quantile's two."""
    middles, tie = _quantiles(values, _LEVELS)
    thresholds = np.vstack([middles - tie, middles + tie])
    return thresholds, Ranks(thresholds).apply(values).astype(np.uint8)
