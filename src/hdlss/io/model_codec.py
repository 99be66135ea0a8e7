"""Turn steps into JSON and arrays, and back, from their dataclass fields alone.

Numbers, strings, booleans and None stand for themselves and a list for a tuple. Every other
value is a JSON object that names what it is.
"""

import dataclasses
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.errors import InputError
from hdlss.model.step import Step, callable_refusal, step_kinds

_kinds = cache(step_kinds)


class Encoder:
    """Encodes values, setting their arrays aside in `arrays`; one used twice is kept once."""

    def __init__(self) -> None:
        self.arrays: list[NDArray[Any]] = []
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        """Return the JSON form of a value, refusing what a model file cannot hold."""
        match value:
            case np.ndarray() if value.dtype == object and value.ndim == 1:
                return {"objects": [self.encode(item) for item in value]}
            case np.ndarray() if value.dtype.kind in "biufU":
                return {"array": self._number(value)}
            case np.number() | np.bool_():  # its type decides the precision of what follows
                return {"scalar": self._number(np.asarray(value))}
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | str() | int() | float():
                return value
            case tuple() | list():
                return [self.encode(item) for item in value]
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": self._each(value)}
            case Step() if _kinds().get(value.kind) is type(value):
                names = [field.name for field in dataclasses.fields(value)]  # type: ignore[arg-type]
                fields = self._each({name: getattr(value, name) for name in names})
                return {"step": value.kind, "fields": fields}
            case _ if hasattr(value, "toarray"):
                return self.encode(value.toarray())
            case _ if callable(value):
                raise callable_refusal(value)
        raise InputError(f"Cannot save a value of type {type(value).__name__} in a model file.")

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}

    def _number(self, array: NDArray[Any]) -> int:
        if id(array) not in self._numbers:
            self._numbers[id(array)] = len(self.arrays)
            self.arrays.append(array)
        return self._numbers[id(array)]


class Decoder:
    """Rebuilds what `Encoder` wrote, fetching arrays by their numbers."""

    def __init__(self, read_array: Callable[[int], NDArray[Any]]) -> None:
        self._array = cache(read_array)

    def decode(self, value: Any) -> Any:
        """Return the value that a JSON form stands for."""
        match value:
            case {"array": int(number)}:
                return self._array(number)
            case {"scalar": int(number)}:
                return self._array(number)[()]
            case {"float": str(text)}:
                return float(text)
            case {"objects": list(items)}:
                return np.fromiter(map(self.decode, items), dtype=object, count=len(items))
            case {"dict": dict(items)}:
                return self._each(items)
            case {"step": str(kind), "fields": dict(fields)}:
                if kind not in _kinds():
                    raise InputError(
                        f"it has a step {kind!r} that this hdlss does not know, so it is damaged "
                        "or from a newer version. Upgrade hdlss."
                    )
                return _kinds()[kind](**self._each(fields))
            case dict():
                raise ValueError("a value of unknown form")
            case list():
                return tuple(map(self.decode, value))
        return value

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in values.items()}
