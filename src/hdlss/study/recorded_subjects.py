"""Subjects that a column of the sheet or a part of the ids records, known by what they do."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hdlss.data.dataset import Dataset, Texts
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.engine.folds import units_per_class
from hdlss.evaluation.likeness import BatchLikeness, Likeness, LikenessTest
from hdlss.numerics.arrays import Bools, Ints
from hdlss.numerics.codes import first_rows, joined
from hdlss.study.id_parts import id_parts
from hdlss.study.settings import Settings
from hdlss.study.stated_design import names_subjects

#: The chance allowed for a false find: among all other columns, and in one named like a subject id.
UNNAMED_LEVEL, NAMED_LEVEL = 0.005, 0.01
FEWEST_SUBJECTS = 5
#: A group of several classes is large beyond this size, unless there are many classes.
MOST_PAIRED = 8
#: A column says nothing within a class if this share of the class has one value, or none.
UNDIVIDED = 0.9
#: Ties among a smaller share of the samples are chance, or a limit of detection.
FEWEST_TIES = 0.1


class Suspect(NamedTuple):
    """A way of grouping the samples that may be by subject."""

    #: The place of each sample's value among the sorted values; -1 if it has none.
    places: Ints
    #: The column, or else the pattern in the ids, that it comes from.
    column: str | None
    pattern: str | None
    #: Whether it is named like a subject id.
    named: bool


class _Judged(NamedTuple):
    suspect: Suspect
    #: The units that it would leave.
    units: Ints
    evidence: LikenessTest
    alike: bool
    #: Whether every class would keep two units, and whether the units should be used.
    usable: bool
    used: bool


def suspects(data: Dataset, design: Design, settings: Settings) -> list[Suspect]:
    """Return the columns and the parts of the ids in which some value is repeated.

    A column is no source of subjects once the user has said that it is something else.
    """
    skipped = {data.target, *(settings.consequences or ()), *(settings.covariates or ())}
    found = [
        Suspect(_places(values), name, None, names_subjects(name))
        for name, values in data.sheet.items()
        if name not in skipped
    ]
    found += [
        Suspect(_places(values), None, pattern, False)
        for pattern, values in id_parts(data.samples).items()
        if not _cuts_a_counter(data.samples, pattern)
    ]
    if (batches := design.stated.get("batch")) is not None:
        given = _places(batches)
        found = [one for one in found if not np.array_equal(one.places[: len(given)], given)]
    return [one for one in found if 0 < one.places.max() < (one.places >= 0).sum() - 1]


def find_subjects(
    candidates: Sequence[Suspect],
    likeness: Likeness,
    samples: Sequence[str],
    labels: Ints,
    units: Ints,
    batch: Ints | None = None,
) -> tuple[Ints, list[Finding]]:
    """Widen the units by each suspect whose groups are subjects, and say which did.

    Whatever is constant within subjects looks alike through them. So the clearest suspect is taken
    first, and the others must then show that whole units are alike, as the mice of a cage are.
    """
    batches = [one.places for one in candidates if _is_batch(_class_counts(one.places, labels))]
    batches += [] if batch is None else [batch]
    findings: list[Finding] = []
    level = None
    while True:
        options = [(one, _wider_units(one, labels, units)) for one in candidates]
        options = [(one, wider) for one, wider in options if wider.max() < units.max()]
        if not options:
            return units, findings
        level = level or UNNAMED_LEVEL / len(options)
        between, rows = likeness.between(units), first_rows(units)
        judged = [_judge(one, wider, labels, units, between, level) for one, wider in options]
        rivals = BatchLikeness(between, [places[rows] for places in batches])
        judged = [
            one
            for one in judged
            if one.suspect.named
            or (one.used and not rivals.explain(one.units[rows], one.evidence.view))
        ]
        if not judged:
            return units, findings
        best = _clearest(judged, between, rows)
        if not best.used:
            return units, findings or [_finding(best, samples)]
        findings.append(_finding(best, samples))
        units, candidates = best.units, [one.suspect for one in judged]


def leaves_two_units(labels: Ints, units: Ints) -> bool:
    """Whether every class can still be both learned and tested."""
    return bool(units_per_class(labels, units, labels.max() + 1).min() >= 2)


def _places(values: Texts) -> Ints:
    values = np.asarray(values, dtype=str)
    known = values != ""
    distinct, places = np.unique(values[known], return_inverse=True)
    # Subjects 1.1 and 1.10 stay apart, so numbers only give the order.
    with suppress(ValueError):
        places = distinct.astype(float).argsort().argsort()[places]
    result = np.full(len(values), -1)
    result[known] = places
    return result


def _cuts_a_counter(samples: Sequence[str], pattern: str) -> bool:
    """Whether a part ends inside a running number, and so makes arbitrary blocks of it."""
    ends = ((name, match.end(1)) for name in samples if (match := re.match(pattern, name)))
    following = {name[end : end + 1] for name, end in ends if end > 0 and name[end - 1].isdigit()}
    return {"0", "9"} <= following


def _wider_units(suspect: Suspect, labels: Ints, units: Ints) -> Ints:
    """Join the units by those of a suspect's groups that could be subjects."""
    places, n = suspect.places, len(labels)
    loose = places < 0 if suspect.named else _not_subjects(suspect, labels)
    if loose.all():
        return units
    groups = np.unique(np.where(loose, n + np.arange(n), places), return_inverse=True)[1]
    if units.max() == n - 1:
        return groups
    wider = joined(units, groups)
    # A column that cuts across the units chains them into lumps.
    return wider if suspect.named or wider.max() == groups.max() else units


