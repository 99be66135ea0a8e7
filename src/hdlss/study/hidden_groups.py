"""Rows that belong together although the user did not say so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdlss.engine.folds import units_per_class
from hdlss.errors import counted, listed
from hdlss.evaluation.dependence import (
    crossed,
    joined,
    likeness_p_value,
    replicate_design,
    tight_clusters,
)
from hdlss.io.dataset import Dataset, Texts
from hdlss.numerics.arrays import Floats, Ints
from hdlss.study.design import Design, codes
from hdlss.study.parts import Check
from hdlss.study.shape import Shape

#: A cluster of more samples than this may be a subtype, so it is joined only on strong evidence.
MOST_ORDINARY_REPLICATES = 4
#: Copies lie within this share of their distance from all other samples.
COPY_RATIO = 0.2
#: The evidence of likeness needed, with and without a name that says "subject".
NAMED_LEVEL, UNNAMED_LEVEL = 0.01, 1e-4
FEWEST_SUBJECTS = 5

_SUBJECT = re.compile(
    r"(subject|subj|patient|pat|pt|donor|participant|individual|person|volunteer|animal|mouse|rat"
    r"|host ?subject|specimen|case ?id|cell ?line|twin ?pair|pair|family|litter|cage)s?"
    r" ?(id|no|nr|num|number|code|name|barcode)?"
)
#: Ways to cut a repeat's suffix off a sample id.
_ID_PATTERNS = [r"^(.+)[-_. ][^-_. ]+$", r"^(.*\d)[A-Za-z]{1,2}$", r"^([^-_. ]+)[-_. ]"]


def observed_design(
    given: Design, subjects_given: bool, shape: Shape, data: Dataset
) -> tuple[Design, list[Check]]:
    """Join the rows that are evidently not independent, and say which they are."""
    labels, units = given.labels, given.units
    checks: list[Check] = []
    if not subjects_given:
        sheet = {name: values for name, values in data.sheet.items() if name != data.target}
        if (batches := given.batches) is not None:
            sheet = {name: v for name, v in sheet.items() if not np.array_equal(codes(v), batches)}
        subjects, checks = _find_subjects(labels, shape.distances, data.samples, sheet)
        wider = joined(units, subjects)
        if given.groups is not None and wider.max() == units.max():
            checks = []  # the replicates that were given say as much
        elif _leaves_two_units(labels, wider):
            units = wider
    clusters = tight_clusters(shape.distances)
    if data.kind == "table" and data.X.shape[1] >= len(labels):
        clusters += replicate_design(shape.values, shape.axes)
    clusters.sort(key=lambda cluster: -len(cluster[0]))
    copies, units, found = _find_copies(labels, units, clusters, np.array(data.samples))
    specimens = joined(given.specimens, crossed(copies, labels))
    return Design(labels, units, specimens, given.batches), checks + found


def names_subjects(column: str) -> bool:
    """Whether a column is named like a subject id."""
    return _SUBJECT.fullmatch(re.sub(r"[\W_]+", " ", column.casefold()).strip()) is not None


def _leaves_two_units(labels: Ints, units: Ints) -> bool:
    return bool(units_per_class(labels, units, labels.max() + 1).min() >= 2)


class _Suspect(NamedTuple):
    """A way of grouping the samples that may be by subject."""

    units: Ints
    #: Whether it is named like a subject id.
    named: bool
    source: str
    option: str


def _suspects(samples: list[str], sheet: dict[str, Texts]) -> Iterator[_Suspect]:
    for name, values in sheet.items():
        option = f"--groups {name!r}"
        yield _Suspect(codes(values), names_subjects(name), f"The column {name!r}", option)
    for pattern in _ID_PATTERNS:
        stems = [match[1] if (match := re.search(pattern, name)) else name for name in samples]
        option = f"--group-pattern '{pattern}'"
        yield _Suspect(codes(np.array(stems)), False, "The start of each sample id", option)


def _find_subjects(
    labels: Ints, distances: Floats, samples: list[str], sheet: dict[str, Texts]
) -> tuple[Ints, list[Check]]:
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
    evidence = ", and samples that share a value are unusually alike" * alike
    done = "so each subject was kept in one fold" if used else "though nothing here suggests that"
    if not usable:
        done = "and a class with a single subject cannot be tested on a new one"
    check = Check(
        "subject-column",
        "warning" if usable else "serious",
        "Samples seem to share subjects",
        f"{suspect.source} looks like a subject id: it has {abs(rank):,} values for "
        f"{len(labels):,} samples{evidence}. A model can recognise a subject and so seem to "
        f"recognise the class, {done}.",
        f"Confirm this with {suspect.option}, or give --independent if the samples are unrelated.",
    )
    return suspect.units if used else alone, [check]


def _find_copies(
    labels: Ints, units: Ints, clusters: list[tuple[Ints, float]], samples: Texts
) -> tuple[Ints, Ints, list[Check]]:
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


def _copy_checks(news: list[Ints], whole: list[Ints], labels: Ints, samples: Texts) -> list[Check]:
    def named(clusters: list[Ints]) -> str:
        shown = "; ".join(listed(samples[rows], 4) for rows in clusters[:3])
        return shown + (f"; and {len(clusters) - 3:,} more" if len(clusters) > 3 else "")

    def members(clusters: list[Ints]) -> tuple[str, ...]:
        return tuple(samples[np.concatenate(clusters)].tolist())

    checks = []
    if news := sorted(news, key=min):
        checks.append(
            Check(
                "near-duplicates",
                "warning",
                "Some samples are near duplicates or close relatives",
                f"{counted(len(news), 'set')} of samples "
                f"{'lies' if len(news) == 1 else 'lie'} far closer together than independent "
                f"samples would: {named(news)}. One in training would give the others away, so "
                "each set was kept in one fold and counted once.",
                "Name repeat measurements with --replicates and subjects with --groups, or give "
                "--independent if the samples are unrelated.",
                members(news),
            )
        )
    if mixed := [rows for rows in news if np.ptp(labels[rows]) > 0]:
        checks.append(
            Check(
                "duplicates-disagree",
                "warning",
                "Very similar samples carry different classes",
                f"These samples are very alike but differ in class: {named(mixed)}.",
                "Unless they are paired samples of one subject, look for a swap or a wrong label.",
                members(mixed),
            )
        )
    if whole:
        checks.append(
            Check(
                "class-of-copies",
                "warning",
                "A whole class may be one specimen",
                f"All samples of a class are nearly identical: {named(whole)}. If they are repeat "
                "measurements, the result compares specimens, not classes.",
                "If so, measure independent specimens of each class.",
                members(whole),
            )
        )
    return checks
