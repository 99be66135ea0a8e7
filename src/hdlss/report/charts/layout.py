"""Where the parts of a chart go, in points from its top left corner."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hdlss.numerics.arrays import Floats
from hdlss.report.charts.chart import Chart, ChartAxis, Panel
from hdlss.report.charts.look import LINE_HEIGHT, text_width

TICK_GAP, TITLE_ROOM, EDGE = 6.0, 15.0, 13.0
KEY_ROOM, KEY_HEIGHT = 26.0, 13.0
SLANT = math.sqrt(0.5)


@dataclass(frozen=True)
class Frame:
    """The rectangle between a panel's axes."""

    panel: Panel
    left: float
    top: float
    width: float

    @property
    def bottom(self) -> float:
        return self.top + self.panel.height

    @property
    def slanted(self) -> bool:
        """Whether the names along the bottom would touch if they lay level."""
        ticks = self.panel.x.ticks
        return not self.panel.x.ruled and len(ticks) * text_width(ticks.values()) > self.width

    @property
    def tick_depth(self) -> float:
        """The room under the frame that its ticks take."""
        labels = self.panel.x.ticks.values()
        depth = text_height(labels) + (SLANT * text_width(labels) if self.slanted else 0)
        return TICK_GAP + depth if labels else 2.0

    def across(self, x: ArrayLike) -> Floats:
        """Place values of the level axis."""
        return self.left + self.width * _share(self.panel.x, x)

    def down(self, y: ArrayLike) -> Floats:
        """Place values of the upright axis."""
        return self.bottom - self.panel.height * _share(self.panel.y, y)


@dataclass(frozen=True)
class Arrangement:
    """The frames, the left end of each key of the legend, and the height of it all."""

    frames: list[Frame]
    keys: list[tuple[float, float]]
    height: float


def lay_out(chart: Chart) -> Arrangement:
    """Give the labels the room that they need, and the panels the rest."""
    keys, panels = _keys(chart), chart.panels
    top = (keys[-1][1] if keys else 0) + 15 + text_height(panel.title for panel in panels)
    margins = [tick_width(panel.y) + TITLE_ROOM * bool(panel.y.title) + 4 for panel in panels]
    frames, left = [], 0.0
    for panel, margin in zip(panels, margins, strict=True):
        if chart.stacked:
            frames.append(Frame(panel, max(margins), top, chart.width - max(margins) - EDGE))
            top += panel.height + EDGE
        else:
            width = (chart.width - sum(margins)) / len(panels) - EDGE
            frames.append(Frame(panel, left + margin, top, width))
            left += margin + width + EDGE
    ends = (one.bottom + one.tick_depth + TITLE_ROOM * bool(one.panel.x.title) for one in frames)
    return Arrangement([_to_scale(frame) for frame in frames], keys, max(ends) + 3)


def tick_width(axis: ChartAxis) -> float:
    """The room beside a frame that the ticks of its upright axis take."""
    return TICK_GAP + text_width(axis.ticks.values()) if axis.ticks else 2.0


def text_height(labels: Iterable[str]) -> float:
    """The height of the tallest of some labels."""
    return LINE_HEIGHT * max((label.count("\n") + 1 for label in labels if label), default=0)


def _keys(chart: Chart) -> list[tuple[float, float]]:
    widths = [text_width([key.label]) + KEY_ROOM for key in chart.keys]
    if sum(widths) <= chart.width:
        start = (chart.width - sum(widths)) / 2 + 6
        return [(start + sum(widths[:place]), 7.0) for place in range(len(widths))]
    depth = math.ceil(len(widths) / max(1, int(chart.width / max(widths))))
    start = max(0, chart.width - math.ceil(len(widths) / depth) * max(widths)) / 2 + 6
    places = (divmod(place, depth) for place in range(len(widths)))
    return [(start + column * max(widths), 7 + row * KEY_HEIGHT) for column, row in places]


def _share(axis: ChartAxis, values: ArrayLike) -> Floats:
    scaled = np.log if axis.log else np.asarray
    first, last = scaled(np.array(axis.limits))
    return (scaled(np.asarray(values, dtype=float)) - first) / (last - first)


def _to_scale(frame: Frame) -> Frame:
    panel = frame.panel
    if not panel.to_scale:
        return frame
    sides = (panel.x, frame.width), (panel.y, panel.height)
    unit = max(np.ptp(axis.limits) / length for axis, length in sides)
    x, y = (
        replace(axis, limits=tuple(np.mean(axis.limits) + unit * length * np.array([-0.5, 0.5])))
        for axis, length in sides
    )
    return replace(frame, panel=replace(panel, x=x, y=y))
