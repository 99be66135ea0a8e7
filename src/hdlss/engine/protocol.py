"""What the engine asks of a rule."""

from typing import Any, TypeGuard

from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints


class RuleProtocol:
    """A classifier that learns from checked samples and label codes, and can score whole folds.

    `held_out` must give what `learn` on each fold's training rows would give.
    """

    def check_samples(self, X: Any, training: bool = True) -> Any:
        """Return samples in the form that the other methods and the steps take."""
        raise NotImplementedError

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        """Refuse settings, or B x K class sizes, with which the rule cannot run."""

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        """Return the steps from samples to class scores; may set fitted attributes."""
        raise NotImplementedError

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        """Return B x m x K scores for folds that each train on every class."""
        raise NotImplementedError

    def is_batched(self) -> bool:
        """Whether `held_out` is much quicker on many folds at once than on one at a time."""
        return False

    def replaced_methods(self) -> set[str]:
        """Name the scikit-learn methods that a subclass has written anew."""
        raise NotImplementedError


def is_rule(model: Any) -> TypeGuard[RuleProtocol]:
    """Whether the protocol gives what the model's own `fit` and `predict` would."""
    return isinstance(model, RuleProtocol) and not model.replaced_methods()
