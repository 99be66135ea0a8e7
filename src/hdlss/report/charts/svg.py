"""A chart as SVG that serves both as a file and inside a page.

Loading Matplotlib and drawing a report with it takes longer than a small analysis does.
"""

from html import escape

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.report.charts import look
from hdlss.report.charts.chart import Anchor, Area, Cells, Chart, Dots, Layer, Stroke, Text
from hdlss.report.charts.layout import SLANT, TICK_GAP, Frame, lay_out, text_height, tick_width
from hdlss.report.text import visible

_ARM = 1 / 3
_PLUS = np.array([[-_ARM, 1], [_ARM, 1], [_ARM, _ARM]]) @ [1, 1j]
_PLUS = np.concatenate([_PLUS * (-1j) ** turn for turn in range(4)])
#: The corners of each marker, as complex numbers on a radius of about 1.
_CORNERS = {
    "s": 0.9 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]),
    "D": 1.25 * np.array([1, 1j, -1, -1j]),
    "^": 1.1 * np.array([-1j, 1 + 0.8j, -1 + 0.8j]),
    "v": 1.1 * np.array([1j, 1 - 0.8j, -1 - 0.8j]),
    "P": 1.2 * _PLUS,
    "X": 1.2 * _PLUS * (1 + 1j) * SLANT,
}


def to_svg(chart: Chart) -> str:
    """Draw a chart. Its text stays text, and a named mark has its name as a ``title``."""
    layout, sheet = lay_out(chart), _Sheet(chart.width)
    for key, (x, y) in zip(chart.keys, layout.keys, strict=True):
        if key.marker is None:
            sheet.stroke(f"M{x - 1:.1f} {y:.1f}h11", key.colour, 2)
        else:
            shape = outline(key.marker, 6)
            sheet.add(f'<path d="M{x + 5:.1f} {y:.1f}{shape}" fill="{key.colour}"/>')
        sheet.text(x + 13, y, key.label, "start")
    for frame in layout.frames:
        for layer in frame.panel.layers:
            _draw(sheet, frame, layer)
        _axes(sheet, frame)
    width, height = sheet.right - sheet.left, layout.height - sheet.top
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}pt" height="{height:.0f}pt" '
        f'viewBox="{sheet.left:.1f} {sheet.top:.1f} {width:.1f} {height:.1f}" fill="{look.INK}" '
        f'font-family="{", ".join(look.FONTS)}, sans-serif" font-size="{look.FONT_SIZE:g}" '
        'style="background:#fff">\n' + "\n".join(sheet.elements) + "\n</svg>\n"
    )


def outline(marker: str, size: float) -> str:
    """Return the path of a marker, from its centre."""
    radius = size / 2
    if marker not in _CORNERS:
        arc = f"a{radius:.1f} {radius:.1f} 0 1 0"
        return f"m{-radius:.1f} 0{arc} {2 * round(radius, 1):g} 0{arc} {-2 * round(radius, 1):g} 0"
    steps = np.diff(radius * _CORNERS[marker], prepend=0)
    return "m" + " ".join(f"{step.real:z.1f} {step.imag:z.1f}" for step in steps) + "z"


class _Sheet:
    """Elements so far, and edges that move out to hold their text."""

    def __init__(self, width: float) -> None:
        self.elements: list[str] = []
        self.add = self.elements.append
        self.left, self.right, self.top = 0.0, width, 0.0

    def stroke(self, path: str, colour: str, width: float, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="4 3"' * dashed
        self.add(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:g}" '
            f'stroke-linejoin="round"{dashes}/>'
        )

    def text(
        self, x: float, y: float, words: str, anchor: Anchor, turn: int = 0, style: str = ""
    ) -> None:
        """Write lines whose middle is at height `y`, turned anticlockwise by `turn` degrees."""
        if not words:
            return
        lines, length = words.split("\n"), look.text_width([words]) * (1.15 if style else 1)
        before = length * {"start": 0, "middle": 0.5, "end": 1}[anchor]
        across, up = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        self.left = min(self.left, x - before * across - 2)
        self.right = max(self.right, x + (length - before) * across + 2)
        self.top = min(self.top, y - (length - before) * up - look.FONT_SIZE * len(lines) / 2)
        turned = f' transform="rotate({-turn} {x:.1f} {y:.1f})"' * bool(turn)
        for row, line in enumerate(lines):
            base = y + 0.35 * look.FONT_SIZE + (row - (len(lines) - 1) / 2) * look.LINE_HEIGHT
            self.add(
                f'<text x="{x:.1f}" y="{base:.1f}" text-anchor="{anchor}"{turned}{style}>'
                f"{_escaped(line)}</text>"
            )


