"""The picture of a sample-size forecast."""

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from hdlss.report import style
from hdlss.report.charts.look import MUTED
from hdlss.report.plan import forecast_table
from hdlss.theory.planning import Plan


@style.styled()
def plot_plan(plan: Plan, least: int, most: int) -> style.Picture:
    """Draw expected accuracy from `least` to `most` samples."""
    table = forecast_table(plan, np.geomspace(least, most, 40))
    figure, axes = style.new_axes(5.6, 3.4, right=0.25)
    axes.plot(table["samples"], table["accuracy"], label="forecast")
    if (table["low"] < table["high"]).any():
        band = table["samples"], table["low"], table["high"]
        axes.fill_between(*band, alpha=0.18, linewidth=0, label="likely range (80%)")
    else:
        axes.axhline(plan.limit, color=MUTED, linestyle="--", linewidth=1, label="limit")
    axes.set(xscale="log", xlim=(least, most), ylim=(0.49, 1.005))
    axes.set(xlabel="training samples, both classes together", ylabel="balanced accuracy")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    axes.grid()
    axes.legend(loc="best")
    return figure
