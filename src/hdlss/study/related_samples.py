"""The final design: also the rows that belong together although the user did not say so."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdlss.data.dataset import Dataset, Texts
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.engine.folds import units_per_class
from hdlss.evaluation.dependence import likeness_p_value, replicate_design, tight_clusters
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.codes import codes, crossed, joined
from hdlss.study.sample_cloud import SampleCloud
from hdlss.study.sample_selection import SampleSelection
from hdlss.study.settings import Settings
from hdlss.study.stated_design import names_subjects, safe_specimens

#: A cluster of more samples than this may be a subtype, so it is joined only on strong evidence.
MOST_ORDINARY_REPLICATES = 4
#: Copies lie within this share of their distance from all other samples.
COPY_RATIO = 0.2
#: The evidence of likeness needed, with and without a name that says "subject".
NAMED_LEVEL, UNNAMED_LEVEL = 0.01, 1e-4
FEWEST_SUBJECTS = 5

#: Ways to cut a repeat's suffix off a sample id.
_ID_PATTERNS = [r"^(.+)[-_. ][^-_. ]+$", r"^(.*\d)[A-Za-z]{1,2}$", r"^([^-_. ]+)[-_. ]"]


def final_design(
    selection: SampleSelection, cloud: SampleCloud, settings: Settings
) -> tuple[Design, list[Finding]]:
    """Join the rows that are evidently not independent, and say which they are."""
    design = selection.design
    units, specimens, findings = design.units, design.specimens, list[Finding]()
    if not settings.independent:
        units, specimens, findings = _relatives(design, cloud, selection.data)
    design = replace(design, units=units, specimens=specimens)
    if settings.replicates is None:
        design = replace(design, specimens=safe_specimens(design))
    return design, findings


def _relatives(
    given: Design, cloud: SampleCloud, data: Dataset
) -> tuple[Ints, Ints, list[Finding]]:
    """Return the units and the specimens."""
    labels, units = given.labels, given.units
    checks: list[Finding] = []
    if "group" not in given.stated or given.groups is None:
        sheet = {name: values for name, values in data.sheet.items() if name != data.target}
        if (batches := given.batches) is not None:
            sheet = {name: v for name, v in sheet.items() if not np.array_equal(codes(v), batches)}
        subjects, checks = _find_subjects(labels, cloud.distances, data.samples, sheet)
        wider = joined(units, subjects)
        if given.groups is not None and wider.max() == units.max():
            checks = []  # the replicates that were given say as much
        elif _leaves_two_units(labels, wider):
            units = wider
    clusters = tight_clusters(cloud.distances)
    if data.kind == "table" and data.X.shape[1] >= len(labels):
        clusters += replicate_design(cloud.values, cloud.axes)
    clusters.sort(key=lambda cluster: -len(cluster[0]))
    copies, units, found = _find_copies(labels, units, clusters, np.array(data.samples))
    specimens = joined(given.specimens, crossed(copies, labels))
    return units, specimens, checks + found


def _leaves_two_units(labels: Ints, units: Ints) -> bool:
    return bool(units_per_class(labels, units, labels.max() + 1).min() >= 2)


class _Suspect(NamedTuple):
    """A way of grouping the samples that may be by subject."""

    units: Ints
    #: Whether it is named like a subject id.
    named: bool
    #: The annotation, or else the pattern in the ids, that it comes from.
    column: str | None
    pattern: str | None


def _suspects(samples: list[str], sheet: dict[str, Texts]) -> Iterator[_Suspect]:
    for name, values in sheet.items():
        yield _Suspect(codes(values), names_subjects(name), name, None)
    for pattern in _ID_PATTERNS:
        stems = [match[1] if (match := re.search(pattern, name)) else name for name in samples]
        yield _Suspect(codes(np.array(stems)), False, None, pattern)


def _find_subjects(
    labels: Ints, distances: Floats, samples: list[str], sheet: dict[str, Texts]
) -> tuple[Ints, list[Finding]]:
    """Look for subjects in the annotations and the sample ids; return the units to use."""
    n = len(labels)
    alone = np.arange(n)
    found = []
    for suspect in _suspects(samples, sheet):
        sizes = np.bincount(suspect.units)
        if sizes.max() == 1 or len(sizes) == 1:
            continue
        # Few large groups are a condition or a batch, and a few chance ties are nothing.
        small = len(sizes) >= max(FEWEST_SUBJECTS, n**0.5) and sizes.max() <= n / 4
        if suspect.named or (small and sizes[sizes > 1].sum() >= n / 4):
            p_value = likeness_p_value(distances, labels, suspect.units)
            alike = p_value <= (NAMED_LEVEL if suspect.named else UNNAMED_LEVEL)
            usable = _leaves_two_units(labels, suspect.units)
            # One sample per class cannot flatter a model, and the numbers may restart in each.
            repeats_a_class = crossed(suspect.units, labels).max() + 1 < n
            used = usable and (alike or (repeats_a_class and len(sizes) >= FEWEST_SUBJECTS))
            if suspect.named or (alike and usable):
                # Of subjects by name the coarsest covers the rest; of mere likeness, the finest.
                rank = -len(sizes) if suspect.named else len(sizes)
                found.append(((used, suspect.named, rank), suspect, alike, usable))
    if not found:
        return alone, []
    (used, _, rank), suspect, alike, usable = max(found, key=lambda one: one[0])
    check = Finding(
        "subject-column",
        "warning" if usable else "serious",
        column=suspect.column,
        pattern=suspect.pattern,
        n_values=abs(rank),
        n=n,
        alike=alike,
        used=used if usable else None,
    )
    return suspect.units if used else alone, [check]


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
        if _leaves_two_units(labels, wider):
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
