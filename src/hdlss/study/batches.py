"""Whether the batch could stand in for the class."""

import re

import numpy as np
from scipy.stats import chi2_contingency

from hdlss.data.dataset import Texts
from hdlss.data.finding import Finding, Severity
from hdlss.engine.design import Design
from hdlss.engine.folds import Folds
from hdlss.evaluation.interval import wilson
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.codes import crossed
from hdlss.numerics.probability import balanced_weights
from hdlss.study.performance import Performance

CONFOUNDED, IMBALANCED = "batch-confounded", "batch-imbalanced"
#: A batch matters once it alone takes this much off the error of guessing.
NOTABLE_GAIN = 0.08

_BATCH_NAME = re.compile(
    r"(^|[\W_])(batch|plate|lane|flow ?cell|chip|slide|centre|center|hospital|instrument"
    r"|(run|scan|extraction|acquisition)[\W_]?(date|day))",
    re.IGNORECASE,
)


def batch_error(batches: Ints, labels: Ints, folds: Folds) -> float:
    """Return the held-out balanced error of guessing each batch's most typical class."""
    misses = np.zeros(len(labels))
    for train, test in folds:
        shares = np.zeros((batches.max() + 1, folds.n_classes))
        np.add.at(shares, (batches[train], labels[train]), balanced_weights(labels[train]))
        best = shares >= shares.max(axis=1, keepdims=True) - 1e-12
        misses[test] += 1 - (best / best.sum(axis=1, keepdims=True))[batches[test], labels[test]]
    return float(misses @ balanced_weights(labels) / len(folds.labels))


def check_batches(
    design: Design, alone: float, performance: Performance, significant: bool
) -> list[Finding]:
    """Check the batches that the user gave; `alone` is their `batch_error`."""
    assert design.batches is not None
    batches, labels = design.batches, design.labels
    within = _error_within_batches(performance.miss_rate, design)
    if within is None:
        return [Finding(CONFOUNDED, "serious", alone=alone)]
    if not _tied(batches, labels, design.units, performance.chance - alone):
        return []
    error, high = within
    holds = significant and high < performance.chance
    return [
        Finding(
            IMBALANCED, "warning" if holds else "serious", alone=alone, within=error, holds=holds
        )
    ]


def check_unnamed_batches(
    sheet: dict[str, Texts], design: Design, folds: Folds, chance: float
) -> list[Finding]:
    """Look for an annotation that is named like a batch and follows the classes."""
    checks = []
    for name, values in sheet.items():
        batches = np.unique(values, return_inverse=True)[1]
        if _BATCH_NAME.search(name) and 0 < batches.max() < len(batches) / 2:
            alone = batch_error(batches, design.labels, folds)
            if _tied(batches, design.labels, design.units, chance - alone):
                severity: Severity = "serious" if alone < 0.02 else "warning"
                checks.append(Finding("batch-column", severity, column=name, alone=alone))
    return checks


def _tied(batches: Ints, labels: Ints, units: Ints, gain: float) -> bool:
    """Whether the batches tell of the class, notably and by more than an even draw would."""
    rows = np.unique(crossed(units, batches, labels), return_index=True)[1]
    counts = np.zeros((batches.max() + 1, labels.max() + 1))
    np.add.at(counts, (batches[rows], labels[rows]), 1)
    return gain >= NOTABLE_GAIN and chi2_contingency(counts, correction=False).pvalue <= 0.1


def _error_within_batches(misses: Floats, design: Design) -> tuple[float, float] | None:
    """Return the error with classes balanced in each batch, and its upper 95% limit.

    A model that knows only the batch then does no better than guessing. The result is None if no
    batch holds two classes.
    """
    assert design.batches is not None
    weights, chances = np.zeros((2, len(misses)))
    for rows in (design.batches == batch for batch in np.unique(design.batches)):
        if (n_classes := len(np.unique(design.labels[rows]))) > 1:
            balanced = balanced_weights(design.labels[rows])
            weights[rows] = balanced / (balanced**2).sum()
            chances[rows] = 1 - 1 / n_classes
    if not weights.any():
        return None
    weights /= weights.sum()
    error = float(misses @ weights)
    size = 1 / (np.bincount(crossed(design.units, design.labels), weights) ** 2).sum()
    # Where batches lack some classes, guessing within them does better than overall chance.
    slack = 1 - 1 / (design.labels.max() + 1) - float(chances @ weights)
    return error, wilson(error, size)[1] + slack
