"""The page's long list of features, with the data from which its script draws any one of them."""

import json
from base64 import b64encode
from dataclasses import dataclass

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.report import rounded
from hdlss.report.charts import look
from hdlss.report.charts.svg import outline
from hdlss.report.plots.drawing import Groups
from hdlss.report.text import TextTable, visible
from hdlss.study.results import StudyResult

#: A value takes one byte, which is finer than a mark is wide.
HIGHEST, MISSING = 254, 255


@dataclass(frozen=True)
class Listing:
    """``explore.js`` reads `samples` and `packed`."""

    grid: TextTable
    #: JSON: how each class looks, and each sample's name, class and height in the picture.
    samples: str
    #: For each row, its lowest value, its highest, and its samples' bytes in base 64.
    packed: list[str]


def listing(study: StudyResult) -> Listing | None:
    """List the best features and the reliable ones."""
    if study.features is None or (grid := rounded.features(study)) is None:
        return None
    classes = Groups.of(study.cohort)
    samples = {
        "classes": [
            {"label": label, "colour": look.colour(place), "shape": outline(look.marker(place), 5)}
            for place, label in enumerate(classes.row_labels)
        ],
        "labelWidth": look.text_width(classes.row_labels),
        "names": [*map(visible, classes.tips(np.arange(len(classes.places))))],
        "places": classes.places.tolist(),
        "heights": classes.fanned().round(2).tolist(),
    }
    return Listing(grid, json.dumps(samples), _packed(study.features.listed_values.astype(float)))


def _packed(values: Floats) -> list[str]:
    low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
    steps = np.rint(HIGHEST * (values - low) / np.where(high > low, high - low, 1))
    codes = np.where(np.isnan(values), MISSING, steps).astype(np.uint8)
    return [
        f"{least:.7g} {most:.7g} {b64encode(column.tobytes()).decode()}"
        for least, most, column in zip(low, high, codes.T, strict=True)
    ]
