"""The member that sees spread: how far a sample lies from the middle of the training data."""

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.predictor.views import ClippedLinear, Radius, z_scores
from hdlss.rules.auto.standardised import Z_LIMIT, Scaling, winsorised_moments
from hdlss.rules.auto.training import Bloc, Member, Merged, Training

SPREAD = Member("spread", "distance from the centre of the training samples", prior=4.0)


def spread_bloc(training: Training, scaling: Scaling) -> Bloc:
    """Fit LDA on the log radius. Features stay unscaled: a learned scale inflates new samples."""
    n, radius = len(training.rows), Radius(scaling.centre)
    # A row draws the centre towards itself, which a new sample like it would not.
    radii = radius.apply(training.X)[training.rows] + np.log((n + 1) / (n - 1))
    centre, deviation, _ = winsorised_moments(radii)
    scale = np.where(deviation > 1e-6, deviation, np.inf)
    z = z_scores(radii, centre, scale, Z_LIMIT).astype(np.float64)

    held_out = []
    for split in training.splits:
        means = split.averages.T @ z[split.train]
        variance = np.mean((z[split.train] - means[split.labels]) ** 2) + 1 / n
        middle = means.mean()
        precision = 1 / (variance + means.var())
        weights = (means - middle) * precision
        offsets = -(weights * (means + middle) / 2)[:, 0]
        held_out.append(z[split.test] @ weights.T + offsets)

    def merge(votes: Floats) -> Merged:
        score = ClippedLinear(centre, scale, Z_LIMIT, votes[0] * weights, votes[0] * offsets)
        return Merged((radius, score), np.zeros(training.X.shape[1], dtype=np.float32))

    return Bloc([SPREAD], np.concatenate(held_out)[None], merge)
