"""Cross-validated and exact errors of the linear rules. A trial returns runs x ... x classes."""

from typing import NamedTuple

import numpy as np

from hdlss.engine.fold_scores import held_out_scores
from hdlss.engine.folds import Folds, make_folds
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.moments import class_moments
from hdlss.rules.canonical import canonical_rule
from hdlss.rules.diagonal import diagonal_lda
from hdlss.rules.fair import FAIR
from hdlss.rules.fisher import FisherLDA
from hdlss.theory.gaussian import GaussianClasses

NAIVE_BAYES, CANONICAL = range(2)
RULES = ("naive Bayes", "canonical", "Fisher", "FAIR")
TRUE, LEAVE_ONE_OUT, STRATIFIED = range(3)
PAIR = (diagonal_lda, canonical_rule)


class Cell(NamedTuple):
    """Two classes, and the training samples of each."""

    classes: GaussianClasses
    sizes: tuple[int, int]


def true_error_trial(cell: Cell, runs: int, rng: np.random.Generator) -> Floats:
    """Return runs x 2 rules x classes exact errors of naive Bayes and the canonical rule."""
    return _true_errors(cell.classes, *cell.classes.sample(cell.sizes, runs, rng))


def pair_trial(cell: Cell, runs: int, rng: np.random.Generator) -> Floats:
    """Return runs x 2 rules x 3 measures x classes errors of those two rules.

    The stratified folds are as many as the smaller class has samples, so every training set keeps
    the class shares of the whole.
    """
    X, y = cell.classes.sample(cell.sizes, runs, rng)
    schemes = make_folds(y, "loo"), make_folds(y, min(cell.sizes))
    measures = [_true_errors(cell.classes, X, y), *(_cv_errors(X, y, folds) for folds in schemes)]
    return np.stack(measures, axis=2)


def rival_trial(cell: Cell, runs: int, rng: np.random.Generator) -> Floats:
    """Return runs x 2 rules x 2 measures x classes errors of Fisher's rule and FAIR.

    Both solve an eigenproblem or a system of their own in each fold, so runs go one at a time.
    """
    studies, y = cell.classes.sample(cell.sizes, runs, rng)
    folds, rules = make_folds(y, "loo"), [FisherLDA(), FAIR()]
    errors = np.empty((runs, len(rules), 2, 2))
    for run, X in enumerate(studies):
        predicted = [
            folds.pool(scores)[0].argmax(-1) for scores in held_out_scores(rules, X, folds)
        ]
        errors[run, :, LEAVE_ONE_OUT] = _by_class(np.array(predicted), y)
        errors[run, :, TRUE] = [cell.classes.linear_error(rule.fit(X, y)) for rule in rules]
    return errors


def _true_errors(classes: GaussianClasses, X: Floats, y: Ints) -> Floats:
    moments, errors = class_moments(X, y, 2), []
    for form in PAIR:
        rule = form(moments)
        weights = rule.weights[:, 1] - rule.weights[:, 0]
        offset = rule.offsets[:, 1] - rule.offsets[:, 0] - np.vecdot(weights, rule.centre)
        errors.append(classes.linear_error((weights, offset)))
    return np.stack(errors, axis=1)


def _cv_errors(X: Floats, y: Ints, folds: Folds) -> Floats:
    predicted = np.empty((len(X), len(PAIR), len(y)), dtype=np.intp)
    for labels, (_, test) in zip(folds.training_labels, folds, strict=True):
        moments = class_moments(X, labels, 2)
        for position, form in enumerate(PAIR):
            predicted[:, position, test] = form(moments).apply(X[:, test]).argmax(axis=-1)
    return _by_class(predicted, y)


def _by_class(predicted: Ints, y: Ints) -> Floats:
    return np.stack([(predicted[..., y == k] != k).mean(axis=-1) for k in (0, 1)], axis=-1)
