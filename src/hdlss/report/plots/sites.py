"""Pictures of how a result holds from site to site."""

from typing import Any

import numpy as np

from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing, RoundTicks
from hdlss.study.results import StudyResult

MOST_SITES, MOST_KEYED, MOST_FEATURES = 30, 7, 12


def errors(study: StudyResult) -> Drawing | None:
    """Each held-out site's error, between the error within sites and the forecast."""
    if (forecast := study.new_site) is None or len(forecast.sites) > MOST_SITES:
        return None
    rows: list[Any] = [study.performance, *forecast.sites, forecast]
    names = ["Within these sites", *drawing.names_for([one.name for one in forecast.sites])]
    figure, axes = drawing.row_axes([*names, "A new site"], row_height=0.2)
    for place, row in enumerate(rows):
        colour = style.MUTED if 0 < place < len(names) else style.ACCENT
        axes.plot(row.interval, [place, place], color=colour, linewidth=1.2)
        axes.plot(row.balanced_error, place, "o", color=colour, markersize=5.5)
    highest = max(row.interval[1] for row in rows)
    drawing.error_axis(axes, axes.xaxis, highest, study.performance.chance)
    return Drawing(
        figure,
        "Error at each held-out site",
        "Each grey site was classified by a model from the other sites. Lines are 95% intervals; "
        "the last one is for the error at any one further site.",
    )


def agreement(study: StudyResult) -> Drawing | None:
    """The top features' effects, site by site."""
    if (forecast := study.new_site) is None or not forecast.features:
        return None
    shown = forecast.features[:MOST_FEATURES]
    effects = np.array([one.effects for one in shown])
    keyed = drawing.names_for([one.name for one in forecast.sites], 16)
    keyed = keyed if len(keyed) <= MOST_KEYED else []
    names = drawing.names_for([one.feature for one in shown])
    top = style.legend_shape(keyed, style.HALF)[1] if keyed else 0.2
    figure, axes = drawing.row_axes(names, row_height=0.2, top=top)
    first = len(study.cohort.classes)  # the classes' colours mean classes throughout
    for site, column in enumerate(effects.T):
        drawing.dots(
            axes, column, np.arange(len(shown), dtype=float), first + site * bool(keyed), 5
        )
    if keyed:
        style.add_legend(figure, [style.class_key(first + k) for k in range(len(keyed))], keyed)
    drawing.guide(axes, x=0)
    axes.set_xlabel("Effect at each site (SD)")
    axes.xaxis.set_major_locator(RoundTicks(5))
    return Drawing(
        figure,
        "Do the top features agree across sites?",
        "Each mark is one site's difference between the class in which the feature is highest and "
        "the rest. A mark left of the dashed line is a site that disagrees.",
    )
