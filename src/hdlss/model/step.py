"""What every step of a fitted model is."""

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from hdlss.errors import InputError

_KINDS: dict[str, type["Step"]] = {}


class Step:
    """One fitted operation, which treats each sample on its own.

    A step is a frozen dataclass declared as ``class Linear(Step, kind="linear")`` in this
    package. Its fields are numeric arrays, numbers, strings, None, other steps, or tuples and
    string-keyed dicts of these. Model files store `kind` and the fields, so neither may change
    without a migration.
    """

    kind: ClassVar[str]
    #: Whether the fields contain training samples, which matters when a model is shared.
    holds_training_rows: ClassVar[bool] = False

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        _KINDS[kind] = cls

    def apply(self, X: Any) -> Any:
        """Map samples, in rows, to the next representation without changing the input."""
        raise NotImplementedError


def apply_steps(steps: Iterable[Step], X: Any) -> Any:
    """Pass samples through the steps in order."""
    for step in steps:
        X = step.apply(X)
    return X


def callable_refusal(function: Callable[..., Any]) -> InputError:
    """Return the error for a model that would need code to predict."""
    name = getattr(function, "__name__", type(function).__name__)
    return InputError(
        f"Cannot save the callable {name!r}: a model file holds no code. "
        "Use a named metric, or compute the distances and use metric='precomputed'."
    )


def step_kinds() -> dict[str, type[Step]]:
    """Return the closed set of steps that a model file may name."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    return {kind: cls for kind, cls in _KINDS.items() if cls.__module__.startswith(__package__)}
