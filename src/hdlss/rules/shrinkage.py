"""Discriminant analysis with James-Stein estimates, as in R's sda."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.summaries import Summaries
from hdlss.errors import check_choice
from hdlss.model.scores import Linear
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, Table
from hdlss.numerics.moments import VARIANCE_FLOOR, class_moments
from hdlss.numerics.residuals import Residuals
from hdlss.rules.base import Rule
from hdlss.rules.linear_attributes import LinearAttributes

_NULL = 1e-12  # eigenvalues below this share of the largest are rounding


class ShrinkageEstimates:
    """Shrunken class frequencies, variances and correlations; rows labelled -1 are left out.

    The d x d correlation matrix is never formed: its powers act through the n x n Gram matrix of
    the residuals.
    """

    def __init__(
        self, X: Table, labels: Ints, diagonal: bool = False, equal_priors: bool = False
    ) -> None:
        moments = class_moments(X, labels, labels.max() + 1)
        counts, squares = moments.counts[0], moments.squares[0].sum(axis=0)
        self.n = n = counts.sum()

        shares, even = counts / n, 1 / len(counts)
        self.frequency_shrinkage = (
            1.0
            if equal_priors
            else _intensity(shares @ (1 - shares), (n - 1) * np.sum((shares - even) ** 2))
        )
        self.priors = shares + self.frequency_shrinkage * (even - shares)
        centre = self.priors @ moments.means[0]
        self.centre, self.shifts = moments.origin[0] + centre, moments.means[0] - centre

        varies = squares > 0
        self._residuals = Residuals(X, labels, moments, varies / np.sqrt(squares + ~varies))
        fourth_powers = np.empty_like(squares)

        def summarise(columns: slice, block: Floats) -> Floats | float:
            squared = block * block
            fourth_powers[columns] = np.einsum("ij,ij->j", squared, squared)
            return 0.0 if diagonal else block @ block.T

        self._gram = np.zeros((int(n), int(n)))
        for part in self._residuals.map(summarise):
            self._gram += part

        median = np.median(squares)
        relative = squares / (squares.max() or 1.0)  # fourth powers of raw values could overflow
        self.variance_shrinkage = _intensity(
            relative**2 @ (n * fourth_powers - 1),
            (n - 1) * np.sum((relative - median / (squares.max() or 1.0)) ** 2),
        )
        shrunken = squares + self.variance_shrinkage * (median - squares)
        between = moments.sums_of_squares()[0][0]
        variances = np.maximum(shrunken, VARIANCE_FLOOR * between) / moments.freedom[0]
        constant = ~varies & (between == 0)
        self.scale = ~constant / np.sqrt(variances + constant)

        self._varies = varies
        off_diagonal = np.sum(self._gram**2) - np.count_nonzero(varies)
        spread = n * (np.sum(self._gram.diagonal() ** 2) - fourth_powers.sum())
        uncorrelated = diagonal or np.count_nonzero(varies) < 2
        self.correlation_shrinkage = (
            1.0 if uncorrelated else _intensity(spread - off_diagonal, (n - 1) * off_diagonal)
        )

    def decorrelate(self, vectors: Floats, power: float) -> Floats:
        """Multiply K x d vectors by a negative power of the shrunken correlation matrix."""
        shrinkage = self.correlation_shrinkage
        if shrinkage == 1:
            return vectors
        projected = self._residuals.of_features(vectors)
        outside = shrinkage**power if shrinkage else 0.0
        if power == -1 and shrinkage > 1e-4:  # Woodbury's identity spares the eigenproblem
            ridge = shrinkage / (1 - shrinkage) * np.eye(len(self._gram))
            inside = -outside * np.linalg.solve(self._gram + ridge, projected.T).T
        else:
            values, axes = np.linalg.eigh(self._gram)
            real = values > _NULL * values[-1]
            values, axes = values[real], axes[:, real]
            change = ((shrinkage + (1 - shrinkage) * values) ** power - outside) / values
            inside = (projected @ axes * change) @ axes.T
        result = outside * vectors + self._residuals.of_samples(inside)
        return np.where(self._varies, result, vectors)

    def rule(self) -> Linear:
        """Return the linear discriminant of these estimates."""
        weights = self.decorrelate(self.shifts * self.scale, -1) * self.scale
        offsets = np.log(self.priors) - np.vecdot(weights, self.shifts) / 2
        return Linear(self.centre, weights, offsets)

    def cat(self) -> Floats:
        """Return the K x d correlation-adjusted t scores of the classes against their centre."""
        errors = np.sqrt((1 - self.priors) / (self.n * self.priors))
        return self.decorrelate(self.shifts * self.scale / errors[:, None], -0.5)


def _intensity(noise: float, distance: float) -> float:
    return 1.0 if distance <= 0 else float(min(1.0, max(0.0, noise / distance)))


class ShrinkageLDA(LinearAttributes, Rule):
    """Shrinkage discriminant analysis (Ahdesmaki and Strimmer, 2010), as in R's sda.

    Correlations shrink towards zero, variances towards their median and class frequencies
    towards equality, each by an intensity estimated from the data. Nothing needs tuning.

    Parameters
    ----------
    diagonal : bool
        Ignore the correlations.
    priors : {None, "equal"}
        By default the shrunken class frequencies, as in sda.

    Attributes
    ----------
    correlation_shrinkage_, variance_shrinkage_, frequency_shrinkage_ : float
        The three intensities, from 0 to 1.
    priors_ : ndarray
        The class priors used.
    """

    _skips_unlabelled_rows = True

    def __init__(self, diagonal: bool = False, *, priors: str | None = None) -> None:
        self.diagonal = diagonal
        self.priors = priors

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        check_choice("priors", self.priors, (None, "equal"))
        self._require_freedom(1, counts)

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        estimates = ShrinkageEstimates(data.X, labels, self.diagonal, self.priors == "equal")
        self.correlation_shrinkage_ = estimates.correlation_shrinkage
        self.variance_shrinkage_ = estimates.variance_shrinkage
        self.frequency_shrinkage_ = estimates.frequency_shrinkage
        self.priors_ = estimates.priors
        return [estimates.rule()]
