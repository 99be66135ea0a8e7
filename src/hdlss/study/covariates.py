"""What the features add to the variables that are known for every sample."""

from dataclasses import dataclass

from hdlss.data.finding import Finding
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.tested_values import TestedValues
from hdlss.procedure.covariates import covariates_alone
from hdlss.study.added_signal import added_p_value
from hdlss.study.setup import Setup
from hdlss.study.significance import LEVEL


@dataclass(frozen=True)
class CovariateComparison:
    """Three balanced errors on the same folds."""

    names: tuple[str, ...]
    alone: float
    features: float
    both: float
    #: The 95% intervals of the three.
    intervals: dict[str, tuple[float, float]]
    #: That the features add to the covariates; None if that cannot be tested.
    p_value: float | None


def covariates_p_value(setup: Setup, values: TestedValues | None) -> float | None:
    """Test that the features add to the covariates, if there are any."""
    variables = setup.workspace.inputs.variables
    return added_p_value(setup, values, variables) if variables else None


def compare_with_covariates(
    setup: Setup, features: HeldOut, both: HeldOut, p_value: float | None
) -> tuple[CovariateComparison | None, list[Finding]]:
    """Set the covariates alone beside the method without and with them."""
    if not (variables := setup.workspace.inputs.variables):
        return None, []
    names = tuple(one.name for one in variables)
    scores = {
        "alone": covariates_alone(variables, setup.design, setup.folds),
        "features": features,
        "both": both,
    }
    alone, own, together = (one.balanced_error() for one in scores.values())
    intervals = {name: one.interval() for name, one in scores.items()}
    comparison = CovariateComparison(names, alone, own, together, intervals, p_value)
    adds = p_value is not None and p_value <= LEVEL
    if adds or alone >= setup.design.chance - scores["alone"].standard_error():
        return comparison, []
    return comparison, [Finding("covariates-suffice", "serious", names=names, p_value=p_value)]
