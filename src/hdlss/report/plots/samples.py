"""Pictures of how the samples lie, before any classifier."""

from collections.abc import Sequence

import numpy as np

from hdlss.numerics.arrays import Ints
from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing, RoundTicks
from hdlss.report.text import capitalised
from hdlss.study.results import StudyResult
from hdlss.study.sample_cloud import SampleMap
from hdlss.wording.numbers import percent

MOST_BATCHES = 30  # colours tell no more apart


def sample_map(study: StudyResult) -> Drawing:
    """The samples on two axes that were found without the labels."""
    return Drawing(
        _map(study.sample_map, study.cohort.labels, study.cohort.classes),
        "Map of the samples",
        f"{capitalised(study.sample_map.description)}, reduced to two axes. "
        "The labels only colour the marks, since a map that used them would separate pure noise. "
        "Classes that overlap here may still differ in other directions.",
    )


def batch_map(study: StudyResult) -> Drawing | None:
    """The same map, coloured by batch."""
    if study.cohort.batches is None:
        return None
    noun = "batch" if "batch" in study.cohort.stated else "site"
    names, batches = np.unique(study.cohort.stated[noun], return_inverse=True)
    if len(names) > MOST_BATCHES:
        return None
    return Drawing(
        _map(study.sample_map, batches, names.tolist(), first_colour=len(study.cohort.classes)),
        f"The same map, by {noun}",
        "If batches form clusters of their own, how the samples were processed shows in the "
        "data. If those clusters match the classes, the classifier may be learning the batch.",
    )


def spread(study: StudyResult) -> Drawing | None:
    """How widely each class scatters."""
    spreads = np.asarray(study.difference.spreads, dtype=float)
    if not np.isfinite(spreads).any():
        return None
    figure, axes = drawing.row_axes(drawing.names_for(study.cohort.classes), row_height=0.2)
    rows = range(len(spreads))
    height = min(0.6, 0.12 * len(spreads))
    axes.barh(rows, spreads, height, color=[style.colour(row) for row in rows])
    drawing.guide(axes, x=1)
    axes.set_xlabel("Spread, relative to the average class")
    axes.xaxis.set_major_locator(RoundTicks(5))
    return Drawing(
        figure,
        "Spread within each class",
        "The typical distance from a sample to the centre of its class. With many features, "
        "even a small difference in spread can tell classes apart when their means are the same.",
    )


def _map(
    samples: SampleMap, codes: Ints, names: Sequence[str], first_colour: int = 0
) -> style.Picture:
    labels = drawing.names_for(names)
    width = style.HALF if style.legend_shape(labels, style.HALF)[1] < 1.2 else style.FULL
    top = style.legend_shape(labels, width)[1]
    figure, axes = style.new_axes(
        width, (3.4 if width == style.HALF else 4.8) + top, left=0.3, bottom=0.3, top=top
    )
    keys = [style.class_key(first_colour + code) for code in range(len(names))]
    style.add_legend(figure, keys, labels)
    for code in range(len(names)):
        x, y = samples.coordinates[codes == code].T
        drawing.dots(axes, x, y, first_colour + code, 0.8 + drawing.dot_size(len(codes)))
    first, second = (f"({percent(share)} of the variation)" for share in samples.explained)
    axes.set(xticks=[], yticks=[], xlabel=f"Axis 1 {first}", ylabel=f"Axis 2 {second}")
    axes.set_aspect("equal", adjustable="datalim")
    return figure
