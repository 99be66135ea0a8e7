"""Ridge regression on many samples in quadratic time, where factoring would take cubic.

The coefficients are sought among the targets and their repeated products with the kernel, a
Krylov subspace that serves every penalty. What it lacks acts as a little more penalty.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.numerics.jit import kernel

#: From kernels x b x n float32 vectors to their products, each with its own symmetric kernel.
Multiply = Callable[[Floats], Floats]

_FEWEST_SAMPLES = 600
_FEWEST_STEPS = 16
_EXTRA_DIRECTIONS = 16  # few targets find the leading eigenvectors more slowly
_ROUNDING = 3e-8  # of the largest eigenvalue, in float32


def worth_iterating(n: int, n_targets: int) -> bool:
    """Whether a subspace is quicker than factoring the n x n kernel."""
    return n > max(_FEWEST_SAMPLES, 5 * _FEWEST_STEPS * n_targets)


class Subspace(NamedTuple):
    """A kernel's singular values within a subspace, which flip its negative eigenvalues."""

    basis: Floats  # m x n
    axes: Floats  # m x r: the right singular vectors, in that basis
    sizes: Floats  # r
    reached: Floats  # b x r: the targets along the left singular vectors

    def coefficients(self, ridges: Floats) -> Floats:
        """Return the P x b x n coefficients of the kernel's columns, for each of P ridges."""
        along = self.reached / (self.sizes + ridges[:, None, None])
        return (along @ self.axes.T).astype(np.float32) @ self.basis

    def explained(self, ridges: Floats) -> Floats:
        """Return the P x b x b inner products of the targets with their fitted values."""
        return self.reached * (self.sizes / (self.sizes + ridges[:, None, None])) @ self.reached.T


def subspaces(multiply: Multiply, targets: Floats) -> list[Subspace]:
    """Explore several kernels at once, each from its own b x n targets."""
    count, width, n = targets.shape
    steps = _FEWEST_STEPS + _EXTRA_DIRECTIONS // width
    bases, images = np.empty((2, count, steps * width, n), dtype=np.float32)
    block = targets
    for start in range(0, steps * width, width):
        new = slice(start, start + width)
        bases[:, new] = block
        _orthonormalise(bases, start, start + width)
        block = images[:, new] = multiply(bases[:, new])
    return list(map(_subspace, bases, images, targets))


def _subspace(basis: Floats, images: Floats, targets: Floats) -> Subspace:
    images = images.astype(np.float64)
    squares, axes = np.linalg.eigh(images @ images.T)
    kept = squares > _ROUNDING**2 * squares[-1]
    sizes, axes = np.sqrt(squares[kept]), axes[:, kept]
    return Subspace(basis, axes, sizes, targets @ images.T @ axes / sizes)


@kernel(reorder=True)
def _orthonormalise(bases: Floats, start: int, stop: int) -> None:
    """Make some rows orthonormal to all before them; one that adds no direction becomes zero."""
    for g in range(len(bases)):
        for i in range(start, stop):
            row = bases[g, i]
            for least in (0.0, 0.25):  # the second sweep removes the rounding of the first
                for before in range(i):
                    other, overlap = bases[g, before], np.float32(0)
                    for j in range(len(row)):
                        overlap += row[j] * other[j]
                    for j in range(len(row)):
                        row[j] -= overlap * other[j]
                square = 0.0
                for j in range(len(row)):
                    square += np.float64(row[j]) ** 2
                scale = 1 / np.sqrt(square) if square > least else 0.0
                for j in range(len(row)):
                    row[j] *= scale
