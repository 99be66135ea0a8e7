"""Transformers that prepare raw measurements for a classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the same names, for editors and the manual
    from hdlss.preprocessing.filters import MissingFilter as MissingFilter
    from hdlss.preprocessing.filters import QCFilter as QCFilter
    from hdlss.preprocessing.imputation import Imputer as Imputer
    from hdlss.preprocessing.normalisation import CLR as CLR
    from hdlss.preprocessing.normalisation import PQN as PQN
    from hdlss.preprocessing.normalisation import LibrarySize as LibrarySize
    from hdlss.preprocessing.normalisation import LogTransform as LogTransform
    from hdlss.preprocessing.normalisation import MedianNormalizer as MedianNormalizer
    from hdlss.preprocessing.spectra import SNV as SNV
    from hdlss.preprocessing.spectra import SavitzkyGolay as SavitzkyGolay

# Names load on first use, so that the command's help can list transforms without scikit-learn.
_EXPORTS = {
    "filters": ["MissingFilter", "QCFilter"],
    "imputation": ["Imputer"],
    "normalisation": ["CLR", "PQN", "LibrarySize", "LogTransform", "MedianNormalizer"],
    "spectra": ["SNV", "SavitzkyGolay"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = [*_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
