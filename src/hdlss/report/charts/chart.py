"""What a chart shows, in the units of its data. Sizes are in points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from hdlss.numerics.arrays import Ints
from hdlss.report.charts import look

Anchor: TypeAlias = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class ChartAxis:
    """It runs rightwards or upwards from the first of its `limits`."""

    limits: tuple[float, float]
    title: str = ""
    ticks: Mapping[float, str] = field(default_factory=dict)
    log: bool = False
    #: Whether it has a line and tick marks, which an axis of names has not.
    ruled: bool = True


@dataclass(frozen=True)
class Stroke:
    """NaN leaves a gap."""

    x: ArrayLike
    y: ArrayLike
    colour: str = look.ACCENT
    width: float = 1.5
    dashed: bool = False


@dataclass(frozen=True)
class Dots:
    """Marks, each with the name that pointing at it shows, if `names` are given."""

    x: ArrayLike
    y: ArrayLike
    colour: str = look.ACCENT
    marker: str = "o"
    size: float = 5.0
    hollow: bool = False
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Area:
    """A filled outline."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True)
class Cells:
    """A grid of places in `palette`, with cell (row, column) centred on x = column, y = row."""

    levels: Ints
    palette: Sequence[str]
    column_names: Sequence[str] = ()


@dataclass(frozen=True)
class Text:
    """Words whose middle lies `above` points over a place."""

    x: float
    y: float
    text: str
    anchor: Anchor = "middle"
    colour: str = look.INK
    bold: bool = False
    above: float = 0.0


Layer: TypeAlias = Stroke | Dots | Area | Cells | Text


@dataclass(frozen=True)
class Panel:
    """Two axes, and what is drawn between them, from the back to the front."""

    x: ChartAxis
    y: ChartAxis
    layers: Sequence[Layer]
    height: float = 170.0
    title: str = ""
    #: Whether the limits widen so that a unit is as long across as it is up.
    to_scale: bool = False


@dataclass(frozen=True)
class LegendKey:
    """An entry of the legend; without a marker it shows a line."""

    label: str
    colour: str
    marker: str | None = None


@dataclass(frozen=True)
class Chart:
    """Panels side by side, or `stacked`, under a legend; with a title and how to read it."""

    title: str
    caption: str
    panels: Sequence[Panel]
    keys: Sequence[LegendKey] = ()
    width: float = look.HALF
    stacked: bool = False
