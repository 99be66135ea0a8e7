"""Features outside a panel, which show a shift far better than its few markers can."""

from dataclasses import dataclass, replace

import numpy as np

from hdlss.data.inputs import Inputs
from hdlss.errors import InputError
from hdlss.model.predictor import Predictor
from hdlss.model.preparation import InPlace, prepared
from hdlss.model.samples import as_numbers
from hdlss.model.scores import Select
from hdlss.model.shifts import Shift
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats, dense


@dataclass(frozen=True, eq=False)
class Witnesses(Step, kind="witnesses"):
    """A panel's `features` followed by some others of its table, which is `table_width` wide."""

    features: tuple[str, ...]
    table_width: int
    preparation: tuple[InPlace, ...]
    shifts: tuple[Shift, ...]

    def shift_decides(self, new: Inputs, scores: Floats, size: int, predictor: Predictor) -> Bools:
        """Mark the samples whose class a shift decides, if the data has all these features."""
        marks = np.zeros(len(scores), dtype=bool)
        places = {name: place for place, name in enumerate(new.column_names)}
        if not places.keys() >= set(self.features):
            return marks
        try:
            raw = dense(as_numbers(new.X[:, [places[name] for name in self.features]]))
        except InputError:  # the model does not need the others, so they may hold anything
            return marks
        raw = np.where(np.isinf(raw), np.nan, raw).astype(float)
        ready = prepared(self.preparation, raw)
        on_panel = replace(predictor, steps=(Select(np.arange(size)), *predictor.steps))
        for shift in self.shifts:
            marks |= shift.decides(raw, ready, scores, self.preparation, on_panel)
        return marks
