"""Matplotlib figures in the look of the charts: settings, margins, and the way to SVG."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import Bbox

from hdlss.report.charts import look
from hdlss.report.charts.look import COLOURS, FONT_SIZE, FONTS, INK, MUTED

#: The width in inches of a figure that fills the page.
FULL = look.FULL / 72

_SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": list(FONTS),
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,  # dollars in names are escaped, and only the parser undoes that
    "figure.facecolor": "white",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "axes.facecolor": "white",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelsize": FONT_SIZE,
    "axes.linewidth": 0.6,
    "axes.grid": False,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": FONT_SIZE,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#e9ecf0",
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": FONT_SIZE for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "svg.fonttype": "none",  # text stays text: searchable, editable, and in any script
    "pdf.fonttype": 42,  # TrueType, which journals ask for
    "svg.image_inline": True,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the house style inside this block, or inside a function decorated with it."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # The reader's browser picks the font, so a glyph that ours lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save in the house style: fonts are settled only now, and all text must fit."""
        with matplotlib.rc_context(_SETTINGS):
            super().savefig(*args, **{"bbox_inches": _frame(self), **kwargs})

    def _repr_svg_(self) -> str:
        return to_svg(self)


def new_axes(
    width: float,
    height: float,
    *,
    left: float = 0.72,
    bottom: float = 0.48,
    right: float = 0.15,
    top: float = 0.12,
) -> tuple[Picture, Axes]:
    """Start a figure with one plot in it; the size and the margins are in inches."""
    figure = Picture((width, height))
    return figure, add_axes(figure, left, bottom, width - left - right, height - bottom - top)


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Put a plot at a place given in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def legend_shape(labels: Sequence[str], width: float) -> tuple[int, float]:
    """The columns of a legend above a figure `width` inches wide, and the height it needs."""
    fitting = max(1, int((width - 0.1) / (look.text_width(labels) / 72 + 0.4)))
    rows = math.ceil(len(labels) / fitting)
    return math.ceil(len(labels) / rows), 0.16 + 0.19 * rows


def add_legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Put a legend along the top, in the margin that `legend_shape` asked for."""
    columns, _ = legend_shape(labels, figure.get_figwidth())
    figure.legend(
        handles, labels, loc="upper center", ncols=columns, handlelength=1.3, borderaxespad=0.1
    )


def to_svg(figure: Figure, name: str = "figure") -> str:
    """Render a figure as SVG that serves both as a file and inside a page.

    The same figure gives the same text. Figures on one page need different values of `name`,
    which keeps their ids apart. The browser picks the font, so room is left for the widest.
    """
    buffer = io.StringIO()
    with styled(), matplotlib.rc_context({"svg.hashsalt": name, "font.sans-serif": FONTS[-1:]}):
        FigureCanvasSVG(figure).print_figure(
            buffer,
            format="svg",
            dpi=72,
            bbox_inches=_frame(figure),
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    svg = buffer.getvalue()
    svg = re.sub(f"(<text [^>]*){FONTS[-1]!r}", r"\1" + ", ".join(map(repr, FONTS)), svg)
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])


def _frame(figure: Figure) -> Bbox:
    """The figure's outline in inches, moved out wherever its margins do not hold its text."""
    ruler = RendererAgg(1, 1, figure.dpi)
    boxes = [legend.get_tightbbox(ruler) for legend in figure.legends]
    boxes += [axes.get_tightbbox(ruler, bbox_extra_artists=axes.texts) for axes in figure.axes]
    inches = figure.dpi_scale_trans.inverted()
    needed = (box.transformed(inches).padded(0.02) for box in boxes if box is not None)
    return Bbox.union([figure.bbox_inches, *needed])
