"""What a fit produces."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats
from hdlss.numerics.probability import settle_ties, softmax


@dataclass(frozen=True, eq=False)
class Predictor:
    """Steps that lead from samples to one score per class; the highest score wins."""

    steps: tuple[Step, ...]
    classes: NDArray[Any]

    def scores(self, X: Any) -> Floats:
        """Return the n x K class scores."""
        return settle_ties(apply_steps(self.steps, X))

    def predict_proba(self, X: Any) -> Floats:
        """Return the softmax of the scores."""
        return softmax(self.scores(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of highest score; a tie goes to the first."""
        return self.classes[self.scores(X).argmax(axis=1)]
