"""The final design: also the rows that belong together although the user did not say so."""

from dataclasses import replace

import numpy as np

from hdlss.data.dataset import Dataset, Texts
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.evaluation.dependence import COPY_RATIO, replicate_design, tight_clusters
from hdlss.evaluation.likeness import Likeness, flattening
from hdlss.numerics.arrays import Ints
from hdlss.numerics.codes import crossed, joined
from hdlss.study.recorded_subjects import MOST_PAIRED, find_subjects, leaves_two_units, suspects
from hdlss.study.sample_cloud import SampleCloud
from hdlss.study.sample_selection import SampleSelection
from hdlss.study.settings import Settings
from hdlss.study.stated_design import safe_specimens

#: A cluster of more samples than this may be a subtype, so it is joined only on strong evidence.
MOST_ORDINARY_REPLICATES = 4
#: Samples this close, as a share of their distance from the rest, differ only by rounding.
IDENTICAL_RATIO = 1e-4


def final_design(
    selection: SampleSelection, cloud: SampleCloud, settings: Settings
) -> tuple[Design, list[Finding]]:
    """Join the rows that are evidently not independent, and say which they are."""
    design = selection.design
    units, specimens, findings = design.units, design.specimens, list[Finding]()
    if not settings.independent:
        units, specimens, findings = _relatives(design, cloud, selection.data, settings)
    design = replace(design, units=units, specimens=specimens)
    if settings.replicates is None:
        design = replace(design, specimens=safe_specimens(design))
    return design, findings


def _relatives(
    given: Design, cloud: SampleCloud, data: Dataset, settings: Settings
) -> tuple[Ints, Ints, list[Finding]]:
    """Return the units and the specimens."""
    labels, units = given.labels, given.units
    checks: list[Finding] = []
    # A cohort on a smaller scale is as tight as copies are, but it is large.
    most = max(MOST_PAIRED, len(labels) ** 0.5)
    clusters = [
        (rows, ratio)
        for rows, ratio in tight_clusters(cloud.distances)
        if len(rows) <= most
        or ratio <= IDENTICAL_RATIO
        or not ("group" in given.stated or np.ptp(labels[rows]))
    ]
    if "group" in given.stated:
        clusters = [(rows, ratio) for rows, ratio in clusters if ratio <= COPY_RATIO]
    else:
        if candidates := suspects(data, given, settings):
            views = [-cloud.distances, cloud.gram @ flattening(cloud.gram)]
            likeness = Likeness.of_ranks(views, labels)
            units, checks = find_subjects(
                candidates, likeness, data.samples, labels, units, given.batches
            )
        if data.kind == "table" and data.X.shape[1] >= len(labels):
            clusters += replicate_design(cloud.values, cloud.axes)
    clusters.sort(key=lambda cluster: -len(cluster[0]))
    copies, units, found = _find_copies(labels, units, clusters, np.array(data.samples))
    specimens = joined(given.specimens, crossed(copies, labels))
    return units, specimens, checks + found


def _find_copies(
    labels: Ints, units: Ints, clusters: list[tuple[Ints, float]], samples: Texts
) -> tuple[Ints, Ints, list[Finding]]:
    """Return codes for the near copies, the units joined by them, and what to tell the user."""
    class_sizes = np.bincount(labels)
    copies = np.arange(len(labels))
    taken = np.zeros(len(labels), dtype=bool)
    news, whole = [], []
    for rows, ratio in clusters:
        if taken[rows].any():
            continue
        share = (np.bincount(labels[rows], minlength=len(class_sizes)) / class_sizes).max()
        if share == 1 and ratio <= COPY_RATIO / 2:
            whole.append(rows)
        if ratio <= COPY_RATIO:
            limit = 0.7
        else:
            limit = 0.5 if len(rows) <= MOST_ORDINARY_REPLICATES else 0.35
        wider = np.where(np.isin(units, units[rows]), units[rows[0]], units)
        batch_like = len(rows) > MOST_ORDINARY_REPLICATES and np.ptp(labels[rows]) > 0
        links_subjects = np.ptp(units[rows]) > 0 and (wider == units[rows[0]]).sum() > len(rows)
        if share > limit or (ratio > COPY_RATIO and (batch_like or links_subjects)):
            continue
        if leaves_two_units(labels, wider):
            if np.ptp(units[rows]) > 0:
                news.append(rows)
            units, copies[rows], taken[rows] = wider, rows[0], True
    return copies, crossed(units), _copy_checks(news, whole, labels, samples)


def _copy_checks(
    news: list[Ints], whole: list[Ints], labels: Ints, samples: Texts
) -> list[Finding]:
    news = sorted(news, key=min)
    kinds = {
        "near-duplicates": news,
        "duplicates-disagree": [rows for rows in news if np.ptp(labels[rows]) > 0],
        "class-of-copies": whole,
    }
    return [
        Finding(
            code,
            "warning",
            samples[np.concatenate(sets)],
            sets=[samples[rows].tolist() for rows in sets],
        )
        for code, sets in kinds.items()
        if sets
    ]
