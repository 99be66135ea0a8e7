"""Pictures of the features that differ most between the classes."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from hdlss.numerics.arrays import Floats, Ints
from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing, RoundTicks
from hdlss.report.text import visible
from hdlss.study.features import Features
from hdlss.study.results import StudyResult

HEAT_MAP_ROWS = 25
AXIS_BINS = 600  # about one for each point across the figure, so nothing visible is lost
COLOUR_MAP, COLOUR_LIMIT = "RdBu_r", 2.5


def heatmap(study: StudyResult) -> Drawing | None:
    """The top features in every sample."""
    features, cohort = study.features, study.cohort
    if features is None or not features.top_values.size:
        return None
    values = features.top_values[:, :HEAT_MAP_ROWS]
    top = features.order[: values.shape[1]]
    by_class = np.argsort(features.highest[top], kind="stable")
    samples = np.argsort(cohort.labels, kind="stable")
    names = [style.label(name, 34) for name in _names(features, top[by_class])]
    classes = drawing.names_for(cohort.classes)

    left, tall = style.text_width(names) + 0.15, max(1.0, 0.15 * len(names))
    wide = style.FULL - left - 0.85
    figure = style.Picture((style.FULL, tall + 0.42 + style.legend_shape(classes, style.FULL)[1]))
    axes = style.add_axes(figure, left, 0.26, wide, tall)
    axes.imshow(
        _standardised(values)[samples][:, by_class].T,
        cmap=COLOUR_MAP,
        vmin=-COLOUR_LIMIT,
        vmax=COLOUR_LIMIT,
        aspect="auto",
        interpolation="none",
    )
    ends = np.cumsum(np.bincount(cohort.labels, minlength=len(classes))) - 0.5
    starts = np.r_[-0.5, ends[:-1]]
    upright = axes.get_xaxis_transform()
    axes.vlines(ends[:-1], 0, 1, transform=upright, color=style.INK, linewidth=0.7)
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        # The marker tells apart classes that share a colour, and works in grey.
        axes.plot(
            [start, (start + end) / 2, end],
            np.full(3, 1 + 0.08 / tall),
            transform=upright,
            clip_on=False,
            color=style.colour(index),
            linewidth=4,
            solid_capstyle="butt",
            marker=style.marker(index),
            markersize=8,
            markeredgecolor="white",
            markevery=[1],
        )
    style.add_legend(figure, [style.class_key(index) for index in range(len(classes))], classes)
    axes.set_yticks(range(len(names)), names)
    axes.set(xticks=[], xlim=(-0.5, ends[-1]), xlabel="Samples, by class")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

    scale = style.add_axes(figure, left + wide + 0.15, 0.26, 0.12, min(tall, 1.4))
    _colour_scale(scale)
    return Drawing(
        figure,
        "Top features in every sample",
        "Each row is a feature and each column a sample. Red is above the feature's mean and "
        f"blue below, in standard deviations (SD). {_selection_warning(features, top)}",
    )


def by_class(study: StudyResult) -> Drawing | None:
    """The values of the few best features, class by class."""
    features, labels = study.features, study.cohort.labels
    if features is None or not features.top_values.size:
        return None
    classes = drawing.names_for(study.cohort.classes)
    ranks = _one_for_each_class_first(features)[: np.clip(20 // len(classes), 2, 5)]
    top, slot = features.order[ranks], style.FULL / max(len(ranks), 2)
    figure = style.Picture((style.FULL, 2.45 + style.legend_shape(classes, style.FULL)[1]))
    places, size = labels + drawing.jitter(labels), 0.8 * drawing.dot_size(len(labels))
    members = [labels == label for label in range(len(classes))]
    centres = np.arange(len(classes))
    for position, name in enumerate(_names(features, top)):
        axes = style.add_axes(figure, position * slot + 0.55, 0.1, slot - 0.62, 2.0)
        values = np.ma.masked_invalid(features.top_values[:, ranks[position]])
        for label, rows in enumerate(members):
            drawing.dots(axes, places[rows], values[rows], label, size)
        medians = [np.ma.filled(np.ma.median(values[rows]), np.nan) for rows in members]
        axes.hlines(medians, centres - 0.4, centres + 0.4, color=style.INK, lw=1.2, zorder=3)
        axes.set(xticks=[], xlim=(-0.6, len(classes) - 0.4))
        axes.set_title(_title(name, slot - 0.48), y=1.0)
        axes.yaxis.set_major_locator(RoundTicks(4))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:z.4g}")
    style.add_legend(figure, [style.class_key(index) for index in range(len(classes))], classes)
    return Drawing(
        figure,
        "Top features by class",
        "Each mark is a sample's value after preparation, and each bar a class's median. Features "
        f"that peak in different classes are shown first. {_selection_warning(features, top)}",
    )


def profiles(study: StudyResult) -> Drawing | None:
    """Class means along the axis of a spectrum or series, and where they differ."""
    if study.profiles is None:
        return None
    order = np.argsort(study.profiles.axis, kind="stable")
    axis, features = study.profiles.axis[order], study.features
    starts = np.unique(np.linspace(0, len(axis), AXIS_BINS, endpoint=False).astype(int))
    classes = drawing.names_for(study.cohort.classes)
    banded = len(classes) <= 3

    top, below = style.legend_shape(classes, style.FULL)[1], 0.0 if features is None else 1.25
    figure, axes = style.new_axes(
        style.FULL, 2.8 + below + top, left=0.8, bottom=0.48 + below, top=top
    )
    lines: list[Line2D] = []
    for label, (means, deviations) in enumerate(
        zip(study.profiles.means[:, order], study.profiles.deviations[:, order], strict=True)
    ):
        colour = style.colour(label)
        if banded:
            low = np.fmin.reduceat(means - deviations, starts)
            high = np.fmax.reduceat(means + deviations, starts)
            axes.fill_between(axis[starts], low, high, color=colour, alpha=0.15, linewidth=0)
        extremes = np.c_[np.fmin.reduceat(means, starts), np.fmax.reduceat(means, starts)]
        dashes = "-" if label < len(style.COLOURS) else ":"
        lines += axes.plot(axis[starts].repeat(2), extremes.ravel(), dashes, color=colour, lw=1)
    style.add_legend(figure, lines, classes)
    axes.set(ylabel="Mean value, as given", xmargin=0)
    axes.yaxis.set_major_locator(RoundTicks(4))
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:z.4g}")
    caption = "Each line is the mean of a class" + banded * ", in a band of one standard deviation"
    if features is not None:
        axes.tick_params(labelbottom=False)
        limits, axes = axes.get_xlim(), style.add_axes(figure, 0.8, 0.48, style.FULL - 0.95, 1.1)
        effect = np.abs(np.nan_to_num(features.effect[order], posinf=0, neginf=0))
        for shown, colour in ((effect, "#aab3bf"), (effect * features.reliable[order], style.INK)):
            peaks = np.maximum.reduceat(shown, starts)
            axes.fill_between(axis[starts], peaks, step="mid", color=colour, linewidth=0)
        axes.set(xlim=limits, ylim=(0, None), ylabel="Effect (SD)")
        axes.yaxis.set_major_locator(RoundTicks(3))
        caption += (
            ". Below is the gap between the classes at each position, after preparation: black "
            "where the feature is reliable, grey where it is not"
        )
    axes.set_xlabel("Position along the axis")
    return Drawing(figure, "Classes along the axis", f"{caption}.")


def _one_for_each_class_first(features: Features) -> Ints:
    """Ranks of the top features, led by the best that is highest in each class."""
    highest = features.highest[features.order[: features.top_values.shape[1]]]
    follows = np.ones(len(highest), dtype=bool)
    follows[np.unique(highest, return_index=True)[1]] = False
    return np.argsort(follows, kind="stable")


def _names(features: Features, indices: Ints) -> list[str]:
    """Gene or metabolite names where known, with the id where a name is shared."""
    ids = [features.ids[index] for index in indices]
    names = [(features.names or features.ids)[index] or features.ids[index] for index in indices]
    return [
        name if names.count(name) == 1 else f"{name} ({id_})"
        for name, id_ in zip(names, ids, strict=True)
    ]


def _title(name: str, room: float) -> str:
    """Fit a name into `room` inches, if need be on two lines, broken between words if it can be."""
    name, letters = visible(name), int(12 * room)

    def fits(line: str) -> bool:
        return style.text_width([line.strip()]) <= room

    lines = [name]
    if not fits(name):
        ends = (found.end() for found in re.finditer(r"[ _-]|[a-z](?=[A-Z])", name[: 3 * letters]))
        cuts = [end for end in ends if end > 3 and fits(name[:end])]
        cut = max(cuts, default=min(letters, len(name) // 2))
        lines = [name[:cut].strip(), name[cut:].strip()]
    return "\n".join(style.label(line, 3 * letters if fits(line) else letters) for line in lines)


def _standardised(values: Floats) -> Floats:
    known = np.ma.masked_invalid(values)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0.0)


def _colour_scale(axes: Axes) -> None:
    limits = (0, 1, -COLOUR_LIMIT, COLOUR_LIMIT)
    ramp = np.linspace(1, 0, 64)[:, None]
    axes.imshow(ramp, cmap=COLOUR_MAP, extent=limits, aspect="auto", interpolation="none")
    axes.set_xticks([])
    axes.set_yticks([-2, 0, 2], ["\N{MINUS SIGN}2 SD", "mean", "+2 SD"])
    axes.yaxis.tick_right()
    axes.spines[:].set_visible(False)


def _selection_warning(features: Features, shown: Ints) -> str:
    if features.reliable[shown].any():
        return "These features were picked using the labels, so the contrast is flattering."
    return (
        "None of these features is reliable. They were picked using the labels, and the best of "
        "many random features can look as different."
    )
