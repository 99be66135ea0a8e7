"""Reasons as a reader sees them: a page with a short card for each sample, or columns of text."""

import math
from collections.abc import Sequence
from typing import Any

from hdlss.model.prediction import Prediction
from hdlss.model.reasons import FeatureReason, Reasons
from hdlss.numerics.arrays import Bools
from hdlss.report.page import render
from hdlss.wording.numbers import MISSING


def cards_html(
    prediction: Prediction, reasons: Sequence[Reasons], plausible: Bools | None = None
) -> str:
    """Return the text of ``cards.html``; `plausible` is samples x classes."""
    classes = list(map(str, prediction.classes))
    cards = [
        {
            "sample": prediction.samples[row],
            "probabilities": prediction.probabilities[row],
            "doubt": prediction.doubts[row],
            "plausible": [] if plausible is None else plausible[row].nonzero()[0].tolist(),
            "why": why,
            "features": [*why.supporting, *why.opposing],
            "pair": sorted([why.call, why.rival]),
        }
        for row, why in enumerate(reasons)
    ]
    return render("cards.html", cards=cards, classes=classes, amount=_amount, usual=_usual)


def reason_columns(
    reasons: Sequence[Reasons], classes: Sequence[Any]
) -> list[tuple[str, list[str]]]:
    """Return the columns that explain predictions: `for` and `against`, or else `nearest`."""

    def feature(one: FeatureReason, why: Reasons) -> str:
        known = [k for k in sorted([why.call, why.rival]) if _usual(one, k) != MISSING]
        ranges = "".join(f", {classes[k]} {_usual(one, k)}" for k in known)
        return f"{one.feature} = {_amount(one.value)} ({one.points:+.2g}{ranges})"

    def nearest(why: Reasons) -> str:
        return "; ".join(
            one.sample + ("" if one.label is None else f" ({classes[one.label]})")
            for one in why.nearest
        )

    if any(why.nearest for why in reasons):
        return [("nearest", list(map(nearest, reasons)))]
    return [
        ("for", ["; ".join(feature(one, why) for one in why.supporting) for why in reasons]),
        ("against", ["; ".join(feature(one, why) for one in why.opposing) for why in reasons]),
    ]


def _amount(value: float) -> str:
    if math.isnan(value):
        return "missing"
    return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:z.3g}"


def _usual(reason: FeatureReason, label: int) -> str:
    low, high = reason.usual[label]
    return MISSING if math.isnan(low) else f"{_amount(low)} to {_amount(high)}"
