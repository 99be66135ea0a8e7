"""Subjects, specimens and batches, as the user gives them."""

import re
from collections.abc import Mapping

import numpy as np

from hdlss.audience import option
from hdlss.data.dataset import Texts
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Ints
from hdlss.numerics.codes import codes, crossed, joined

#: With this many subjects in several classes, swapping whole specimens can reach p < 0.01.
ENOUGH_PAIRS = 8

_SUBJECT = re.compile(
    r"(subject|subj|patient|pat|pt|donor|participant|individual|person|volunteer|animal|mouse|rat"
    r"|host ?subject|specimen|case ?id|cell ?line|twin ?pair|pair|family|litter|cage)s?"
    r" ?(id|no|nr|num|number|code|name|barcode)?"
)


def stated_groupings(labels: Ints, stated: Mapping[str, Texts]) -> tuple[Ints, Ints, Ints | None]:
    """Return the units, specimens and batches that `Design.stated` describes."""
    rows = np.arange(len(labels))
    units = codes(stated["group"]) if "group" in stated else rows
    specimens: Ints = rows
    if "replicate" in stated:
        specimens = codes(stated["replicate"])
        if "group" in stated:
            specimens = crossed(specimens, units)
        if crossed(specimens, labels).max() > specimens.max():
            raise InputError(
                f"{option('replicates')} must give the repeat measurements of one specimen a name "
                "of their own, but some samples share a name and differ in class. For a column "
                f"that names subjects, use {option('groups')}; one that merely counts the repeats "
                "(1, 2, 3) will not do."
            )
    places = [
        np.unique(stated[one], return_inverse=True)[1] for one in ("batch", "site") if one in stated
    ]
    batches = crossed(*places) if places else None
    return joined(units, specimens), specimens, batches


def check_group_sizes(stated: Mapping[str, Texts]) -> list[Finding]:
    """Point out groups or replicates that keep no two samples together."""
    return [
        Finding(f"single-{name}s", "warning")
        for name in ("group", "replicate")
        if name in stated and codes(stated[name]).max() + 1 == len(stated[name])
    ]


def safe_specimens(design: Design) -> Ints:
    """Count a subject's samples of one class as one specimen, as they may be repeat measurements.

    With a handful of subjects that would leave no test, so their samples are trusted. Two
    subjects can show nothing about others in either case.
    """
    if design.n_units > 2 and len(np.unique(design.units[design.paired])) < ENOUGH_PAIRS:
        return design.specimens
    return crossed(design.units, design.labels)


def names_subjects(column: str) -> bool:
    """Whether a column is named like a subject id."""
    return _SUBJECT.fullmatch(re.sub(r"[\W_]+", " ", column.casefold()).strip()) is not None


def ids_to_groups(samples: list[str], pattern: str) -> Texts:
    """Take each sample's subject out of its id: the pattern's groups, or else its whole match."""
    try:
        matches = [re.search(pattern, sample) for sample in samples]
    except re.error as error:
        raise InputError(
            f"{option('group_pattern')} is not a regular expression: {error}."
        ) from None
    found = [
        "" if match is None else "-".join(filter(None, match.groups() or [match[0]]))
        for match in matches
    ]
    if missed := [sample for sample, name in zip(samples, found, strict=True) if not name]:
        raise InputError(
            f"{option('group_pattern', pattern)} finds no subject in {listed(missed)}. "
            "For ids such as 03-212A, use '^(.*\\d)[A-Z]$'."
        )
    return np.array(found)
