"""Held-out error against the number of features, and against the number of samples."""

from dataclasses import replace
from typing import Any

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.errors import counted
from hdlss.evaluation.interval import balanced_mean_variance, error_interval
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.base import Rule
from hdlss.rules.shrinkage import ShrinkageLDA
from hdlss.study.design import Design
from hdlss.study.panel import RANKED, Panel
from hdlss.study.parts import Curve
from hdlss.study.rules import Attempt, Candidate
from hdlss.study.words import percent

PANEL_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, RANKED)
TRAINING_SHARES = (0.25, 0.5, 0.75)
#: The learning curve uses no more repeats than this.
LEARNING_REPEATS = 3


class Thinned(Rule):
    """Scores folds as `rule` does after learning from only a share of the training units."""

    def __init__(self, rule: Rule, share: float, units: Ints, turns: Floats) -> None:
        self.rule = rule
        self.share = share
        self.units = units
        #: Runs x units: the lower a unit's number, the sooner it is kept.
        self.turns = turns

    def thin(self, folds: Folds) -> Folds:
        """Keep the share of each class's training units, and at least two."""
        train = np.zeros_like(folds.train)
        for b, labels in enumerate(folds.training_labels):
            for label in range(folds.n_classes):
                units = np.unique(self.units[labels == label])
                count = max(2, round(self.share * len(units)))
                kept = units[np.argsort(self.turns[folds.run[b], units])[:count]]
                train[b] |= np.isin(self.units, kept)
        return replace(folds, train=train & folds.train)

    def _held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        return Attempt(self.rule)._held_out(data, self.thin(folds), groups)


def panel_candidates(n_features: int, asked: int | None) -> list[Candidate]:
    """Return a quick rule on ever more features."""
    sizes = {min(size, n_features) for size in (*PANEL_SIZES, asked or 1)}
    return [
        Candidate(
            str(size),
            f"shrinkage LDA on the {'best ' * (size < n_features)}{counted(size, 'feature')}",
            Panel(ShrinkageLDA(priors="equal"), size),
        )
        for size in sorted(sizes)
    ]


def panel_curve(results: list[tuple[Candidate, Bools]], design: Design, real: bool) -> Curve | None:
    """Summarise the mistakes of `panel_candidates`; `real` is whether the classes differ at all."""
    if len(results) < 2:
        return None
    sizes = np.array([int(candidate.name) for candidate, _ in results])
    mistakes = [wrong for _, wrong in results]
    curve = _curve(sizes, mistakes, design, "shrinkage LDA on features chosen in each fold")
    best = int(curve.errors.argmin())
    if not real:
        summary = "The permutation test shows no real difference, so trust no point of this curve."
        return replace(curve, summary=summary)
    if curve.high[best] >= _chance(design):
        return replace(curve, summary="No panel is shown to do better than guessing.")
    misses = mistakes[best].mean(axis=0)
    noise = np.sqrt(balanced_mean_variance(misses, design.labels, design.units))
    least = int(np.flatnonzero(curve.errors <= curve.errors[best] + noise + 1e-12)[0])
    if least == len(sizes) - 1:
        return replace(curve, summary=f"No smaller panel matches {sizes[least]:,} features.")
    summary = (
        f"A panel of {counted(int(sizes[least]), 'feature')} reaches {percent(curve.errors[least])}"
        ", within one standard error of the best size. A size picked from this curve looks a "
        f"little better than it is; --panel {sizes[least]} evaluates and saves such a model."
    )
    return replace(curve, summary=summary)


def thinned_rules(
    rule: Rule, folds: Folds, design: Design, rng: np.random.Generator
) -> list[Thinned]:
    """Return `rule` on each share of the training sets that gives a new size."""
    turns = rng.random((len(folds.labels), design.units.max() + 1))
    by_size = {}
    for share in TRAINING_SHARES:
        thinned = Thinned(rule, share, design.units, turns)
        by_size[training_size(thinned.thin(folds))] = thinned
    by_size.pop(training_size(folds), None)
    return list(by_size.values())


def training_size(folds: Folds) -> int:
    """Return the mean number of training samples."""
    return round(float(folds.train.sum(axis=1).mean()))


def learning_curve(
    points: dict[int, Bools], design: Design, title: str, real: bool
) -> Curve | None:
    """Summarise mistakes by training size, and say whether more samples would help."""
    if len(points) < 2:
        return None
    sizes = np.array(sorted(points))
    mistakes = [points[size] for size in sizes]
    curve = _curve(sizes, mistakes, design, title)
    half = int(np.abs(sizes[:-1] - sizes[-1] / 2).argmin())
    gains = mistakes[half].mean(axis=0) - mistakes[-1].mean(axis=0)
    noise = max(np.sqrt(balanced_mean_variance(gains, design.labels, design.units)), 0.01)
    change = (
        f"{percent(curve.errors[half])} with {sizes[half]:,} training samples and "
        f"{percent(curve.errors[-1])} with {sizes[-1]:,}"
    )
    error = f"With {title}, the error is"
    if not real:
        summary = "Without a demonstrated difference, the curve cannot say if more samples help."
    elif curve.errors[-2] > curve.errors[-1] and curve.errors[half] - curve.errors[-1] > 2 * noise:
        summary = f"{error} still falling: {change}. More samples would probably help."
    elif curve.errors[-1] < 0.02:
        summary = f"{error} {change}. More samples would mainly narrow its interval."
    else:
        summary = (
            f"{error} {change}, which is no clear gain. More samples would narrow the "
            "interval, but may not lower the error much."
        )
    return replace(curve, summary=summary)


def _chance(design: Design) -> float:
    return float(1 - 1 / (design.labels.max() + 1))


def _curve(sizes: Ints, mistakes: list[Bools], design: Design, rule: str) -> Curve:
    errors = np.array([wrong.mean(axis=0) for wrong in mistakes]) @ balanced_weights(design.labels)
    low, high = np.transpose([error_interval(w, design.labels, design.units) for w in mistakes])
    return Curve(sizes, errors, low, high, rule, "")
