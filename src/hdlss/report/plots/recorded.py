"""A picture of what the sheet's variables explain."""

from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing
from hdlss.study.results import StudyResult

MOST_SHOWN = 15


def explained(study: StudyResult) -> Drawing | None:
    """Each recorded variable's share of the classes, and of the samples' variation."""
    if study.sheet is None or not study.sheet.characteristics:
        return None
    shown = sorted(study.sheet.characteristics, key=lambda one: -one.of_class - one.of_variation)
    shown = shown[:MOST_SHOWN]
    names = drawing.names_for([one.name for one in shown], 30)
    left, tall = style.text_width(names) + 0.2, 0.3 + 0.24 * len(shown)
    wide = (style.FULL - left - 0.7) / 2
    figure = style.Picture((style.FULL, tall + 0.6))
    panels = [
        ("Share of the class explained", [one.of_class for one in shown], style.ACCENT),
        (
            "Share of the samples' variation explained",
            [one.of_variation for one in shown],
            style.MUTED,
        ),
    ]
    for place, (title, shares, colour) in enumerate(panels):
        axes = style.add_axes(figure, left + place * (wide + 0.4), 0.1, wide, tall)
        axes.barh(range(len(shown)), shares, 0.6, color=colour)
        axes.set_yticks(range(len(shown)), [""] * len(shown) if place else names)
        axes.set(xlim=(0, max(0.1, 1.1 * max(shares))), ylim=(len(shown) - 0.4, -0.6), xlabel=title)
        axes.tick_params(axis="y", length=0)
        drawing.in_percent(axes.xaxis)
    return Drawing(
        figure,
        "What the recorded variables explain",
        "Left, how well each variable tells the class; right, how much of the differences between "
        "samples goes with it. Both are less what chance would give. A variable with a long bar on "
        "both sides may be what the classifier sees.",
    )
