"""The checks on samples that are not independent."""

from collections.abc import Sequence

from hdlss.audience import option
from hdlss.errors import counted, listed
from hdlss.wording.checks import CHECKS, Ids, Text
from hdlss.wording.numbers import percent


@CHECKS.entry("subject-column")
def _subject_column(
    column: str | None,
    pattern: str | None,
    named: bool,
    example: Ids,
    n_values: int,
    n: int,
    alike: bool,
    used: bool | None,
) -> Text:
    source = "A part of the sample ids" if column is None else f"The column {column!r}"
    how = option("group_pattern", pattern) if column is None else option("groups", column)
    evidence = ", and the samples of a set are unusually alike" * alike
    done = {
        True: "so each set was kept in one fold",
        False: "though nothing here suggests that",
        None: "and a class with a single subject cannot be tested on a new one",
    }[used]
    unrelated = option("independent", True)
    advice = f"Confirm this with {how}, or give {unrelated} if the samples are unrelated."
    if column is not None and not named:
        advice += f" If it names subtypes or stages, list it in {option('consequences')}."
    return (
        "Samples seem to share subjects",
        f"{source} seems to name subjects, cages or families: it puts {n:,} samples into "
        f"{n_values:,} sets, such as {listed(example, 4)}{evidence}. A model can recognise a set "
        f"and so seem to recognise the class, {done}.",
        advice,
    )


@CHECKS.entry("hidden-relatives")
def _hidden_relatives(sets: Sequence[Ids], before: float, after: float) -> Text:
    return (
        "The result may rest on related samples",
        "Each class falls into small sets of similar samples, as repeat samples of subjects would: "
        f"{_sets(sets)}. With each set held out whole, the balanced error rises from "
        f"{percent(before)} to {percent(after)}, which is not clearly better than guessing.",
        f"Name the subjects, cages or runs that samples share with {option('groups')}, or give "
        f"{option('independent', True)} if the samples are unrelated.",
    )


@CHECKS.entry("near-duplicates")
def _near_duplicates(sets: Sequence[Ids], samples: Ids) -> Text:
    return (
        "Some samples are near duplicates or close relatives",
        f"{counted(len(sets), 'set')} of samples {'lies' if len(sets) == 1 else 'lie'} far closer "
        f"together than independent samples would: {_sets(sets)}. One in training would give the "
        "others away, so each set was kept in one fold and counted once.",
        f"Name repeat measurements with {option('replicates')} and subjects with "
        f"{option('groups')}, or give {option('independent', True)} if the samples are unrelated.",
    )


@CHECKS.entry("duplicates-disagree")
def _duplicates_disagree(sets: Sequence[Ids], samples: Ids) -> Text:
    return (
        "Very similar samples carry different classes",
        f"These samples are very alike but differ in class: {_sets(sets)}.",
        "Unless they are paired samples of one subject, look for a swap or a wrong label.",
    )


@CHECKS.entry("class-of-copies")
def _class_of_copies(sets: Sequence[Ids], samples: Ids) -> Text:
    return (
        "A whole class may be one specimen",
        f"All samples of a class are nearly identical: {_sets(sets)}. If they are repeat "
        "measurements, the result compares specimens, not classes.",
        "If so, measure independent specimens of each class.",
    )


@CHECKS.entry("few-subjects")
def _few_subjects(count: int) -> Text:
    return (
        f"The samples come from only {count} subjects",
        "Repeated samples show what holds in these subjects, but say little about others. The "
        "interval is therefore wide, and the p-value speaks for these subjects alone.",
        "Add subjects before adding samples of the same ones.",
    )


def _sets(sets: Sequence[Ids]) -> str:
    shown = "; ".join(listed(ids, 4) for ids in sets[:3])
    return shown + (f"; and {len(sets) - 3:,} more" if len(sets) > 3 else "")
