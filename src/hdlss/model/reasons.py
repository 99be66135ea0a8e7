"""Why each sample got its class: its strongest features, or the nearest training samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hdlss.data.dataset import numbered
from hdlss.model.by_table import steps_by_table
from hdlss.model.contributions import contributions
from hdlss.model.neighbours import Distances, Nearest
from hdlss.model.objects import Total
from hdlss.model.preparation import Log, float_type, prepared
from hdlss.model.raw_values import as_raw, has_way_back
from hdlss.model.step import Step
from hdlss.model.voting import Vote
from hdlss.numerics.arrays import Floats, Ints, dense, row_pieces

if TYPE_CHECKING:
    from hdlss.model.model import Model

MOST_REASONS = 3
#: A class's usual range reaches this many standard deviations from its mean.
USUAL = 2.0
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class FeatureReason:
    """What one feature says of one sample."""

    feature: str
    #: What it adds to the log odds of the call against its rival.
    points: float
    #: NaN if it is missing.
    value: float
    #: K x 2: each class's usual range; NaN if the model does not know it.
    usual: Floats


@dataclass(frozen=True)
class NearSample:
    """A training sample, with its class if the model knows it."""

    sample: str
    label: int | None


@dataclass(frozen=True, eq=False)
class Reasons:
    """Why one sample was called one class rather than its closest `rival`. Classes are codes."""

    call: int
    rival: int
    supporting: tuple[FeatureReason, ...] = ()
    opposing: tuple[FeatureReason, ...] = ()
    #: The points of all other features together, and those of no single feature.
    others: float = 0.0
    rest: float = 0.0
    #: False where values and ranges are prepared ones, such as slopes, that have no raw form.
    raw: bool = True
    nearest: tuple[NearSample, ...] = ()


def reasons(
    model: "Model",
    X: Any,
    scores: Floats,
    calls: Ints,
    training: Sequence[NearSample] = (),
    trust: Floats | None = None,
) -> list[Reasons]:
    """Explain the `calls` of samples that got these `scores`.

    `X` holds the model's columns, as raw values. Without a list of the `training` samples, the
    nearest ones are named as far as the model's steps allow. `trust` scales each sample's features.
    """
    rivals = np.where(np.eye(scores.shape[1], dtype=bool)[calls], -np.inf, scores).argmax(axis=1)
    pairs = list(zip(calls.tolist(), rivals.tolist(), strict=True))
    if model.kind != "table" or _compares_samples(model.predictor.steps):
        nearest = _nearest(model, X, training)
        return [Reasons(*pair, nearest=near) for pair, near in zip(pairs, nearest, strict=True)]

    names, found = model.features or numbered("column", X.shape[1]), []
    for rows in row_pieces(X.shape[0], X):
        raw: Floats = dense(X[rows]).astype(float_type(X), copy=False)
        each_parts = contributions(model, raw) * (1 if trust is None else trust[rows, None, None])
        own = zip(raw, each_parts, scores[rows], pairs[rows], strict=True)
        for sample, parts, score, (call, rival) in own:
            points = parts[:-1, call] - parts[:-1, rival]
            pro, con = _strongest(points), _strongest(-points)
            shown = np.concatenate([pro, con])
            values, usual = _values_and_ranges(model, sample, shown)
            each = tuple(
                FeatureReason(names[j], float(points[j]), float(value), ranges)
                for j, value, ranges in zip(shown, values, usual, strict=True)
            )
            others = float(points.sum() - points[shown].sum())
            rest = float(score[call] - score[rival] - points.sum())
            sides = each[: len(pro)], each[len(pro) :]
            found.append(
                Reasons(call, rival, *sides, others, rest, has_way_back(model.preparation))
            )
    return found


def _strongest(points: Floats) -> Ints:
    some = np.flatnonzero(points > _NEGLIGIBLE * np.abs(points).max())
    if len(some) > MOST_REASONS:
        some = some[np.argpartition(-points[some], MOST_REASONS)[:MOST_REASONS]]
    return some[np.argsort(-points[some], kind="stable")]


def _values_and_ranges(model: "Model", sample: Floats, columns: Ints) -> tuple[Floats, Floats]:
    """Return some features' values, and their features x K x 2 usual ranges in the same units."""
    usual = np.full((len(columns), len(model.classes_), 2), np.nan)
    known = model.plausible
    if known is not None and len(known.means) == len(model.classes_):
        reach = USUAL * known.spread[columns, None, None] * np.array([-1.0, 1.0])
        usual = np.maximum(known.means.T[columns, :, None] + reach, known.lowest)
    if not has_way_back(model.preparation):
        return prepared(model.preparation, sample[None])[0, columns], usual
    usual = usual.astype(float)
    for own, steps, gain in steps_by_table(model.preparation)[0]:
        if (shown := np.isin(columns, np.arange(len(sample))[own])).any():
            raw = as_raw(usual[shown] / gain, steps, sample[own])
            # Amounts cannot be negative, however wide their spread.
            amounts = any(isinstance(step, Log) for step in steps) and not (sample[own] < 0).any()
            usual[shown] = np.maximum(raw, 0) if amounts else raw
    return sample[columns], usual


def _compares_samples(steps: Sequence[Step]) -> bool:
    return any(
        all(map(_compares_samples, step.members))
        if isinstance(step, Vote)
        else isinstance(step, Distances | Nearest | Total)
        for step in steps
    )


def _nearest(
    model: "Model", X: Any, training: Sequence[NearSample]
) -> list[tuple[NearSample, ...]]:
    if model.kind == "table":
        X = prepared(model.preparation, X.astype(float_type(X), copy=False))
    steps = model.predictor.steps
    as_given = model.kind == "distances" and not any(isinstance(one, Nearest) for one in steps)
    views = [np.asarray(X, dtype=float)] if as_given else list(_distances(steps, X))
    if not views:
        return [()] * X.shape[0]
    # The members of a vote measure in units of their own.
    distances = sum(view / np.maximum(view.mean(axis=1, keepdims=True), 1e-300) for view in views)
    width = views[0].shape[1]
    if len(training) != width:
        ids = model.features if model.kind == "distances" else None
        names = ids if ids and len(ids) == width else [f"no. {j + 1}" for j in range(width)]
        voters = [step.labels.tolist() for step in steps if isinstance(step, Nearest)]
        training = list(map(NearSample, names, voters[0] if voters else [None] * width))
    order = np.argsort(distances, axis=1, kind="stable")[:, :MOST_REASONS]
    return [tuple(training[j] for j in row) for row in order]


def _distances(steps: Sequence[Step], X: Any) -> Iterator[Floats]:
    """Yield the distances to the training samples that the steps, or each voter's, go by."""
    by_neighbours = any(isinstance(step, Nearest) for step in steps)
    for step in steps:
        if isinstance(step, Vote):
            for member in step.members:
                yield from _distances(member, X)
            return
        if isinstance(step, Nearest):
            yield np.asarray(X, dtype=float)
            return
        X = step.apply(X)
        if isinstance(step, Distances | Total) and not by_neighbours:
            yield np.asarray(X, dtype=float)
            return
