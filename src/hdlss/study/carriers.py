"""Whether one to three features carry the whole result."""

import numpy as np
from scipy.special import ndtri

from hdlss.evaluation.interval import error_interval
from hdlss.numerics.arrays import Ints
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.base import Rule
from hdlss.study.description import Description
from hdlss.study.features import RELIABLE_FDR
from hdlss.study.material import Material
from hdlss.study.parts import Carriers, Features, Performance

MOST_CARRIERS = 3
#: Features stand out if their evidence, in standard errors, is this many times the next one's.
LEAD = 1.3
#: They carry the result if less than this share of the gain over guessing is left without them.
LEFT_OVER = 0.5


def find_carriers(
    material: Material, method: Rule, seen: Description, performance: Performance
) -> Carriers | None:
    """Cross-validate the method again without the features that stand out, if some do."""
    features, design, chance = seen.features, seen.design, performance.chance
    if features is None or performance.interval[1] >= chance:
        return None
    columns = _outstanding(features)
    if not len(columns):
        return None
    (scores,) = material.without(columns).held_out(
        [method], seen.folds, design.groups, "Without the top features"
    )
    wrong = seen.folds.pool(scores.argmax(axis=2)) != design.labels
    error = float(wrong.mean(axis=0) @ balanced_weights(design.labels))
    if chance - error >= LEFT_OVER * (chance - performance.balanced_error):
        return None
    interval = error_interval(wrong, design.labels, design.units)
    return Carriers(tuple(map(features.title, columns)), error, interval)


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
