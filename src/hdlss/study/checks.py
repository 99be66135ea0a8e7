"""Things in the data that make a good result mean less than it seems."""

import numpy as np
from scipy.stats import kruskal

from hdlss.errors import counted, listed
from hdlss.io.dataset import Dataset
from hdlss.numerics.arrays import Floats, Ints
from hdlss.predictor.preparation import prepared_rows
from hdlss.study.design import Design
from hdlss.study.parts import Check, Cohort, Features, Performance

#: A side quantity gives the label away if its ranks are this much explained by the classes.
TELLING_SHARE, TELLING_LEVEL = 0.35, 0.002
#: Standard deviations between class means: suspicious for a lone feature, and not a measurement.
SUSPICIOUS_EFFECT, RECODED_EFFECT = 6.0, 15.0
MOST_LONE_FEATURES = 3
MOST_FEW_SUBJECTS = 4
#: A mistake is confident if the true class gets this share of an even probability.
CONFIDENT_MISS = 0.2
OUTLIER_SCORE, OUTLIER_RATIO = 5.0, 1.4


def check_side_quantities(data: Dataset, design: Design, scaled: bool) -> list[Check]:
    """Check whether depth, missingness or length follows the class.

    `scaled` is whether the values are counts or intensities, whose totals are technical.
    """
    quantities = []
    if data.kind == "table":
        totals, missing = np.zeros((2, len(design.labels)))
        for rows, block in prepared_rows((), data.X):
            totals[rows], missing[rows] = block.sum(axis=1, dtype=np.float64), 0
            if np.isnan(totals[rows]).any():
                totals[rows], missing[rows] = np.nansum(block, axis=1), np.isnan(block).sum(axis=1)
        advice = "Check that the classes were collected, stored and measured alike."
        quantities.append(("missingness", "The number of missing values", missing, advice))
        if scaled and np.ptp(totals) > 0.01 * np.abs(totals).max():
            quantities.append(("library-size", "The library size (total signal)", totals, advice))
    elif data.kind != "distances":
        advice = "Unless length is the point, compare objects of like length."
        quantities.append(("length", "The length", np.array([len(x) for x in data.X]), advice))

    checks = []
    for code, name, values, advice in quantities:
        if medians := _telling_medians(values, design):
            low, high = (
                f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in medians
            )
            checks.append(
                Check(
                    code,
                    "warning",
                    f"{name} gives the class away",
                    f"{name} differs so much between the classes (medians from {low} to {high}) "
                    "that a model could use it alone. That is often a technical difference.",
                    advice,
                )
            )
    return checks


def check_giveaways(features: Features, labels: Ints) -> list[Check]:
    """Look for a lone feature that is too good to be a measurement."""
    top = features.order[: features.top_values.shape[1]]
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    means = members.T @ features.top_values / sizes[:, None]
    deviation = (features.top_values - means[labels]).std(axis=0, ddof=len(sizes))
    # The gap between the two closest classes: a marker of one class among many is no giveaway.
    gap = np.diff(np.sort(means, axis=0), axis=0).min(axis=0)
    effect = gap / np.maximum(deviation, 1e-9 * gap + np.finfo(float).tiny)
    runner_up = np.sort(effect)[::-1][MOST_LONE_FEATURES:].max(initial=0)
    lone = (features.fdr[top] <= 1e-3) & (effect >= max(SUSPICIOUS_EFFECT, 3 * runner_up))
    if len(labels) < 10 or not lone.any():
        return []
    recoded = effect[lone].max() >= RECODED_EFFECT
    names = listed(features.ids[column] for column in top[lone])
    return [
        Check(
            "giveaway-feature",
            "serious" if recoded else "warning",
            "A feature gives the class away",
            f"The classes are separated perfectly by {names}, far better than by any other "
            "feature. That is usually the label under another name, or something recorded after "
            "the class was known.",
            "Unless it is a true measurement, leave it out with --exclude and run again.",
        )
    ]


