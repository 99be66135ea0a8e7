"""From a model's scores to what it tells: a class, the plausible classes, and log odds."""

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import softmax

#: A class that is at least this share as probable as the best is never ruled out.
CLOSE_SECOND = 0.8


def class_odds(scores: Floats) -> Floats:
    """Return each class's log odds against the rest, which never round to certainty."""
    own = np.eye(scores.shape[-1], dtype=bool)
    return scores - np.logaddexp.reduce(np.where(own, -np.inf, scores[..., None, :]), axis=-1)


def called(scores: Floats, offsets: Floats | None) -> Ints:
    """Return each sample's class, once a cut-off's K `offsets` are added to its scores."""
    return (scores if offsets is None else scores + offsets).argmax(axis=-1)


def threshold(offsets: Floats, positive: int) -> float:
    """Return the probability above which a cut-off calls the positive one of two classes."""
    return float(softmax(-offsets)[positive])


def not_ruled_out(scores: Floats, floors: Floats, calls: Ints) -> Bools:
    """Mark the classes whose log odds reach their `floors`, any close second, and the call."""
    close = scores >= scores.max(axis=-1, keepdims=True) + np.log(CLOSE_SECOND)
    return (
        (class_odds(scores) >= floors) | close | (calls[..., None] == np.arange(scores.shape[-1]))
    )


def at_prevalence(scores: Floats, prevalence: float, positive: int) -> Floats:
    """Return the probabilities of two classes, from scores that take them as equally common."""
    if scores.shape[-1] != 2:
        raise InputError(f"A prevalence needs two classes, and the model has {scores.shape[-1]}.")
    if not 0 < prevalence < 1:
        raise InputError(f"A prevalence lies between 0 and 1, as in 0.05; {prevalence:g} does not.")
    return softmax(scores + np.log(np.where(np.arange(2) == positive, prevalence, 1 - prevalence)))