def _class_counts(places: Ints, labels: Ints) -> Ints:
    """Count each class under each value; the last row is for samples without one."""
    counts = np.zeros((places.max() + 2, labels.max() + 1), dtype=np.intp)
    np.add.at(counts, (places, labels), 1)
    return counts


def _large_and_mixed(counts: Ints) -> Bools:
    sizes, n_classes = counts.sum(axis=1), counts.shape[1]
    small = max(n_classes, min(sizes.sum() ** 0.5, max(MOST_PAIRED, 2 * n_classes)))
    return (sizes > small) & (counts.max(axis=1) < sizes)


def _is_batch(counts: Ints) -> bool:
    """Whether large groups of several classes hold many samples. A single one may be "unknown"."""
    batches = counts[:-1][_large_and_mixed(counts)[:-1]]
    return bool(len(batches) > 1 and batches.sum() > counts.sum() / 4)


def _not_subjects(suspect: Suspect, labels: Ints) -> Bools:
    """Mark the samples whose value is missing, or names a batch, a whole class or a stage."""
    places = suspect.places
    counts = _class_counts(places, labels)
    class_sizes, mixed = counts.sum(axis=0), _large_and_mixed(counts)
    # No part of an id stands for "unknown".
    if _is_batch(counts) or (suspect.column is None and counts[mixed].sum() > len(labels) / 4):
        return np.ones(len(labels), dtype=bool)
    dissolved = mixed | (counts >= UNDIVIDED * class_sizes).any(axis=1)
    loose = (places < 0) | dissolved[places]
    sizes = np.bincount(places[~loose])
    needed = 0.0
    if (np.bincount(labels, loose) >= UNDIVIDED * class_sizes).any():
        # A few values that only some classes have are stages or subtypes; many are subjects.
        needed = np.clip(sizes.sum() ** 0.5, FEWEST_SUBJECTS, 2 * FEWEST_SUBJECTS)
    few = np.count_nonzero(sizes) < needed or sizes[sizes > 1].sum() < FEWEST_TIES * len(labels)
    return loose | few


def _judge(
    suspect: Suspect, wider: Ints, labels: Ints, units: Ints, between: Likeness, level: float
) -> _Judged:
    rows = first_rows(units)
    evidence = between.test(wider[rows])
    usable = leaves_two_units(labels, wider)
    if suspect.named:
        alike = evidence.p_value <= NAMED_LEVEL
        # One sample per class cannot flatter a model, and the numbers may restart in each.
        before, after = (units_per_class(labels, u, labels.max() + 1) for u in (units, wider))
        used = alike or (after.sum() < before.sum() and wider.max() + 1 >= FEWEST_SUBJECTS)
    else:
        used = alike = evidence.p_value <= level and not _is_gradient(
            suspect.places[rows], wider[rows], between, evidence
        )
    return _Judged(suspect, wider, evidence, alike, usable, used and usable)


def _is_gradient(places: Ints, groups: Ints, likeness: Likeness, evidence: LikenessTest) -> bool:
    """Whether neighbouring values are about as alike as equal ones, as with age or dose."""
    view, known = likeness.views[evidence.view], places >= 0
    equal = view[np.triu(groups[:, None] == groups, 1)]
    near = view[(places[:, None] - places == 1) & known]
    if not len(near) or near.mean() < equal.mean() / 2:
        return False
    noise = view.std() * np.sqrt(1 / len(equal) + 1 / len(near))
    return bool(equal.mean() - near.mean() < 3 * noise)


def _clearest(judged: Sequence[_Judged], likeness: Likeness, rows: Ints) -> _Judged:
    """Of subjects by name the coarsest covers the rest; of the others, take the best fitting."""
    used = [one for one in judged if one.used] or judged
    if named := [one for one in used if one.suspect.named]:
        return min(named, key=lambda one: one.units.max())
    best, *others = sorted(used, key=lambda one: -one.evidence.score)
    views = likeness.views
    spread = views.std(axis=(1, 2))
    for other in others:
        # Of two nested groupings the coarser is right if the pairs that it adds are alike too.
        coarse, fine = sorted((best, other), key=lambda one: one.units.max())
        wide, narrow = (
            np.triu(one.units[rows, None] == one.units[rows], 1) for one in (coarse, fine)
        )
        if (added := wide & ~narrow).any() and not (narrow & ~wide).any():
            needed = np.minimum(
                views[:, narrow].mean(axis=1).max() / 2, 3 * spread / added.sum() ** 0.5
            )
            best = coarse if (views[:, added].mean(axis=1) >= needed).any() else fine
    return best


def _finding(one: _Judged, samples: Sequence[str]) -> Finding:
    largest = np.flatnonzero(one.units == np.bincount(one.units).argmax())
    return Finding(
        "subject-column",
        "warning" if one.usable else "serious",
        column=one.suspect.column,
        pattern=one.suspect.pattern,
        named=one.suspect.named,
        n_values=int(one.units.max()) + 1,
        example=[samples[row] for row in largest.tolist()],
        n=len(samples),
        alike=one.alike,
        used=one.used if one.usable else None,
    )
