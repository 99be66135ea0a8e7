"""Members on each feature's rank among the training samples, which no outlier or unit moves."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.gram import squared_distances
from hdlss.numerics.ranking import best_columns
from hdlss.predictor.scores import Linear, Select
from hdlss.predictor.step import Step
from hdlss.predictor.views import GaussianKernel, Ranks, Relative, Slopes, relative, row_moments
from hdlss.predictor.voting import Vote
from hdlss.rules.auto.factors import no_factors
from hdlss.rules.auto.order_statistics import fine_ranks, rough_ranks
from hdlss.rules.auto.ridge_lda import fit_split
from hdlss.rules.auto.screening import SHORTLIST, shortlists
from hdlss.rules.auto.standardised import Scaling
from hdlss.rules.auto.training import Bloc, Member, Merged, Training
from hdlss.rules.auto.weighting import (
    KERNEL_DECAY,
    KERNEL_PENALTY,
    LINEAR,
    WITH_KERNELS,
    Fitted,
    Recipe,
    fit_weighted,
    weighted_members,
)

_VARIABLE_PRIOR = 0.5
_ROUGHNESS = 0.5  # neighbours that differ by less than this share of distant features are a curve


class Source(NamedTuple):
    """Features to be ranked: how to read them while training, and the step that does so later."""

    name: str
    width: int
    read: Callable[[slice | Ints], Floats]
    step: Callable[[Ints], Step]
    recipes: list[Recipe] = WITH_KERNELS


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
        found.append(Source(name, d, read_relative, Relative, LINEAR))
    if d > 2 and _is_curve(training, scaling):

        def read_slopes(columns: slice | Ints) -> Floats:
            if isinstance(columns, slice):
                return np.diff(training.read(slice(columns.start, columns.stop + 1)))
            return training.read(columns + 1) - training.read(columns)

        found.append(Source("ranks of slopes", d - 1, read_slopes, Slopes))
    return found


def ranked_bloc(training: Training, source: Source) -> Bloc:
    """Fit the weighted members on the ranks of a source."""
    splits = training.splits
    factors = [no_factors(len(training.rows))] * len(splits)
    chosen = shortlists(
        training, lambda part: rough_ranks(source.read(part)), source.width, factors
    )
    used = np.unique(chosen)
    parts = [fine_ranks(source.read(used[part])) for part in training.blocks_of(len(used))]
    thresholds, all_ranks = map(np.hstack, zip(*parts, strict=True))
    places = used.searchsorted(chosen)

    def fit(b: int, recipes: list[Recipe]) -> Fitted:
        return fit_weighted(
            all_ranks.take(places[b], axis=1).astype(np.float32), splits[b], recipes
        )

    def merge(votes: Floats) -> Merged:
        rules = fit(-1, list(compress(source.recipes, votes)))
        columns, ranks = chosen[-1], all_ranks.take(places[-1], axis=1)
        on_linear, on_kernels = np.split(votes[votes != 0], [len(rules.weights)])
        gradient = np.tensordot(on_linear, rules.weights, 1)
        scores: list[Step] = [Linear(np.zeros(len(columns)), gradient, on_linear @ rules.offsets)]
        for vote, (scales, weights, offsets, slope) in zip(on_kernels, rules.kernels, strict=True):
            scores.append(GaussianKernel(ranks, scales, vote * weights, vote * offsets))
            gradient = gradient + vote * slope
        reliance = np.zeros(training.X.shape[1], dtype=np.float32)
        reliance[columns] = gradient.std(axis=0) * ranks.std(axis=0, dtype=np.float32)
        total = Vote(tuple((score,) for score in scores), np.zeros(training.n_classes))
        ranking = Ranks(thresholds.take(places[-1], axis=1))
        return Merged((source.step(columns), ranking, total), reliance)

    held_out = [fit(b, source.recipes).held_out for b in range(len(splits) - 1)]
    return Bloc(weighted_members(source.name, source.recipes), held_out, merge)


def variable_bloc(training: Training, scaling: Scaling) -> Bloc:
    """Fit a Gaussian kernel on the most variable features, chosen and weighed without labels.

    It finds classes made of subtypes, whose features differ in no class mean.
    """
    deviations = np.where(np.isfinite(scaling.scale), scaling.scale, 0.0)
    (columns,) = best_columns(deviations[None], SHORTLIST)
    thresholds, ranks = fine_ranks(training.read(columns))
    deviations = deviations[columns] / (deviations.max() or 1.0)
    scales = deviations / np.maximum(ranks.std(axis=0, dtype=np.float32), 1)
    squares = squared_distances(ranks * scales)
    decay = KERNEL_DECAY / (squares.mean() or 1.0)
    closeness = np.exp(-decay * squares)

    def merge(votes: Floats) -> Merged:
        (weights,), (offsets,), _ = fit_split(closeness, training.splits[-1], [KERNEL_PENALTY])
        rule = GaussianKernel(ranks, scales * np.sqrt(decay), votes * weights, votes * offsets)
        reliance = np.zeros(training.X.shape[1], dtype=np.float32)
        reliance[columns] = votes * deviations**2 / (deviations @ deviations or 1.0)
        return Merged((Select(columns), Ranks(thresholds), rule), reliance)

    member = Member("many features", "most variable features, Gaussian kernel", _VARIABLE_PRIOR)
    held_out = [fit_split(closeness, split, [KERNEL_PENALTY])[2] for split in training.splits[:-1]]
    return Bloc([member], held_out, merge)


def _is_curve(training: Training, scaling: Scaling) -> bool:
    """Whether neighbouring features are much more alike than distant ones, as in a spectrum."""
    d, columns = training.X.shape[1], training.some_columns
    columns = columns[np.isfinite(scaling.scale[columns])]
    here = scaling.z(training, columns)
    near, far = (
        np.abs(scaling.z(training, (columns + lag) % d) - here).sum() for lag in (1, d // 2)
    )
    return bool(near < _ROUGHNESS * far)
