"""What a model notices about the samples that it is given to classify."""

from collections.abc import Sequence

from hdlss.data.finding import Finding
from hdlss.errors import counted, listed
from hdlss.wording.phrasebook import REMARKS

REMARKS.fixed(
    {
        "doubt-off-scale": "on another scale than the training data",
        "doubt-unusual": "unlike any training sample",
        "doubt-mostly-missing": "most values are missing",
        "doubt-gaps-decide": "missing values could change the class",
        "doubt-shift-decides": "a shift in level or gain could have changed the class",
        "width-unchecked": "This model cannot check that the table is as wide as its own.",
        "matched-by-position": "Columns are matched by position, as they have names on one side "
        "only.",
    }
)


def worded_doubts(reasons: Sequence[str]) -> str:
    """Word the codes of one sample's doubts for its row; none give ""."""
    return "; ".join(REMARKS.say(Finding(code)) for code in reasons)


@REMARKS.entry("doubtful-samples")
def _doubtful(reasons: Sequence[str], samples: Sequence[str]) -> str:
    return f"Doubtful ({worded_doubts(reasons)}): {listed(samples, 20)}."


@REMARKS.entry("gaps-filled")
def _gaps_filled(count: int) -> str:
    return f"Missing values filled from the training data: {count:,}."


@REMARKS.entry("names-respelt")
def _names_respelt(count: int, given: str, name: str) -> str:
    return f"Names matched despite their spelling: {count:,}, such as {given!r} for {name!r}."


@REMARKS.entry("namesakes-moved")
def _namesakes_moved(noun: str, name: str) -> str:
    return (
        f"The {noun}s are in another order than in training, so those that share a name, such as "
        f"{name!r}, may be swapped. Name them apart in both files."
    )


@REMARKS.entry("columns-ignored")
def _columns_ignored(count: int, noun: str) -> str:
    unit = noun if noun == "feature" else "distance column"
    return f"Ignored {counted(count, unit)} that the model does not use."


@REMARKS.entry("features-undetected")
def _features_undetected(absent: Sequence[str], total: int, as_zero: bool) -> str:
    return (
        f"The data lacks {len(absent):,} of the model's {total:,} features ({listed(absent)}); "
        f"they count as {'zero' if as_zero else 'missing'}."
    )