def check_preselection(features: Features) -> list[Check]:
    """Say so if the features look picked with the labels."""
    if not features.preselected:
        return []
    return [
        Check(
            "preselected-features",
            "serious",
            "The features seem to have been picked using these labels",
            "Hardly any feature has a large p-value, though half of those that do not differ "
            "would. The best of many random features separate any classes, and cross-validation "
            "cannot undo a choice that was made on all samples.",
            "Analyse the table as it was before features were picked; --panel picks them inside "
            "each fold. If they were fixed without these samples, say so with --prespecified.",
        )
    ]


def check_few_subjects(design: Design) -> list[Check]:
    """Warn when many samples come from a handful of subjects."""
    count = int(design.units.max()) + 1
    if design.groups is None or count > MOST_FEW_SUBJECTS:
        return []
    return [
        Check(
            "few-subjects",
            "warning",
            f"The samples come from only {count} subjects",
            "Repeated samples show what holds in these subjects, but say little about others. The "
            "interval is therefore wide, and the p-value speaks for these subjects alone.",
            "Add subjects before adding samples of the same ones.",
        )
    ]


def check_outliers(distances: Floats, cohort: Cohort) -> list[Check]:
    """Look for samples far from all others, by the standard of their own class."""
    apart = np.where(cohort.units[:, None] == cohort.units, np.inf, distances)
    others = np.isfinite(apart).sum(axis=1).min()
    rank = min(others, max(2, np.bincount(cohort.labels).min() // 2)) - 1
    remoteness = np.log(np.maximum(np.sort(apart, axis=1)[:, rank], 1e-3 * distances.max()))
    excess = remoteness.copy()
    for rows in (cohort.labels == label for label in range(len(cohort.classes))):
        excess[rows] -= np.median(remoteness[rows])
    spread = 1.4826 * np.median(np.abs(excess))
    far = np.flatnonzero(excess > max(OUTLIER_SCORE * spread, np.log(OUTLIER_RATIO)))
    if not 0 < len(far) <= max(1, len(excess) / 5):
        return []
    names = [cohort.samples[row] for row in far[np.argsort(-excess[far], kind="stable")]]
    return [
        Check(
            "outliers",
            "note",
            "Some samples lie far from all others",
            f"{counted(len(far), 'sample')} {'lies' if len(far) == 1 else 'lie'} up to "
            f"{np.exp(excess.max()):.1f} times as far from other samples as is usual in the class: "
            f"{listed(names)}. Nothing was removed.",
            "Look for a failed measurement. Use --exclude only for a reason that has nothing to do "
            "with the result.",
            tuple(names),
        )
    ]


def check_misclassified(performance: Performance, cohort: Cohort) -> list[Check]:
    """Name the samples that every repeat got wrong."""
    own = performance.probabilities[np.arange(len(cohort.labels)), cohort.labels]
    sure = own < CONFIDENT_MISS / len(cohort.classes)
    # With few repeats, being wrong in all of them is little more than being wrong.
    always = (performance.miss_rate == 1) & (sure | (len(performance.repeat_errors) >= 3))
    if not always.any():
        return []
    names = [cohort.samples[row] for row in np.argsort(own, kind="stable") if always[row]]
    advice = "That is to be expected where classes overlap."
    if doubted := names[: (always & sure).sum()]:
        advice = f"The model is confident about {listed(doubted)}: check the records for a mix-up."
    return [
        Check(
            "always-misclassified",
            "note",
            "Some samples were consistently misclassified",
            f"{counted(len(names), 'sample')} of {len(own):,}, clearest first: {listed(names)}.",
            f"{advice} Removing hard samples would make the error look better than it is.",
            tuple(names),
        )
    ]


def _telling_medians(values: Floats, design: Design) -> tuple[float, float] | None:
    """Return the lowest and highest class median, if the values tell the classes apart."""
    items = design.items
    means = np.bincount(items, values) / np.bincount(items)
    labels = design.labels[np.unique(items, return_index=True)[1]]
    if np.ptp(means) == 0:
        return None
    classes = [means[labels == label] for label in np.unique(labels)]
    statistic, p_value = kruskal(*classes)
    # The most that the statistic can be, when the classes do not overlap at all.
    most = (len(means) - 1) * (1 - (np.bincount(labels) ** 3).sum() / len(means) ** 3)
    if p_value > TELLING_LEVEL or statistic < TELLING_SHARE * most:
        return None
    medians = [float(np.median(one)) for one in classes]
    return min(medians), max(medians)
