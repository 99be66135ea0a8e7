"""Each feature's part in a model's scores, measured from a typical training sample."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hdlss.model.asinh import Asinh
from hdlss.model.by_table import TableSum, factors
from hdlss.model.centroids import Centroids
from hdlss.model.preparation import Fill, InPlace, float_type, prepared
from hdlss.model.scores import Linear, Quadratic, Select, Temperature
from hdlss.model.site_views import Widen
from hdlss.model.step import Step
from hdlss.model.views import ClippedLinear, Ranks, Relative, Slopes, SmoothRanks, z_scores
from hdlss.model.voting import Vote
from hdlss.numerics.arrays import Floats, Ints, dense, slices

if TYPE_CHECKING:
    from hdlss.model.model import Model

_CELLS_AT_ONCE = 1 << 20


class _Term(NamedTuple):
    """Some features add ``changes * weights[k]`` to output k."""

    columns: Ints | None  # None for all
    changes: Floats  # samples x columns
    weights: Floats  # outputs x columns


def contributions(model: "Model", X: Any) -> Floats:
    """Return samples x (features + 1) x classes, which add up over features to the scores.

    `X` holds the model's columns, as raw values. The last slot is the rest: the typical sample's
    scores, and what belongs to no single feature. For objects and distances, that is everything.
    """
    width, n_classes = model.n_features or 0, len(model.classes_)
    parts = np.zeros((n_classes, X.shape[0], width + 1))
    if model.kind != "table":
        parts[..., -1] = model.predictor.scores(X).T
        return parts.transpose(1, 2, 0)
    typical = _typical(model)
    for rows in slices(X.shape[0], _CELLS_AT_ONCE // width):
        ready = dense(prepared(model.preparation, X[rows].astype(float_type(X), copy=False)))
        table = np.vstack([typical.astype(ready.dtype), ready])
        for columns, changes, weights in _terms(model.predictor.steps, table, None):
            for part, own in zip(parts[:, rows], weights, strict=True):
                part[:, slice(width) if columns is None else columns] += changes * own
        parts[:, rows, -1] = model.predictor.scores(ready).T - parts[:, rows].sum(axis=2)
    return parts.transpose(1, 2, 0)


def _typical(model: "Model") -> Floats:
    """Return the prepared values midway between the classes."""
    if model.plausible is not None:
        return model.plausible.means.mean(axis=0)
    fills = [step.values for step in model.preparation if isinstance(step, Fill)]
    return fills[-1] if fills else np.zeros(model.n_features or 0)


def _terms(steps: Sequence[Step], table: Floats, columns: Ints | None) -> Iterator[_Term]:
    """Follow some columns through the steps, while these are additive. Row 0 is the typical one."""
    if not steps:
        return
    step, later = steps[0], steps[1:]
    if isinstance(step, Select | Relative | Slopes):
        ends = [step.columns, step.columns + 1] if isinstance(step, Slopes) else [step.columns]
        values = step.apply(table)
        for end in ends:
            for term in _terms(later, values, end if columns is None else columns[end]):
                yield term._replace(weights=term.weights / len(ends))
    elif isinstance(step, Widen):
        own_columns = np.full(len(step.values), -1)
        own_columns[step.columns] = np.arange(len(step.columns)) if columns is None else columns
        for places, changes, weights in _terms(later, step.apply(table), own_columns):
            assert places is not None
            yield _Term(places[places >= 0], changes[:, places >= 0], weights[:, places >= 0])
    elif isinstance(step, Asinh | SmoothRanks | Ranks | InPlace):
        yield from _terms(later, step.apply(table), columns)
    elif all(isinstance(one, Linear | Temperature) for one in later):
        for term in _sums(step, table, columns):
            weights = term.weights
            for one in later:
                weights = one.weights @ weights if isinstance(one, Linear) else one.apply(weights)
            yield term._replace(weights=weights)


def _sums(step: Step, table: Floats, columns: Ints | None) -> Iterator[_Term]:
    """Take apart a step that sums over columns. One of another kind yields nothing."""

    def term(values: Floats, weights: Floats) -> _Term:
        return _Term(columns, values[1:] - values[0], weights)

    match step:
        case Vote():
            for member in step.members:
                yield from _terms(member, table, columns)
        case TableSum():
            shares = factors([member.weights(table[1:]) for member in step.members])
            every = np.arange(table.shape[1]) if columns is None else columns
            for one, share in zip(step.members, shares, strict=True):
                for own in _terms(one.steps, table[:, one.columns], every[one.columns]):
                    yield own._replace(changes=own.changes * share[:, None])
        case Linear():
            yield term(table, step.weights)
        case ClippedLinear():
            z = z_scores(table, step.centre, step.scale, step.limit)
            yield term(np.abs(z) if step.folded else z, step.weights)
        case Quadratic():
            yield term(table, step.weights)
            yield term(np.square(table - step.centre), step.curvature)
        case Centroids():
            yield term(table, 2 * (table[0] - step.means))
            yield term(np.square(table - table[0]), np.ones_like(step.means))
