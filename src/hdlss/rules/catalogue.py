"""The single rules by the names that ``--method`` takes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hdlss.rules.base import Rule
from hdlss.rules.canonical import CanonicalLDA
from hdlss.rules.diagonal import DiagonalLDA, DiagonalQDA
from hdlss.rules.fair import FAIR
from hdlss.rules.fisher import FisherLDA
from hdlss.rules.geometric import DBDA, GQDA
from hdlss.rules.neighbours import MADD, DissimilarityNN, NearestNeighbor
from hdlss.rules.shrinkage import ShrinkageLDA
from hdlss.rules.shrunken_centroids import ShrunkenCentroids


class Entry(NamedTuple):
    """A rule's name in reports, how to make it, and whether `make` takes a metric."""

    title: str
    make: Callable[..., Rule]
    takes_metric: bool = False


# Studies are judged by balanced error, so the rules that have priors get equal ones.
RULES = {
    "nearest-neighbor": Entry("Nearest neighbour", NearestNeighbor, True),
    "dissimilarity-nn": Entry("Dissimilarity NN", DissimilarityNN, True),
    "madd": Entry("MADD", MADD, True),
    "dbda": Entry("DBDA", DBDA, True),
    "gqda": Entry("GQDA", GQDA, True),
    "canonical-lda": Entry("Canonical rule", CanonicalLDA),
    "diagonal-lda": Entry("Naive Bayes", DiagonalLDA),
    "diagonal-qda": Entry("Diagonal QDA", DiagonalQDA),
    "fisher-lda": Entry("Fisher's rule", FisherLDA),
    "fair": Entry("FAIR", FAIR),
    "shrunken-centroids": Entry("Shrunken centroids", partial(ShrunkenCentroids, priors="equal")),
    "shrinkage-lda": Entry("Shrinkage LDA", partial(ShrinkageLDA, priors="equal")),
}
