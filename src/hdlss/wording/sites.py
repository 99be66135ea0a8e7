"""What holding out whole sites shows."""

from hdlss.audience import by_audience, option
from hdlss.errors import counted
from hdlss.wording.checks import CHECKS, Text
from hdlss.wording.methods import METHODS
from hdlss.wording.numbers import percent, percent_range
from hdlss.wording.phrasebook import REMARKS
from hdlss.wording.references import Citations

REMARKS.fixed(
    {
        "sites-too-small": "No site could be held out: the others would have too few samples of "
        "two classes to learn from.",
        "sites-share-subjects": "The sites measured the same subjects, so the error at a new site "
        "is that for known subjects measured elsewhere.",
    }
)


@REMARKS.entry("same-site")
def _same_site() -> str:
    return "The error is for new samples from the same site; another lab can expect a higher one."


@REMARKS.entry("new-site")
def _new_site(error: float, interval: tuple[float, float], count: int) -> str:
    return (
        f"At a new site, expect an error of {percent(error)} ({percent_range(interval)} for any "
        f"one site), from holding out {counted(count, 'site')} in turn. The other figures are for "
        "more samples from these sites."
    )


@CHECKS.entry("does-not-travel")
def _does_not_travel(within: float, error: float) -> Text:
    adapt = by_audience(command="hdlss adapt", python="`Model.adapt`")
    return (
        "The model does much worse at a site that it has not seen",
        f"The balanced error is {percent(within)} within the sites and {percent(error)} at a "
        "held-out one, so over half of the gain over guessing is lost.",
        f"Before using it elsewhere, make a local model with {adapt} and score it on samples of "
        f"known class. More sites under {option('site')} help it to learn what travels.",
    )


@METHODS.entry("sites-held-out")
def _sites_held_out(cite: Citations, count: int) -> str:
    return (
        f"The error at a new site was estimated by holding out each of {counted(count, 'site')} in "
        "turn, with a 95% prediction interval from the variation between sites."
    )
