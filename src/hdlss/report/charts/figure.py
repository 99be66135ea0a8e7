"""A chart as a Matplotlib figure, for users to change and to save in any format."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

from hdlss.report import style
from hdlss.report.charts.chart import Area, Cells, Chart, Dots, Layer, Stroke, Text
from hdlss.report.charts.layout import Frame, lay_out

POINTS_PER_INCH = 72
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


@style.styled()
def to_figure(chart: Chart) -> style.Picture:
    """Draw a chart, with one `Axes` for each panel."""
    layout = lay_out(chart)
    figure = style.Picture((chart.width / POINTS_PER_INCH, layout.height / POINTS_PER_INCH))
    for frame in layout.frames:
        box = np.array([frame.left, layout.height - frame.bottom, frame.width, frame.panel.height])
        axes = style.add_axes(figure, *box / POINTS_PER_INCH)
        for layer in frame.panel.layers:
            _draw(axes, layer)
        _mark(axes, frame)
    if chart.keys:
        handles = [
            Line2D([], [], color=key.colour, marker=key.marker, ls="none" if key.marker else "-")
            for key in chart.keys
        ]
        style.add_legend(figure, handles, _literal(key.label for key in chart.keys))
    return figure


def _draw(axes: Axes, layer: Layer) -> None:
    match layer:
        case Stroke():
            dashes = (0, (4, 3)) if layer.dashed else "-"
            axes.plot(layer.x, layer.y, c=layer.colour, lw=layer.width, ls=dashes, clip_on=False)
        case Dots():
            axes.plot(
                layer.x,
                layer.y,
                linestyle="none",
                color=layer.colour,
                marker=layer.marker,
                markersize=layer.size,
                markerfacecolor="white" if layer.hollow else layer.colour,
                markeredgewidth=float(layer.hollow),
                clip_on=False,
            )
        case Area():
            axes.fill(layer.x, layer.y, color=layer.colour, alpha=layer.opacity, linewidth=0)
        case Cells():
            palette = ListedColormap(list(layer.palette))
            top = palette.N - 0.5
            axes.imshow(
                layer.levels, palette, aspect="auto", interpolation="none", clim=(-0.5, top)
            )
        case Text():
            axes.annotate(
                _literal([layer.text])[0],
                (layer.x, layer.y),
                (0, layer.above),
                textcoords="offset points",
                annotation_clip=False,
                ha=_ALIGNMENTS[layer.anchor],
                va="center",
                color=layer.colour,
                weight="bold" if layer.bold else "normal",
            )


def _mark(axes: Axes, frame: Frame) -> None:
    panel = frame.panel
    for name, side, axis in (("x", "bottom", panel.x), ("y", "left", panel.y)):
        axes.set(**{f"{name}scale": "log" if axis.log else "linear"})
        drawn = getattr(axes, f"{name}axis")
        drawn.set_ticks(list(axis.ticks), _literal(axis.ticks.values()))
        drawn.set_label_text(_literal([axis.title])[0])
        axes.set(**{f"{name}lim": axis.limits})
        if not axis.ruled:
            drawn.set_tick_params(length=0)
            axes.spines[side].set_visible(False)
    axes.minorticks_off()
    axes.set_title(_literal([panel.title])[0])
    if frame.slanted:
        for label in axes.get_xticklabels():
            label.set(rotation=45, ha="right", rotation_mode="anchor")


def _literal(texts: Iterable[str]) -> list[str]:
    """Keep users' names from being read as formulas."""
    return [text.replace("$", r"\$") for text in texts]
