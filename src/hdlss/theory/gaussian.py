"""Two Gaussian classes whose correlation is applied without forming a d x d matrix."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigvalsh_tridiagonal
from scipy.special import ndtr

from hdlss.errors import InputError, check_count
from hdlss.numerics.arrays import Floats, Ints
from hdlss.theory.checks import check_range, check_sizes

Seed = int | Sequence[int] | np.random.Generator | None


class GaussianClasses:
    """Two Gaussian classes, labelled 0 and 1, with one correlation matrix.

    Parameters
    ----------
    means : array of shape (2, d)
        The mean of each class.
    spreads : float or array that broadcasts to (2, d)
        Standard deviations, by feature, by class or both.
    rho : float
        The correlation of neighbouring features, from 0 to 1.
    structure : {"autoregressive", "equicorrelated"}
        Features i and j correlate at ``rho ** abs(i - j)``, or all at `rho`.
    block : int, optional
        Correlate only within runs of this many features. It must divide d.
    """

    def __init__(
        self,
        means: ArrayLike,
        spreads: ArrayLike = 1.0,
        rho: float = 0.0,
        structure: Literal["autoregressive", "equicorrelated"] = "autoregressive",
        block: int | None = None,
    ) -> None:
        self.means = np.asarray(means, dtype=np.float64)
        if self.means.ndim != 2 or len(self.means) != 2 or not self.means.size:
            raise InputError(f"means needs one row for each of two classes, not {self.means.shape}")
        self.n_features: int = self.means.shape[1]
        try:
            self.spreads = np.broadcast_to(np.asarray(spreads, dtype=np.float64), self.means.shape)
        except ValueError as error:
            raise InputError(
                f"spreads of shape {np.shape(spreads)} do not fit means of shape {self.means.shape}"
            ) from error
        if not (np.isfinite(self.means + self.spreads).all() and (self.spreads > 0).all()):
            raise InputError("means must be finite, and spreads finite and above zero")
        check_range("rho", rho, 0, 1)
        if structure not in ("autoregressive", "equicorrelated"):
            raise InputError(
                f"structure is 'autoregressive' or 'equicorrelated', not {structure!r}"
            )
        self.rho, self.structure = rho, structure
        self.block = self.n_features if block is None else block
        if self.block < 1 or self.n_features % self.block:
            raise InputError(f"block must divide the {self.n_features} features; {block} does not")

    def sample(
        self, sizes: Sequence[int], runs: int | None = None, random_state: Seed = 0
    ) -> tuple[Floats, Ints]:
        """Draw ``sizes[k]`` samples of class k.

        Returns
        -------
        X : array of shape (n, d), or (runs, n, d) if `runs` is given
        y : array of shape (n,)
        """
        rng = np.random.default_rng(random_state)
        y, shape = layout(sizes, runs)
        X = self._correlate(rng.standard_normal((*shape, self.n_features)), rng)
        for k, rows in enumerate(np.split(X, [sizes[0]], axis=-2)):
            rows *= self.spreads[k]
            rows += self.means[k]
        return X, y

    def linear_error(self, rule: Any) -> Floats:
        """Return the exact error of a linear rule on each class.

        Parameters
        ----------
        rule : fitted two-class estimator, or (weights, offset)
            Anything with ``coef_`` and ``intercept_``, scikit-learn's linear models included. It
            answers class 1 where ``weights @ x + offset`` is positive. Weights of shape (..., d)
            with offsets of shape (...) stand for many rules at once.

        Returns
        -------
        array of shape (..., 2)
        """
        weights, offset = _coefficients(rule)
        if weights.shape[-1:] != (self.n_features,):
            raise InputError(
                f"the rule has weights of shape {weights.shape}, "
                f"but the classes have {self.n_features} features"
            )
        centres = weights @ self.means.T + offset[..., None]
        widths = np.sqrt(self._variance_along(weights[..., None, :] * self.spreads))
        # A constant score has no width, and ties go to class 0.
        margins = np.where(centres > 0, np.inf, -np.inf)
        np.divide(centres, widths, out=margins, where=widths > 0)
        return ndtr(margins * [1, -1])

    def eigenvalue_range(self) -> tuple[float, float]:
        """Return the smallest and the largest eigenvalue of the correlation matrix."""
        rho, size = self.rho, self.block
        if size == 1:
            return 1.0, 1.0
        if self.structure == "equicorrelated" or rho == 1:
            return 1 - rho, 1 + (size - 1) * rho
        # The inverse of an autoregressive correlation is tridiagonal.
        diagonal = np.r_[1, np.full(size - 2, 1 + rho**2), 1]
        beside = np.full(size - 1, -rho)
        ends = [
            eigvalsh_tridiagonal(diagonal, beside, select="i", select_range=(i, i))[0]
            for i in (size - 1, 0)
        ]
        return float((1 - rho**2) / ends[0]), float((1 - rho**2) / ends[1])

    def _blocks(self, values: Floats) -> Floats:
        return values.reshape(*values.shape[:-1], self.n_features // self.block, self.block)

    def _correlate(self, noise: Floats, rng: np.random.Generator) -> Floats:
        if self.rho == 0:
            return noise
        blocks = self._blocks(noise)
        if self.structure == "equicorrelated":
            blocks *= np.sqrt(1 - self.rho)
            blocks += np.sqrt(self.rho) * rng.standard_normal((*blocks.shape[:-1], 1))
            return noise
        blocks[..., 1:] *= np.sqrt(1 - self.rho**2)
        return self._carry(blocks)

    def _variance_along(self, weights: Floats) -> Floats:
        """Return w'Rw for each row of weights."""
        blocks = self._blocks(weights)
        squares = np.vecdot(weights, weights)
        if self.structure == "equicorrelated":
            return (1 - self.rho) * squares + self.rho * (blocks.sum(axis=-1) ** 2).sum(axis=-1)
        return np.maximum(2 * np.vecdot(weights, self._carry(blocks)) - squares, 0)

    def _carry(self, blocks: Floats) -> Floats:
        """Add to each value `rho` times the result before it, and join the blocks again."""
        from scipy.signal import lfilter  # slow to import

        return lfilter([1.0], [1.0, -self.rho], blocks).reshape(*blocks.shape[:-2], self.n_features)


def layout(sizes: Sequence[int], runs: int | None) -> tuple[Ints, tuple[int, ...]]:
    """Return the labels of a simulated sample, and its shape without the feature axis."""
    check_sizes(sizes)
    for size in sizes:
        check_count("each class size", size, 0)
    y = np.repeat([0, 1], sizes)
    if runs is None:
        return y, (len(y),)
    check_count("runs", runs, 1)
    return y, (runs, len(y))


def _coefficients(rule: Any) -> tuple[Floats, Floats]:
    if isinstance(rule, tuple):
        weights, offset = rule
        return np.asarray(weights, dtype=np.float64), np.asarray(offset, dtype=np.float64)
    if not hasattr(rule, "coef_") or len(np.atleast_2d(rule.coef_)) != 1:
        raise InputError(
            f"{type(rule).__name__} is not a fitted linear rule for two classes: "
            "it needs coef_ and intercept_, or pass (weights, offset)"
        )
    return np.ravel(rule.coef_).astype(np.float64), np.ravel(rule.intercept_)[0]
