"""Classification when features far outnumber samples."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that the command starts without NumPy or scikit-learn.
_EXPORTS = {
    "api.analyze": ["analyze"],
    "api.results": ["Study", "Validation"],
    "api.validate": ["validate"],
    "errors": ["InputError", "ReadingWarning"],
    "evaluation.cross_validation": ["CrossValidation", "cross_validate"],
    "evaluation.geometry": ["hubness", "negative_eigenfraction"],
    "evaluation.permutation": ["PermutationTest", "permutation_test"],
    "data.dataset": ["Dataset"],
    "io.model_file": ["load", "save"],
    "io.read": ["read"],
    "numerics.distances": ["pairwise_distances"],
    "model.model": ["Model"],
    "model.prediction": ["Prediction"],
    "rules.auto.classifier": ["AutoClassifier"],
    "rules.canonical": ["CanonicalLDA"],
    "rules.diagonal": ["DiagonalLDA", "DiagonalQDA"],
    "rules.dissimilarity_space": ["DissimilaritySpace"],
    "rules.embedding": ["PseudoEuclideanEmbedding"],
    "rules.fair": ["FAIR"],
    "rules.fisher": ["FisherLDA"],
    "rules.geometric": ["DBDA", "GQDA"],
    "rules.neighbours": ["MADD", "DissimilarityNN", "NearestNeighbor"],
    "rules.selectors": ["SelectCAT", "SelectModeratedF", "cat_scores", "moderated_f"],
    "rules.shrinkage": ["ShrinkageLDA"],
    "rules.shrunken_centroids": ["ShrunkenCentroids"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
_PUBLIC_PACKAGES = ["preprocessing", "theory"]

__all__ = [*_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name in _PUBLIC_PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted([*__all__, *_PUBLIC_PACKAGES, "__version__"])
