"""Bring another platform's values, be they in other units, logs or ratios, to the model's scale."""

from dataclasses import replace

import numpy as np

from hdlss.data.finding import Finding
from hdlss.model.baseline import FEWEST_IN_COHORT, Baseline
from hdlss.model.guards import AbundanceProfile
from hdlss.model.preparation import Blank, CentreRows, Fill, InPlace, Log, ScaleToTotal, prepared
from hdlss.model.site_views import Rescale
from hdlss.numerics.arrays import Floats

Steps = tuple[InPlace, ...]

#: Spreads within this factor of training's may be due to the mix of classes.
SAME_SPREAD = 1.5
FEWEST_FOR_A_GAIN = 3
SKEWED = 3.0  # how much further amounts reach above their median than below it
_TRIED_ROWS, _TRIES = 20, 12


def converted(
    steps: Steps, baseline: Baseline, X: Floats, faint: bool
) -> tuple[Steps, list[Finding]]:
    """Return the preparation that gives these samples the level and spread of training.

    `faint` says that gaps stand for readings too low to detect.
    """
    end = len(steps)
    while end and isinstance(steps[end - 1], Fill | Blank):
        end -= 1
    front, findings = _right_logs(steps[:end], baseline, X[:_TRIED_ROWS])
    values = prepared(front, X)
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    means = np.nansum(values, axis=0, dtype=float) / np.maximum(counts, 1)
    variance = np.nansum(np.square(values - means), axis=0) / np.maximum(counts - 1, 1)
    # Features with many gaps show only their upper values.
    whole = (counts >= np.median(counts[counts > 0])) & (baseline.variance > 0)
    if not whole.any():
        return steps, []
    gain = 1.0
    if len(X) >= FEWEST_FOR_A_GAIN and (varying := whole & (variance > 0)).any():
        usual = baseline.variance + np.square(baseline.gaps).mean(axis=0) / 2
        ratio = float(np.sqrt(np.median(usual[varying] / variance[varying])))
        gain = ratio if abs(np.log(ratio)) > np.log(SAME_SPREAD) else 1.0
    offset = float(np.mean((baseline.centre - gain * means)[whole]))

    own = (counts >= FEWEST_IN_COHORT) & (not faint)
    back = (
        replace(step, values=np.where(own, gain * means + offset, step.values))
        if isinstance(step, Fill)
        else step
        for step in steps[end:]
    )
    findings.append(Finding("adapted-scale", gain=gain, offset=offset))
    return (*front, Rescale(gain, offset), *back), findings


def _right_logs(steps: Steps, baseline: Baseline, X: Floats) -> tuple[Steps, list[Finding]]:
    """Return steps that take logs once: the samples may have them already, or lack them."""
    logs = [place for place, step in enumerate(steps) if isinstance(step, Log)]
    if not logs:
        low, middle, high = np.nanquantile(X, [0.01, 0.5, 0.99])
        amounts = low >= 0 and high - middle > SKEWED * (middle - low)
        if amounts and not steps and _are_logs(baseline.centre[None]):
            return (Log(float(np.quantile(X[X > 0], 0.01))),), [Finding("adapted-takes-logs")]
        return steps, []
    if _are_logs(X):
        return steps[logs[-1] + 1 :], [Finding("adapted-skips-logs")]
    if any(isinstance(step, ScaleToTotal | CentreRows) for step in steps):
        return steps, []
    # The log's offset is in the units of training. The level rises by at most one per doubling.
    gain = 1.0
    for _ in range(_TRIES):
        excess = prepared(steps, X * gain) - baseline.centre
        gain /= 2 ** float(np.nanmedian(excess))
    return (Rescale(gain, 0.0), *steps), [Finding("adapted-units", gain=gain)]


def _are_logs(X: Floats) -> bool:
    return bool(AbundanceProfile().apply(X).mean() > 0.5)
