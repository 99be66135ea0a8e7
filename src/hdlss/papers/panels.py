"""Grids of small line plots, in which a rule always looks the same."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from hdlss.numerics.arrays import Floats
from hdlss.report import style

#: Matplotlib's line options, by the name shown in the legend.
Looks = Mapping[str, Mapping[str, Any]]
LEFT, GAP, TITLE, BOTTOM = 0.72, 0.24, 0.34, 0.48


def panel_grid(
    titles: Sequence[Sequence[str]], looks: Looks, height: float = 1.5, gap: float = GAP
) -> tuple[Figure, list[Axes]]:
    """Start a full-width figure with a legend and one panel for each title, row by row."""
    _, legend = style.legend_shape(list(looks), style.FULL)
    rows, columns = len(titles), len(titles[0])
    width = (style.FULL - LEFT - GAP - gap * (columns - 1)) / columns
    figure = style.Picture((style.FULL, legend + rows * (height + TITLE) + BOTTOM))
    panels = []
    for row, column in np.ndindex(rows, columns):
        left, bottom = LEFT + column * (width + gap), BOTTOM + (rows - 1 - row) * (height + TITLE)
        panels.append(style.add_axes(figure, left, bottom, width, height))
        panels[-1].set_title(titles[row][column], pad=4)
    style.add_legend(figure, [Line2D([], [], **look) for look in looks.values()], list(looks))
    return figure, panels


@style.styled()
def curve_grid(
    titles: Sequence[Sequence[str]],
    curves: Mapping[str, Floats | Sequence[Floats]],
    looks: Looks,
    x: Sequence[tuple[str, Sequence[float]]],
    y_label: str,
    y_ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1),
    height: float = 1.5,
) -> Figure:
    """Draw ``curves[name][panel]`` for every name; `x` gives each column's label and values."""
    looks = {name: looks[name] for name in curves}
    figure, panels = panel_grid(titles, looks, height)
    for position, axes in enumerate(panels):
        row, column = divmod(position, len(x))
        x_label, values = x[column]
        for name, curve in curves.items():
            axes.plot(values, curve[position], **looks[name])
        _mark_x(axes, values)
        pad = 0.03 * (y_ticks[-1] - y_ticks[0])
        axes.set(yticks=y_ticks, ylim=(y_ticks[0] - pad, y_ticks[-1] + pad))
        axes.grid(axis="y")
        last_row = row == len(titles) - 1
        axes.tick_params(labelleft=column == 0, labelbottom=last_row)
        axes.set(xlabel=x_label if last_row else "", ylabel="" if column else y_label)
    return figure


def _mark_x(axes: Axes, values: Sequence[float]) -> None:
    ticks = list(values)
    if min(values) >= 1:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        decades = [value for value in values if np.log10(value) % 1 == 0]
        ticks = decades if len(decades) > 2 else ticks
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
