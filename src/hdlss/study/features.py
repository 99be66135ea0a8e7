"""Which features tell the classes apart, and how far that can be trusted."""

import numpy as np
from scipy.stats import false_discovery_control

from hdlss.engine.folds import Folds, units_per_class
from hdlss.errors import counted
from hdlss.evaluation.feature_tests import feature_tests, selection_frequency
from hdlss.evaluation.preselection import first_factor_share, looks_preselected
from hdlss.evaluation.tested_values import TestedValues
from hdlss.io.dataset import Dataset
from hdlss.numerics.arrays import Table
from hdlss.numerics.moments import class_moments
from hdlss.preprocessing.columns import spaced
from hdlss.study.design import Design
from hdlss.study.parts import Cohort, Features, Profiles, Significance
from hdlss.study.significance import FEW, LEVEL, MANY
from hdlss.study.words import percent

RELIABLE_FDR = 0.05
RELIABLE_FREQUENCY = 0.8
#: One study of noise in twenty has a feature at `RELIABLE_FDR`, so the best must clear this.
CONVINCING_FDR = 0.01
FEWEST_SELECTED = 10
MOST_PICTURED = 40
#: A feature is tested if this many independent samples show it, or as many as the smallest class.
FEWEST_DETECTIONS = 6
MOSTLY_PRESENT = 0.99
_PRESELECTED = (
    "No feature is reliable: they seem to have been picked with these labels, which makes their "
    "p-values and false discovery rates too small."
)


def describe_features(
    data: Dataset,
    table: TestedValues,
    design: Design,
    positive: int | None,
    folds: Folds,
    significance: Significance,
    prespecified: bool,
    n_jobs: int | None,
) -> Features:
    """Test and rank the features of the prepared `table`; `significance` is the fixed test."""
    blocks = [] if design.batches is None else [design.batches]
    # Removing subjects' effects discards the unpaired samples, so it pays only if they are few.
    if design.paired.mean() >= 0.5:
        blocks.append(design.units)
    detected, in_items = table.detections.counts(design.labels, design.items)
    smallest_class = units_per_class(design.labels, design.items, folds.n_classes).min()
    testable = in_items >= min(FEWEST_DETECTIONS, smallest_class)
    tests = feature_tests(table, design.labels, design.items, blocks, folds.train, testable, n_jobs)

    varies = tests.deviation > 0
    tested = np.flatnonzero(varies & testable)
    fdr = np.ones(len(varies))
    fdr[tested] = false_discovery_control(tests.p_value[tested])
    preselected = not prespecified and looks_preselected(
        tests.p_value[tested],
        lambda: first_factor_share(table[:, tested[spaced(len(tested), 500)]], design.labels),
    )
    n_found = int((fdr <= RELIABLE_FDR).sum())
    n_selected = min(max(n_found, FEWEST_SELECTED), len(fdr))
    frequency, stability = selection_frequency(tests.strengths, n_selected)
    # The F test assumes normal values; the permutation test does not.
    confirmed = min(significance.parts[FEW], significance.parts[MANY]) <= LEVEL
    reliable = (fdr <= RELIABLE_FDR) & (frequency >= RELIABLE_FREQUENCY - 1e-9)
    reliable &= confirmed and fdr.min() <= CONVINCING_FDR and not preselected

    if positive is None:
        difference = np.ptp(tests.means, axis=0)
    else:
        difference = tests.means[positive] - tests.means[1 - positive]
    order = np.argsort(-tests.statistic, kind="stable")
    summary = _summary(int(reliable.sum()), n_found, len(fdr), significance)
    if rare := int(np.count_nonzero(~testable)):
        summary += (
            f" {counted(rare, 'feature')} {'was' if rare == 1 else 'were'} detected in too few "
            "samples to be tested."
        )
    return Features(
        ids=tuple(data.features),
        names=None if data.feature_labels is None else tuple(data.feature_labels),
        order=order,
        difference=difference,
        effect=difference / np.where(varies, tests.deviation, 1),
        highest=tests.means.argmax(axis=0),
        p_value=tests.p_value,
        fdr=fdr,
        frequency=frequency,
        n_selected=n_selected,
        stability=stability,
        reliable=reliable,
        detected=detected if detected.sum() < MOSTLY_PRESENT * np.prod(table.shape) else None,
        preselected=preselected,
        importance=None,
        summary=_PRESELECTED if preselected else summary,
        top_values=table[:, order[:MOST_PICTURED]].astype(float),
    )


def class_profiles(table: Table, names: list[str], cohort: Cohort) -> Profiles:
    """Return the class means along the axis that the feature names give, if they are numbers."""
    try:
        axis = np.array(names, dtype=float)
    except ValueError:
        axis = np.zeros(0)
    if len(axis) != table.shape[1] or not np.isfinite(axis).all():
        axis = np.arange(table.shape[1], dtype=float)
    moments = class_moments(table, cohort.labels, len(cohort.classes))
    deviations = np.sqrt(np.maximum(moments.squares[0], 0) / (moments.counts[0, :, None] - 1))
    return Profiles(axis, moments.origin + moments.means[0], deviations)


def _summary(n_reliable: int, n_found: int, d: int, significance: Significance) -> str:
    rate = f"a false discovery rate of {percent(RELIABLE_FDR)}"
    if n_reliable:
        return (
            f"{n_reliable:,} of {counted(d, 'feature')} {'is' if n_reliable == 1 else 'are'} "
            f"reliable: within {rate}, and among the best in at least "
            f"{percent(RELIABLE_FREQUENCY)} of the folds."
        )
    if not n_found:
        return (
            f"No feature is reliable: none is within {rate}. Some feature must come first in a "
            "ranking, even in noise."
        )
    reason = "the evidence is too slight or too unsteady to rule out chance"
    if significance.smallest_p > LEVEL:
        reason = "that rests on assuming normal values, which so few samples cannot confirm"
    return (
        f"No feature is reliable. {counted(n_found, 'feature')} {'is' if n_found == 1 else 'are'} "
        f"within {rate}, but {reason}. Treat the list as candidates."
    )