def _draw(sheet: _Sheet, frame: Frame, layer: Layer) -> None:
    if isinstance(layer, Cells):
        return _cells(sheet, frame, layer)
    x, y = np.atleast_1d(frame.across(layer.x), frame.down(layer.y))
    match layer:
        case Stroke():
            sheet.stroke(_path(x, y), layer.colour, layer.width, layer.dashed)
        case Area():
            paint = f'fill="{layer.colour}" opacity="{layer.opacity:g}"'
            sheet.add(f'<path d="{_path(x, y)}z" {paint}/>')
        case Dots():
            _dots(sheet, x, y, layer)
        case Text():
            style = f' fill="{layer.colour}"' + ' font-weight="bold"' * layer.bold
            sheet.text(x[0], y[0] - layer.above, layer.text, layer.anchor, style=style)
    return None


def _path(x: Floats, y: Floats) -> str:
    known = np.isfinite(x + y)
    moves = np.where(np.r_[False, known[:-1]], "L", "M")[known].tolist()
    points = zip(moves, x[known].tolist(), y[known].tolist(), strict=True)
    return "".join(f"{move}{across:.1f} {down:.1f}" for move, across, down in points) or "M0 0"


def _dots(sheet: _Sheet, x: Floats, y: Floats, dots: Dots) -> None:
    paint = f'fill="#fff" stroke="{dots.colour}"' if dots.hollow else f'fill="{dots.colour}"'
    shape = outline(dots.marker, dots.size)
    marks = (
        f'<path d="M{x[one]:.1f} {y[one]:.1f}{shape}">'
        f"{f'<title>{_escaped(dots.names[one])}</title>' if dots.names else ''}</path>"
        for one in np.flatnonzero(np.isfinite(x + y)).tolist()
    )
    sheet.add(f'<g {paint} fill-opacity="{0.85 if dots.names else 1}">{"".join(marks)}</g>')


def _cells(sheet: _Sheet, frame: Frame, cells: Cells) -> None:
    (left, right), (top, below) = frame.across([-0.5, 0.5]), frame.down([-0.5, 0.5])
    scale = f"matrix({right - left:.6g} 0 0 {below - top:.6g} {left:.2f} {top:.2f})"
    sheet.add(f'<g transform="{scale}" shape-rendering="crispEdges">')
    for level in np.unique(cells.levels):
        places = np.argwhere(cells.levels == level).tolist()
        path = "".join(f"M{column} {row}.5h1" for row, column in places)
        sheet.add(f'<path d="{path}" stroke="{cells.palette[level]}"/>')
    strips = (
        f'<rect x="{column}" width="1" height="{len(cells.levels)}">'
        f"<title>{_escaped(name)}</title></rect>"
        for column, name in enumerate(cells.column_names)
    )
    sheet.add(f'<g fill-opacity="0">{"".join(strips)}</g></g>')


def _axes(sheet: _Sheet, frame: Frame) -> None:
    panel, left, bottom = frame.panel, frame.left, frame.bottom
    across, down = frame.across(list(panel.x.ticks)), frame.down(list(panel.y.ticks))
    if panel.x.ruled:
        ticks = "".join(f"M{x:.1f} {bottom:.1f}v2.5" for x in across)
        sheet.stroke(f"M{left:.1f} {bottom:.1f}h{frame.width:.1f}{ticks}", look.MUTED, 0.6)
    if panel.y.ruled:
        ticks = "".join(f"M{left:.1f} {y:.1f}h-2.5" for y in down)
        sheet.stroke(f"M{left:.1f} {frame.top:.1f}V{bottom:.1f}{ticks}", look.MUTED, 0.6)
    slanted = frame.slanted
    for x, label in zip(across, panel.x.ticks.values(), strict=True):
        y = bottom + 4 + text_height([label]) / 2
        sheet.text(x, y, label, "end" if slanted else "middle", 45 * slanted)
    for y, label in zip(down, panel.y.ticks.values(), strict=True):
        sheet.text(left - TICK_GAP + 1, y, label, "end")
    middle = left + frame.width / 2
    sheet.text(middle, bottom + frame.tick_depth + 8, panel.x.title, "middle")
    beside = left - tick_width(panel.y) - 9
    sheet.text(beside, frame.top + panel.height / 2, panel.y.title, "middle", 90)
    sheet.text(middle, frame.top - 5 - text_height([panel.title]) / 2, panel.title, "middle")


def _escaped(text: str) -> str:
    return escape(visible(text), quote=False)
