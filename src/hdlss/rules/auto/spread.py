"""The member that sees spread: how far a sample lies from the middle of the training data."""

import numpy as np

from hdlss.model.views import ClippedLinear, Radius, z_scores
from hdlss.numerics.arrays import Floats
from hdlss.rules.auto.order_statistics import winsorised_moments
from hdlss.rules.auto.standardised import Z_LIMIT, Scaling
from hdlss.rules.auto.training import Bloc, Member, Merged, Training

_SCEPTICISM = 10.0  # the odds against spread mattering
_LARGEST_PRIOR = 50.0  # about that of all other members together


def spread_bloc(training: Training, scaling: Scaling) -> Bloc:
    """Fit LDA on the log radius. Features stay unscaled: a learned scale inflates new samples."""
    n, radius = len(training.rows) / scaling.redundancy(training), Radius(scaling.centre)
    # A row and its replicates draw the centre towards them, which a new sample would not.
    radii = radius.apply(training.X)[training.rows] + np.log((n + 1) / (n - 1))
    centre, deviation, _ = winsorised_moments(radii)
    scale = np.where(deviation > 1e-6, deviation, np.inf)
    z = z_scores(radii, centre, scale, Z_LIMIT).astype(np.float64)

    held_out = []
    for split in training.splits:
        means = split.averages.T @ z[split.train]
        variance = np.mean((z[split.train] - means[split.labels]) ** 2) + 0.1 / n
        middle = means.mean()
        precision = 1 / (variance + means.var())
        weights = (means - middle) * precision
        offsets = -(weights * (means + middle) / 2)[:, 0]
        held_out.append((z[split.test] @ weights.T + offsets)[None])
    # The loop ended on the final fit.

    def merge(votes: Floats) -> Merged:
        score = ClippedLinear(centre, scale, Z_LIMIT, votes[0] * weights, votes[0] * offsets)
        return Merged((radius, score), np.zeros(training.X.shape[1], dtype=np.float32))

    # With a single feature there is no selection to correct, so the fit to all rows is evidence,
    # and sharper than a few held-out scores: its Bayes factor (by BIC) is the member's prior.
    explained = np.mean((means[split.labels] - z.mean()) ** 2)
    log_odds = (n * np.log1p(explained / variance) - (len(means) - 1) * np.log(n)) / 2
    prior = np.exp(min(log_odds - np.log(_SCEPTICISM), np.log(_LARGEST_PRIOR)))
    member = Member("spread", "distance from the centre of the training samples", prior)
    return Bloc([member], held_out[:-1], merge)
