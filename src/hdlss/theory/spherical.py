"""Horikawa's designs: two round classes that differ in spread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chndtr, ndtr

from hdlss.errors import InputError, check_count
from hdlss.numerics.arrays import Floats, Ints
from hdlss.theory.checks import check_range
from hdlss.theory.gaussian import GaussianClasses, Seed, layout

# Past this noncentrality the chi-square is normal to 1e-4, and its series loses accuracy.
NEARLY_NORMAL = 1e7


@dataclass(frozen=True)
class SphericalClasses:
    """Class 0 is N(0, I); class 1 has mean `shift` and deviation `spread` in every feature.

    Parameters
    ----------
    n_features : int
    shift : float
    spread : float
    """

    n_features: int
    shift: float = 0.0
    spread: float = 1.0

    def __post_init__(self) -> None:
        check_range("n_features", self.n_features, 1)
        check_range("the size of shift", abs(self.shift), 0)
        check_range("spread", self.spread, 1e-9)

    def sample(
        self, sizes: Sequence[int], runs: int | None = None, random_state: Seed = 0
    ) -> tuple[Floats, Ints]:
        """Draw samples, as `GaussianClasses.sample` does."""
        means = np.outer([0, self.shift], np.ones(self.n_features))
        return GaussianClasses(means, [[1.0], [self.spread]]).sample(sizes, runs, random_state)

    def bayes_score(self, X: ArrayLike, prior: float = 0.5) -> Floats:
        """Return the true log odds of class 1, whose share of the population is `prior`."""
        X = np.asarray(X, dtype=np.float64)
        if X.shape[-1:] != (self.n_features,):
            raise InputError(f"X has shape {X.shape}, but there are {self.n_features} features")
        from_second = (X - self.shift) / self.spread
        return (np.vecdot(X, X) - np.vecdot(from_second, from_second)) / 2 + self._head_start(prior)

    def bayes_error(self, prior: float = 0.5) -> Floats:
        """Return the error on each class of the best possible rule, ``bayes_score(X) > 0``.

        Its boundary is a sphere around the tighter class, or a plane if the spreads are equal.
        For identical classes of equal prior it is a coin toss.
        """
        d, variance = self.n_features, self.spread**2
        gap, narrowing, start = d * self.shift**2, 1 - variance, self._head_start(prior)
        if gap == 0 and narrowing == 0:
            return np.array([1 + np.sign(start), 1 - np.sign(start)]) / 2
        if gap >= NEARLY_NORMAL * narrowing**2:
            centres = [-(d * narrowing + gap) / variance, gap - d * narrowing]
            variances = [(gap + d * narrowing**2 / 2) / variance**2]
            variances.append(gap * variance + d * narrowing**2 / 2)
            return ndtr((np.divide(centres, 2) + start) / np.sqrt(variances) * [1, -1])
        off_centre = gap / narrowing**2
        radius_squared = max(0.0, variance * (off_centre + 2 * start / narrowing))
        inside = chndtr(
            radius_squared / np.array([1, variance]), d, off_centre * np.r_[1, variance]
        )
        errors = np.array([inside[0], 1 - inside[1]])
        return errors if narrowing > 0 else 1 - errors

    def _head_start(self, prior: float) -> float:
        check_range("prior", prior, 1e-9, 1 - 1e-9)
        return float(np.log(prior / (1 - prior)) - self.n_features * np.log(self.spread))


def sample_uniform(
    n_features: int,
    half_widths: Sequence[float],
    sizes: Sequence[int],
    runs: int | None = None,
    random_state: Seed = 0,
) -> tuple[Floats, Ints]:
    """Draw two classes whose features are uniform within ``half_widths[k]`` of zero.

    The other parameters and the result are those of `GaussianClasses.sample`.
    """
    check_count("n_features", n_features, 1)
    if np.shape(half_widths) != (2,):
        raise InputError(f"half_widths needs one for each of two classes, not {half_widths}")
    y, shape = layout(sizes, runs)
    X = np.random.default_rng(random_state).uniform(-1, 1, (*shape, n_features))
    X *= np.asarray(half_widths)[y, None]
    return X, y


@dataclass(frozen=True)
class SpanNoise:
    """Standard normal points in d dimensions, written in at most n + 2 coordinates.

    A round Gaussian looks the same in every orthonormal basis. Take the line through the class
    means as the first axis and let each of the n training points add one more (Bartlett's
    decomposition). What is left of a test point is at right angles to them all, so only its
    length matters: the last coordinate. Distances from any point to a training point or a class
    mean then have exactly the joint law they have in d dimensions, at a cost free of d.
    """

    n_features: int
    train: Floats  # runs x n x width
    test: Floats  # runs x m x width

    @classmethod
    def draw(
        cls, n_features: int, n_train: int, n_test: int, runs: int, rng: np.random.Generator
    ) -> "SpanNoise":
        """Draw `runs` independent sets of training and test points."""
        width = min(n_features, n_train + 2)
        train = rng.standard_normal((runs, n_train, width))
        test = rng.standard_normal((runs, n_test, width))
        if width < n_features:
            order = np.arange(n_train)
            train = np.tril(train)
            train[:, order, order + 1] = np.sqrt(
                rng.chisquare(n_features - 1 - order, (runs, n_train))
            )
            test[..., -1] = np.sqrt(rng.chisquare(n_features - 1 - n_train, (runs, n_test)))
        return cls(n_features, train, test)

    def placed(self, noise: Floats, shift: ArrayLike, spread: ArrayLike) -> Floats:
        """Move `train` or `test` to a class; `shift` and `spread` may differ by point."""
        points = noise * np.asarray(spread)[..., None]
        points[..., 0] += np.multiply(shift, np.sqrt(self.n_features))
        return points
