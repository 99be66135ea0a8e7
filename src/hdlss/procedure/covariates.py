"""A small rule on recorded variables, and its blend with the rule on the features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri

from hdlss.data.names import folded
from hdlss.data.variables import Variable
from hdlss.engine.design import Design
from hdlss.engine.folds import Folds
from hdlss.evaluation.held_out import HeldOut
from hdlss.model.covariates import CategoryTerms, Covariates, NumberTerms
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights, log_softmax

_QUANTILES = np.array([0.03, 0.2, 0.5, 0.8, 0.97])
#: The ridge on the terms' covariance, and the pull of the blend's two weights, in samples' worth.
RIDGE, PULL = 10.0, 4.0
#: Two calibrated scores usually share some of their evidence.
USUAL_WEIGHT = 0.8


def fit_covariates(variables: Sequence[Variable], labels: Ints, n_classes: int) -> Covariates:
    """Fit linear discriminant analysis with a ridge to the rows not labelled -1."""
    rows = labels >= 0
    terms = tuple(_learn_terms(variable, rows) for variable in variables)
    empty = Covariates(terms, np.zeros(0), np.zeros(0))
    values, labels = np.nan_to_num(terms_of(empty, variables, rows)), labels[rows]
    shares = balanced_weights(labels)
    members = np.eye(n_classes)[labels] * shares[:, None]
    middle = shares @ values
    means = members.T @ (values - middle) * len(np.unique(labels))
    residuals = values - middle - means[labels]
    ridge = RIDGE * (shares @ shares) * np.eye(values.shape[1])
    weights = np.linalg.solve((residuals.T * shares) @ residuals + ridge, means.T).T
    offsets = -(weights * (means / 2 + middle)).sum(axis=1)
    return replace(empty, weights=weights, offsets=offsets)


def terms_of(rule: Covariates, variables: Sequence[Variable], rows: Ints | Bools) -> Floats:
    """Return what ``rule.apply`` gives for some rows, without reading their numbers again."""
    return np.hstack(
        [
            terms.of_numbers(variable.numbers[rows])
            if isinstance(terms, NumberTerms) and variable.numbers is not None
            else terms.apply(variable.texts[rows])
            for terms, variable in zip(rule.terms, variables, strict=True)
        ]
    )


def covariates_alone(variables: Sequence[Variable], design: Design, folds: Folds) -> HeldOut:
    """Cross-validate the rule that sees no feature."""
    scores = folds.blank_scores()
    for b, (_, test) in enumerate(folds):
        rule = fit_covariates(variables, folds.training_labels[b], folds.n_classes)
        scores[b, : len(test)] = rule.alone(terms_of(rule, variables, test))
    return HeldOut(folds, scores, design.units, design.batches)


def fit_blend(
    variables: Sequence[Variable], design: Design, train: Bools, features: HeldOut | None
) -> tuple[Covariates, HeldOut | None]:
    """Fit the covariates' rule to the training rows, and weigh it against the features' rule.

    `features` are calibrated held-out scores of the training rows, if the rows allow any. With one
    weight for each side, no number of features can drown a few covariates. The same rows'
    held-out scores after blending come back too.
    """
    rule = fit_covariates(variables, np.where(train, design.labels, -1), len(design.classes))
    trust = weight = USUAL_WEIGHT
    if features is not None:
        tested = features.predicted >= 0
        others = covariates_alone(variables, design, features.folds)
        both = np.stack([features.scores[tested], others.scores[tested]])
        trust, weight = _two_weights(both, features.folds.labels[tested], int(train.sum()))
        features = replace(
            features, raw_scores=trust * features.raw_scores + weight * others.raw_scores
        )
    rule = replace(rule, weights=weight * rule.weights, offsets=weight * rule.offsets, trust=trust)
    return rule, features


def _two_weights(scores: Floats, labels: Ints, n: int) -> tuple[float, float]:
    """Return the weights on 2 x m x K scores that minimise the balanced log loss."""
    shares, truth = n * balanced_weights(labels), np.eye(scores.shape[2])[labels]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs, gaps = log_softmax(np.tensordot(weights, scores, 1)), weights - USUAL_WEIGHT
        slope = ((np.exp(logs) - truth) * scores).sum(axis=2) @ shares
        return -shares @ (logs * truth).sum(axis=1) + PULL * gaps @ gaps, slope + 2 * PULL * gaps

    first, second = minimize(loss, [USUAL_WEIGHT] * 2, jac=True, bounds=[(0, None)] * 2).x
    return float(first), float(second)


def _learn_terms(variable: Variable, rows: Bools) -> NumberTerms | CategoryTerms:
    known = rows & variable.known
    if variable.numbers is None or not known.any():
        counts = Counter(map(folded, variable.texts[known].tolist()))
        # A level that one sample has would teach nothing, and would give that sample away.
        levels = sorted(level for level, count in counts.items() if count > 1) or ["(none)"]
        shares = np.array([counts[level] for level in levels]) / max(known.sum(), 1)
        return CategoryTerms(variable.name, tuple(levels), shares)
    numbers = variable.numbers[known]
    knots = np.unique(np.quantile(numbers, _QUANTILES))
    below = (numbers[:, None] < knots).mean(axis=0) + (numbers[:, None] == knots).mean(axis=0) / 2
    return NumberTerms(variable.name, variable.date_format, knots, ndtri(below))
