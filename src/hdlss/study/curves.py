"""Held-out error against the number of features, and against the number of samples."""

from dataclasses import dataclass, replace

import numpy as np

from hdlss import wording
from hdlss.data.finding import Finding
from hdlss.engine.folds import Folds
from hdlss.evaluation.held_out import HeldOut
from hdlss.numerics.arrays import Floats, Ints
from hdlss.procedure.procedure import held_out_together
from hdlss.study.comparison import LEARNING_REPEATS, Comparison, Scored
from hdlss.study.concluded import Concluded
from hdlss.study.setup import Setup
from hdlss.study.significance import Significance

TRAINING_SHARES = (0.25, 0.5, 0.75)
#: Rules quick enough for the learning curve, besides the panels.
QUICK_RULES = ("nearest-neighbor", "dissimilarity-nn", "dbda", "gqda", "canonical-lda", "madd")
NEARLY_PERFECT = 0.02


@dataclass(frozen=True, eq=False)
class Curve(Concluded):
    """Held-out balanced error against a size: features kept, or training samples."""

    sizes: Ints
    errors: Floats
    #: A 95% interval for each point.
    low: Floats
    high: Floats
    #: The rule that was used, for a caption.
    rule: str


def panel_curve(setup: Setup, comparison: Comparison, test: Significance) -> Curve | None:
    """Summarise the panels, and name the smallest that does as well as any."""
    points = {one.procedure.panel or 0: scores for one, scores in comparison.panels}
    if len(points) < 2:
        return None
    title = comparison.panels[0][0].title.facts["title"]
    errors = {size: scores.balanced_error() for size, scores in points.items()}
    best = points[min(errors, key=lambda size: round(errors[size], 9))]
    good_enough = best.balanced_error() + best.standard_error() + 1e-12
    least = next(size for size, error in errors.items() if error <= good_enough)
    if not test.significant:
        conclusion = Finding("panels-of-noise")
    elif best.interval()[1] >= setup.design.chance:
        conclusion = Finding("panels-at-chance")
    elif least == max(points):
        conclusion = Finding("no-smaller-panel", size=least)
    else:
        conclusion = Finding("small-panel", size=least, error=errors[least])
    return _curve(points, Finding("panel-curve-rule", title=title), conclusion)


def learning_curve(setup: Setup, comparison: Comparison, test: Significance) -> Curve | None:
    """Follow the best of the quick rules down to smaller training sets."""
    if not (quick := _quick_candidates(setup, comparison)):
        return None
    best, whole = min(quick, key=lambda one: round(one[1].balanced_error(), 9))
    whole = whole[whole.folds.run < LEARNING_REPEATS]
    if not (thinned := _thinned_folds(whole.folds, setup.design.units, setup.rng(3))):
        return None
    results = held_out_together(
        [best.procedure.bare()] * len(thinned),
        setup.workspace,
        setup.design,
        whole.folds,
        "Learning curve",
        required=0,
        thinned=thinned,
        reused=len(whole.folds),
    )
    points = {_training_size(one.folds): one for one in (*results, whole) if one is not None}
    if len(points) < 2:
        return None
    conclusion = _trend(points, best.title) if test.significant else Finding("learning-from-noise")
    return _curve(points, best.title, conclusion)


def _quick_candidates(setup: Setup, comparison: Comparison) -> Scored:
    if setup.method.procedure.size is not None:
        return [(setup.method, comparison.method)]
    rules = [(setup.method, comparison.method), *comparison.rivals]
    return [one for one in rules if one[0].name in QUICK_RULES] + comparison.panels


def _thinned_folds(folds: Folds, units: Ints, rng: np.random.Generator) -> list[Folds]:
    """Keep each share of every class's training units, and at least two, if that is a new size."""
    turns = rng.random((len(folds.labels), units.max() + 1))
    by_size = {}
    for share in TRAINING_SHARES:
        train = np.zeros_like(folds.train)
        for b, labels in enumerate(folds.training_labels):
            for label in range(folds.n_classes):
                own = np.unique(units[labels == label])
                kept = own[np.argsort(turns[folds.run[b], own])[: max(2, round(share * len(own)))]]
                train[b] |= np.isin(units, kept)
        thinned = replace(folds, train=train & folds.train)
        by_size[_training_size(thinned)] = thinned
    by_size.pop(_training_size(folds), None)
    return list(by_size.values())


def _training_size(folds: Folds) -> int:
    return round(float(folds.train.sum(axis=1).mean()))


def _trend(points: dict[int, HeldOut], rule: Finding) -> Finding:
    """Tell whether more samples would help, from the gain since half as many."""
    *smaller, whole = sorted(points)
    half = min(smaller, key=lambda size: abs(size - whole / 2))
    error = {size: round(scores.balanced_error(), 9) for size, scores in points.items()}
    noise = max(points[half].standard_error(less=points[whole]), 0.01)
    trend = "low" if error[whole] < NEARLY_PERFECT else "flat"
    if error[smaller[-1]] > error[whole] and error[half] - error[whole] > 2 * noise:
        trend = "falling"
    at_half, at_whole = (half, error[half]), (whole, error[whole])
    return Finding("learning", rule=rule, trend=trend, half=at_half, whole=at_whole)


def _curve(points: dict[int, HeldOut], rule: Finding, conclusion: Finding) -> Curve:
    sizes = sorted(points)
    errors = np.array([points[size].balanced_error() for size in sizes])
    low, high = np.transpose([points[size].interval() for size in sizes])
    return Curve(np.array(sizes), errors, low, high, wording.sentence(rule), conclusion=conclusion)
