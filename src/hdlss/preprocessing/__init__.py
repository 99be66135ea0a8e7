"""Transformers that prepare raw measurements for a classifier."""

from importlib import import_module
from typing import Any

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
