"""A sample-size forecast as a table and as text."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.report.terminal import format_grid
from hdlss.report.text import TextTable, visible
from hdlss.theory.planning import FEWEST_SAMPLES, MOST_SAMPLES, Plan
from hdlss.wording.numbers import percent

SIZES = (10, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 1000)
GOALS = (0.7, 0.8, 0.9, 0.95)
BAR_LENGTH, LINE_LENGTH = 25, 88


def forecast_table(plan: Plan, sizes: Sequence[float] | Floats) -> dict[str, Any]:
    """Return the forecast and its range at each number of samples, as columns."""
    low, high = plan.interval(sizes)
    return {
        "samples": np.asarray(sizes),
        "accuracy": plan.accuracy(sizes),
        "low": low,
        "high": high,
    }


def describe_plan(plan: Plan, table: dict[str, Any], goals: Sequence[float]) -> str:
    """Write the table with a bar for each row, the samples each goal needs, and the assumptions."""
    ranged = bool((table["low"] < table["high"]).any())
    rows = [
        [
            f"{n:,}",
            percent(accuracy),
            *[f"{percent(low)} to {percent(high)}"] * ranged,
            ("#" * round((2 * accuracy - 1) * BAR_LENGTH)).ljust(BAR_LENGTH, "."),
        ]
        for n, accuracy, low, high in zip(*table.values(), strict=True)
    ]
    scale = "50%".ljust(BAR_LENGTH - 4) + "100%"
    header = ["samples", "accuracy", *["likely range"] * ranged, scale]
    answers = [_answer(plan, goal) for goal in goals]
    if not ranged:
        near = plan.samples_for(max(0.5, plan.limit - 0.05))
        reach = f"; {near:,} samples come within 5 points of that" if near else ""
        answers.append(f"Accuracy cannot pass {percent(plan.limit, 1)}{reach}.")
    if plan.inconclusive:
        answers.insert(
            0,
            "This pilot could be pure noise, so go by the range and not the forecast. Enlarge the "
            "pilot, or plan from the smallest effect worth finding.",
        )
    return "\n".join(
        [
            "Expected balanced accuracy by number of training samples, both classes together",
            "",
            format_grid(TextTable(header, rows, text_columns=0)),
            "",
            *(textwrap.fill(answer, LINE_LENGTH) for answer in answers),
            "",
            "Assumptions",
            *(
                textwrap.fill(f"- {visible(sentence)}", LINE_LENGTH, subsequent_indent="  ")
                for sentence in plan.assumptions
            ),
        ]
    )


def _answer(plan: Plan, goal: float) -> str:
    needed = plan.samples_for(goal)
    if needed is None:
        return f"{100 * goal:g}% is beyond the forecast, even for {MOST_SAMPLES:,} samples."
    if needed == FEWEST_SAMPLES:
        return f"{100 * goal:g}% needs {needed} samples at most."
    return f"{100 * goal:g}% needs about {needed:,} samples."
