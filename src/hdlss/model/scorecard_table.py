"""A scorecard model written out, from raw values to probabilities."""

from typing import Any

import numpy as np

from hdlss.data.dataset import numbered
from hdlss.model.asinh import Asinh
from hdlss.model.by_table import steps_by_table
from hdlss.model.model import Model
from hdlss.model.preparation import Blank, Fill, Log, prepared
from hdlss.model.raw_values import before_log, every_step
from hdlss.model.scores import Linear, Select, Temperature
from hdlss.numerics.arrays import Floats, Ints


def scorecard_table(
    model: Model, positive: int | None = None, call_offsets: Floats | None = None
) -> list[tuple[str, Any]] | None:
    """Return the named columns of ``scorecard.csv``, or None if the model is no scorecard.

    For each row of the kind "marker", x is the raw value, or `if_missing`. Where there is a
    `log_offset`, x becomes ``sign(x) * log2(1 + |x| / log_offset)``. A class gains its `points`
    times ``asinh((x - centre) / scale)``. With the row "start", the totals are the logs of the
    probabilities, up to a constant. The row "cut-off" is added only to make the call.
    With a `positive` class, the other's points are all zero.
    """
    steps, factor = list(model.predictor.steps), 1.0
    if isinstance(steps[-1], Temperature):
        factor = steps[-1].scale
        steps.pop()
    columns: Ints
    match steps:
        case [Asinh() as bend, Linear() as linear]:
            columns = np.arange(len(bend.centre))
        case [Select() as select, Asinh() as bend, Linear() as linear]:
            columns = select.columns
        case _:
            return None
    if not all(isinstance(one, Log | Fill | Blank) for one in every_step(model.preparation)):
        return None

    width = model.n_features or 0
    filled = prepared(model.preparation, np.full((1, width), np.nan))[0]
    offsets, gains = np.full(width, np.nan), np.ones(width)
    for own, own_steps, gain in steps_by_table(model.preparation)[0]:
        logs = [step for step in own_steps if isinstance(step, Log)]
        if len(logs) > 1:
            return None
        gains[own], filled[own] = gain, filled[own] / gain
        if logs:
            offsets[own], filled[own] = logs[0].offset, before_log(filled[own], logs[0])
    start = linear.offsets - linear.weights @ linear.centre
    points = factor * np.column_stack([linear.weights, start])
    kinds = ["marker"] * len(columns) + ["start"]
    if call_offsets is not None:
        points, kinds = np.column_stack([points, call_offsets]), [*kinds, "cut-off"]
    if positive is not None:
        points = points - points[1 - positive]

    def padded(values: Any) -> Floats:
        return np.append(
            np.broadcast_to(values, len(columns)), [np.nan] * (len(kinds) - len(columns))
        )

    names = model.features or numbered("column", width)
    return [
        ("kind", kinds),
        ("marker", [names[j] for j in columns] + [""] * (len(kinds) - len(columns))),
        ("if_missing", padded(filled[columns])),
        ("log_offset", padded(offsets[columns])),
        ("centre", padded(bend.centre / gains[columns])),
        ("scale", padded(bend.scale / gains[columns])),
        *((f"points {name}", row) for name, row in zip(model.classes_, points, strict=True)),
    ]
