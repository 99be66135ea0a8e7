"""Classification when features far outnumber samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the same names, for editors and the manual
    from hdlss.api.analyze import analyze as analyze
    from hdlss.api.results import Study as Study
    from hdlss.api.results import Validation as Validation
    from hdlss.api.validate import validate as validate
    from hdlss.data.dataset import Dataset as Dataset
    from hdlss.errors import InputError as InputError
    from hdlss.errors import ReadingWarning as ReadingWarning
    from hdlss.evaluation.cross_validation import CrossValidation as CrossValidation
    from hdlss.evaluation.cross_validation import cross_validate as cross_validate
    from hdlss.evaluation.geometry import hubness as hubness
    from hdlss.evaluation.geometry import negative_eigenfraction as negative_eigenfraction
    from hdlss.evaluation.permutation import PermutationTest as PermutationTest
    from hdlss.evaluation.permutation import permutation_test as permutation_test
    from hdlss.io.model_file import load as load
    from hdlss.io.model_file import save as save
    from hdlss.io.read import read as read
    from hdlss.model.model import Model as Model
    from hdlss.model.model import Prediction as Prediction
    from hdlss.numerics.distances import pairwise_distances as pairwise_distances
    from hdlss.rules.auto.classifier import AutoClassifier as AutoClassifier
    from hdlss.rules.canonical import CanonicalLDA as CanonicalLDA
    from hdlss.rules.diagonal import DiagonalLDA as DiagonalLDA
    from hdlss.rules.diagonal import DiagonalQDA as DiagonalQDA
    from hdlss.rules.dissimilarity_space import DissimilaritySpace as DissimilaritySpace
    from hdlss.rules.embedding import PseudoEuclideanEmbedding as PseudoEuclideanEmbedding
    from hdlss.rules.fair import FAIR as FAIR
    from hdlss.rules.fisher import FisherLDA as FisherLDA
    from hdlss.rules.geometric import DBDA as DBDA
    from hdlss.rules.geometric import GQDA as GQDA
    from hdlss.rules.neighbours import MADD as MADD
    from hdlss.rules.neighbours import DissimilarityNN as DissimilarityNN
    from hdlss.rules.neighbours import NearestNeighbor as NearestNeighbor
    from hdlss.rules.selectors import SelectCAT as SelectCAT
    from hdlss.rules.selectors import SelectModeratedF as SelectModeratedF
    from hdlss.rules.selectors import cat_scores as cat_scores
    from hdlss.rules.selectors import moderated_f as moderated_f
    from hdlss.rules.shrinkage import ShrinkageLDA as ShrinkageLDA
    from hdlss.rules.shrunken_centroids import ShrunkenCentroids as ShrunkenCentroids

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
    "model.model": ["Model", "Prediction"],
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
