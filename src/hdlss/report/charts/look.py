"""Colours, shapes and type. Lengths are in points."""

import unicodedata
from collections.abc import Iterable

INK, MUTED, FAINT, ACCENT = "#1c2430", "#5d6877", "#d5dae1", "#0072b2"
GREY = "#aab3bf"
#: Okabe and Ito's colours, then some of Paul Tol's: both sets are safe for colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#999933", "#882255", "#555555"),
)
#: Seven shapes against ten colours give 70 classes a pair of their own, and survive grey print.
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
#: The width of a chart that fills half the page, or all of it.
HALF, FULL = 302.0, 626.0
FONT_SIZE, LINE_HEIGHT = 9.0, 11.0
#: The last is the widest that a browser is likely to fall back on, and comes with Matplotlib.
FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")


def colour(index: int) -> str:
    """The colour of the class or series at `index`."""
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    """The marker of the class or series at `index`."""
    return MARKERS[index % len(MARKERS)]


def ramp(stops: Iterable[str], count: int) -> list[str]:
    """Return `count` colours that run evenly through some others."""
    channels = [bytes.fromhex(stop[1:]) for stop in stops]
    colours = []
    for step in range(count):
        place = step * (len(channels) - 1) / (count - 1)
        low = min(int(place), len(channels) - 2)
        pairs = zip(channels[low], channels[low + 1], strict=True)
        colours.append("#" + bytes(round(a + (b - a) * (place - low)) for a, b in pairs).hex())
    return colours


def text_width(labels: Iterable[str]) -> float:
    """Estimate the widest line of some labels in the widest of `FONTS`."""
    lines = (line for label in labels for line in label.split("\n"))
    return max((sum(map(_ems, line)) for line in lines), default=0.0) * FONT_SIZE


def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW%@\N{HORIZONTAL ELLIPSIS}":
        return 1.0
    return 0.74 if letter.isupper() else 0.35 if letter in " .,:;|ijlftr()-" else 0.63
