"""What a model says of new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.model.calls import at_prevalence
from hdlss.model.reasons import Reasons
from hdlss.numerics.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model says of new samples.

    Attributes
    ----------
    samples : list of str
    predicted : ndarray of shape (n_samples,)
    probabilities : ndarray of shape (n_samples, n_classes)
        In the order of `classes`.
    classes : ndarray
    doubts : list of str
        For each sample, the reasons to doubt its class, joined by "; ", or "" if there are none.
    unusual : ndarray of bool
        Which samples have a doubt.
    notes : list of str
        What was ignored, filled or found unusual.
    plausible : ndarray of bool, of shape (n_samples, n_classes)
        The classes that cannot be ruled out. Each class stays plausible for 90% of its own samples.
    positive : object or None
        The positive one of two classes.
    reasons : list or None
        With ``explain=True``, for each sample its strongest features for the call (`supporting`)
        and against it (`opposing`), or else the `nearest` training samples.
    """

    samples: list[str]
    predicted: NDArray[Any]
    probabilities: Floats
    classes: NDArray[Any]
    doubts: list[str]
    notes: list[str]
    plausible: Bools
    positive: Any = None
    reasons: list[Reasons] | None = None

    @property
    def unusual(self) -> Bools:
        return np.array([bool(text) for text in self.doubts])

    def at_prevalence(self, prevalence: float) -> Floats:
        """Return the probabilities where this share of samples is positive, rather than half."""
        logs = np.log(np.maximum(self.probabilities, np.finfo(float).tiny))
        return at_prevalence(logs, prevalence, int(np.argmax(self.classes == self.positive)))
