"""What the pictures of a report have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hdlss.numerics.arrays import Floats, Ints
from hdlss.report import style

MANY_CLASSES = 6  # past this a picture with a row or a key for each class needs the page's width
_DASHED: dict[str, Any] = {"color": style.MUTED, "ls": (0, (4, 3)), "lw": 0.8, "zorder": 1}
_NOTE = {"color": style.MUTED, "ha": "center", "va": "bottom", "size": style.FONT_SIZE - 1}


@dataclass(frozen=True)
class Drawing:
    """A figure, its title, and how to read it."""

    figure: style.Picture
    title: str
    caption: str


class RoundTicks(MaxNLocator):
    """Ticks at round numbers, less those past the ends: each is costly to make, drawn or not."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((vmin, vmax))
        slack = 1e-10 * (high - low)
        return [t for t in super().tick_values(vmin, vmax) if low - slack <= t <= high + slack]


def names_for(names: Sequence[str], width: int = 22) -> list[str]:
    """Names made fit to draw, numbered if shortening made two of them alike."""
    labels = [style.label(name, width) for name in names]
    if len(set(labels)) < len(set(names)):
        return [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return labels


def width_for(n_classes: int) -> float:
    """The width of a figure that names every class."""
    return style.FULL if n_classes > MANY_CLASSES else style.HALF


def row_axes(
    labels: Sequence[str], row_height: float, width: float = style.HALF, top: float = 0.2
) -> tuple[style.Picture, Axes]:
    """Start a figure with one named row for each label, the first on top."""
    height = max(3.0, 0.4 + top + row_height * len(labels))
    figure, axes = style.new_axes(
        width, height, left=style.text_width(labels) + 0.15, right=0.2, top=top
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure, axes


def dots(axes: Axes, x: Floats, y: Floats, index: int, size: float, hollow: bool = False) -> None:
    """Draw the samples of the class at `index`."""
    axes.plot(
        x,
        y,
        linestyle="none",
        marker=style.marker(index),
        markersize=size,
        markerfacecolor="none" if hollow else style.colour(index),
        markeredgecolor=style.colour(index),
        markeredgewidth=1.0 if hollow else 0.0,
        alpha=0.85,
    )


def dot_size(n_samples: int) -> float:
    """A marker size, in points, at which this many samples stay distinct."""
    return float(np.clip(50 / np.sqrt(n_samples), 3.4, 5.5))


def jitter(labels: Ints) -> Floats:
    """Offsets from -0.3 to 0.3 that fan out each class evenly, the same on every run."""
    offsets = np.zeros(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        golden = np.arange(len(rows)) * (np.sqrt(5) - 1) / 2
        offsets[rows] = 0.6 * ((golden + 0.5) % 1 - 0.5)
    return offsets


def in_percent(axis: Axis) -> None:
    """Label an axis of fractions in whole percentages."""
    axis.set_major_locator(RoundTicks(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1.0, decimals=0))


def error_axis(axes: Axes, axis: Axis, highest: float, chance: float) -> None:
    """Make `axis` one of balanced error, with a line at guessing unless that is far off."""
    in_range = chance <= max(0.5, 2 * highest)
    limit = 1.08 * (max(highest, chance) if in_range else highest)
    axis.set_label_text("Balanced error")
    in_percent(axis)
    if axis is axes.xaxis:
        axes.set_xlim(-0.03 * limit, limit)
        if in_range:
            guide(axes, x=chance)
            axes.text(chance, 1.01, "guessing", _NOTE, transform=axes.get_xaxis_transform())
    else:
        axes.set_ylim(0, limit)
        if in_range:
            guide(axes, y=chance)
            above = chance + 0.01 * limit
            axes.text(0.92, above, "guessing", _NOTE, transform=axes.get_yaxis_transform())


def guide(axes: Axes, *, x: float | None = None, y: float | None = None) -> None:
    """Draw a dashed reference line: upright at `x`, level at `y`, or else the diagonal."""
    if x is not None:
        axes.axvline(x, **_DASHED)
    elif y is not None:
        axes.axhline(y, **_DASHED)
    else:
        axes.plot([0, 1], [0, 1], **_DASHED)
