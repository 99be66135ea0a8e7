"""Remove scatter and baselines from spectra."""

from hdlss.errors import InputError
from hdlss.model.preparation import CentreRows, InPlace, savitzky_golay
from hdlss.numerics.arrays import Table
from hdlss.preprocessing.base import Preparer


class SNV(Preparer):
    """Standard normal variate: give each spectrum a mean of 0 and a standard deviation of 1."""

    def learn(self, X: Table) -> list[InPlace]:
        return [CentreRows(scale=True)]


class SavitzkyGolay(Preparer):
    """Smooth or differentiate each spectrum by fitting a polynomial in a sliding window.

    The result is that of ``scipy.signal.savgol_filter``. Columns must be in the order of the axis.

    Parameters
    ----------
    window : int
        The odd number of points in the window. It shrinks to fit a shorter spectrum.
    degree : int
        The degree of the polynomial, below `window`.
    derivative : int
        0 smooths, 1 also removes a constant baseline, and 2 a sloping one.
    """

    def __init__(self, window: int = 11, degree: int = 2, derivative: int = 1) -> None:
        self.window = window
        self.degree = degree
        self.derivative = derivative

    def learn(self, X: Table) -> list[InPlace]:
        if self.window % 2 != 1 or not 0 <= self.derivative <= self.degree < self.window:
            raise InputError(f"{self!r} needs an odd window, and derivative <= degree < window.")
        window = min(self.window, X.shape[1] - 1 + X.shape[1] % 2)
        return [savitzky_golay(window, min(self.degree, window - 1), self.derivative)]
