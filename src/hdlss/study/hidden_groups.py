"""Rows that belong together although the user did not say so."""

import re

import numpy as np

from hdlss.engine.folds import units_per_class
from hdlss.errors import listed
from hdlss.evaluation.dependence import crossed, joined, likeness_p_value, tight_clusters
from hdlss.io.dataset import Texts
from hdlss.numerics.arrays import Floats, Ints
from hdlss.study.design import Design, codes
from hdlss.study.parts import Check
from hdlss.study.words import counted

#: A cluster of more samples than this may be a subtype, so it is joined only on strong evidence.
MOST_ORDINARY_REPLICATES = 4
#: Copies lie within this share of their distance from all other samples.
COPY_RATIO = 0.2
LIKENESS_LEVEL = 1e-4

_SUBJECT = re.compile(
    r"(subject|subj|patient|pat|pt|donor|participant|individual|person|volunteer|animal|mouse|rat"
    r"|host ?subject|specimen|case ?id|cell ?line|twin ?pair|pair|family|litter|cage)s?"
    r" ?(id|no|nr|num|number|code|name|barcode)?"
)
#: Ways to cut a repeat's suffix off a sample id.
_ID_PATTERNS = [r"^(.+)[-_. ][^-_. ]+$", r"^(.*\d)[A-Za-z]{1,2}$", r"^([^-_. ]+)[-_. ]"]


def observed_design(
    given: Design, distances: Floats, samples: list[str], sheet: dict[str, Texts]
) -> tuple[Design, list[Check]]:
    """Join the rows that are evidently not independent, and say which they are."""
    labels, units = given.labels, given.units
    checks: list[Check] = []
    if given.groups is None and (subject := _find_subjects(labels, distances, samples, sheet)):
        units, check = subject
        checks.append(check)
    copies, units, found = _find_copies(labels, units, distances, np.array(samples))
    specimens = joined(given.specimens, crossed(copies, labels))
    return Design(labels, units, specimens, given.batches), checks + found


def names_subjects(column: str) -> bool:
    """Whether a column is named like a subject id."""
    return _SUBJECT.fullmatch(re.sub(r"[\W_]+", " ", column.casefold()).strip()) is not None


def _leaves_two_units(labels: Ints, units: Ints) -> bool:
    return bool(units_per_class(labels, units, labels.max() + 1).min() >= 2)


def _find_subjects(
    labels: Ints, distances: Floats, samples: list[str], sheet: dict[str, Texts]
) -> tuple[Ints, Check] | None:
    """Look for subjects in the annotations, and then in the sample ids."""
    candidates = [
        (
            values,
            names_subjects(name),
            f"The column {name!r}",
            f"--groups {name!r}",
        )
        for name, values in sheet.items()
    ]
    for pattern in _ID_PATTERNS:
        stems = [match[1] if (match := re.search(pattern, name)) else name for name in samples]
        candidates.append(
            (np.array(stems), False, "The start of each sample id", f"--group-pattern '{pattern}'")
        )

    found = []
    for values, named, source, option in candidates:
        units = codes(values)
        sizes = np.bincount(units)
        if sizes.max() == 1 or not _leaves_two_units(labels, units):
            continue
        # Few large groups are a condition or a batch, and a few chance ties are nothing.
        small = len(sizes) >= 5 and sizes.max() <= len(labels) / 4
        repeated = sizes[sizes > 1].sum() >= len(labels) / 4
        if named or (small and repeated):
            alike = likeness_p_value(distances, labels, units) <= LIKENESS_LEVEL
            if named or alike:
                found.append((named, alike, len(sizes), units, source, option))
    if not found:
        return None
    named_units = [units for named, _, _, units, _, _ in found if named]
    # Of subjects by name take the coarsest, which covers the rest; of mere likeness, the finest.
    _, alike, count, units, source, option = max(
        found, key=lambda one: (one[0], one[1], -one[2] if named_units else one[2])
    )
    evidence = ", and samples that share a value are unusually alike" if alike else ""
    return units, Check(
        "subject-column",
        "warning",
        "Samples seem to share subjects",
        f"{source} looks like a subject id: it has {count:,} values for {len(labels):,} samples"
        f"{evidence}. A model can recognise a subject and so seem to recognise the class, so "
        "each subject was kept in one fold.",
        f"Confirm this with {option}, or give --independent if the samples are unrelated.",
    )


def _find_copies(
    labels: Ints, units: Ints, distances: Floats, samples: Texts
) -> tuple[Ints, Ints, list[Check]]:
    """Return codes for the near copies, the units joined by them, and what to tell the user."""
    class_sizes = np.bincount(labels)
    copies = np.arange(len(labels))
    taken = np.zeros(len(labels), dtype=bool)
    news, whole = [], []
    for rows, ratio in tight_clusters(distances):
        if taken[rows].any():
            continue
        share = (np.bincount(labels[rows], minlength=len(class_sizes)) / class_sizes).max()
        if share == 1 and ratio <= COPY_RATIO / 2 and len(rows) <= MOST_ORDINARY_REPLICATES:
            whole.append(rows)
        if ratio <= COPY_RATIO:
            limit = 0.7
        else:
            limit = 0.5 if len(rows) <= MOST_ORDINARY_REPLICATES else 0.35
        wider = np.where(np.isin(units, units[rows]), units[rows[0]], units)
        batch_like = len(rows) > MOST_ORDINARY_REPLICATES and np.ptp(labels[rows]) > 0
        if share > limit or (batch_like and ratio > COPY_RATIO):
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
                "Some samples are near duplicates",
                f"{counted(len(news), 'set')} of samples "
                f"{'lies' if len(news) == 1 else 'lie'} far closer together than independent "
                f"samples would: {named(news)}. A copy in training would give its twin away, so "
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
                "Near duplicates carry different classes",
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
