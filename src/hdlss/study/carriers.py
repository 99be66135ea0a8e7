"""Whether one to three features carry the whole result."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from hdlss.evaluation.held_out import HeldOut
from hdlss.numerics.arrays import Ints
from hdlss.study.features import RELIABLE_FDR, Features
from hdlss.study.setup import Setup

MOST_CARRIERS = 3
#: Features stand out if their evidence, in standard errors, is this many times the next one's.
LEAD = 1.3
#: They carry the result if less than this share of the gain over guessing is left without them.
LEFT_OVER = 0.5


@dataclass(frozen=True)
class Carriers:
    """The one to three features without which most of the result is gone."""

    features: tuple[str, ...]
    #: The method's cross-validated error on all other features, and its 95% interval.
    balanced_error: float
    interval: tuple[float, float]


def find_carriers(setup: Setup, features: Features | None, held_out: HeldOut) -> Carriers | None:
    """Cross-validate the method again without the features that stand out, if some do."""
    if features is None or held_out.interval()[1] >= setup.design.chance:
        return None
    if setup.settings.markers is not None:
        return None
    if not len(columns := _outstanding(features)):
        return None
    method, chance = setup.method.procedure, setup.design.chance
    without = replace(method.bare(), preparation=method.preparation.without(columns))
    rest = without.held_out(setup.workspace, setup.design, setup.folds, "Without the top features")
    if chance - rest.balanced_error() >= LEFT_OVER * (chance - held_out.balanced_error()):
        return None
    return Carriers(tuple(map(features.title, columns)), rest.balanced_error(), rest.interval())


def _outstanding(features: Features) -> Ints:
    """Return the top features down to the last clear gap, or all that differ if those are few."""
    top = features.order[: MOST_CARRIERS + 1]
    evidence = -ndtri(np.maximum(features.p_value[top], 1e-300) / 2)
    found = features.fdr[top] <= RELIABLE_FDR
    varying = np.count_nonzero(features.p_value < 1)
    gaps = found[:-1] & (evidence[:-1] >= LEAD * evidence[1:])
    if not gaps.any():
        gaps = found[:-1] & ~found[1:]
    count = np.flatnonzero(gaps).max(initial=-1) + 1
    return top[: count * (varying > 2 * count)]
