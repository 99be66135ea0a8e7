"""The cut-off of the saved model, and what it achieved on held-out samples."""

from dataclasses import dataclass

from hdlss.model.calls import threshold
from hdlss.model.model import Model
from hdlss.study.performance import Performance
from hdlss.study.setup import Setup


@dataclass(frozen=True)
class OperatingPoint:
    """The rates are those of cut-offs that were chosen inside each fold."""

    #: The probability above which the model calls the positive class.
    threshold: float
    sensitivity: float
    sensitivity_interval: tuple[float, float]
    specificity: float
    specificity_interval: tuple[float, float]


def operating_point(setup: Setup, model: Model, performance: Performance) -> OperatingPoint | None:
    """Describe the cut-off, if one was asked for."""
    if setup.method.procedure.cut_off is None or (positive := setup.design.positive) is None:
        return None
    decision = (model.covariates or model).decision
    assert decision is not None
    return OperatingPoint(
        threshold(decision.offsets, positive),
        float(performance.sensitivity[positive]),
        tuple(performance.sensitivity_intervals[positive].tolist()),
        float(performance.specificity[positive]),
        tuple(performance.specificity_intervals[positive].tolist()),
    )
