"""An interval for the error at one further site, from the errors at a few."""

import numpy as np
from scipy.special import stdtrit

from hdlss.numerics.arrays import Floats

#: Two or three sites say little of how sites vary, so this much is assumed, with the weight of so
#: many further sites. On the angular scale used, it is about ten points at an error of 25%.
USUAL_SPREAD, ASSUMED_SITES = 0.11, 3


def further_site_interval(
    forecast: float, errors: Floats, level: float = 0.95
) -> tuple[float, float]:
    """Return limits around a `forecast` that the held-out sites' `errors` gave."""
    angles, count = np.arcsin(np.sqrt(errors)), len(errors)
    freedom = count - 1 + ASSUMED_SITES
    variance = (count * angles.var() + ASSUMED_SITES * USUAL_SPREAD**2) / freedom
    reach = stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance * (1 + 1 / count))
    ends = np.arcsin(np.sqrt(forecast)) + np.array([-reach, reach])
    low, high = np.sin(np.clip(ends, 0, np.pi / 2)) ** 2
    return float(low), float(high)
