"""What the caller knows about a file, as the readers see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hdlss.io.dataset import Kind


@dataclass(frozen=True)
class Expected:
    """What a trained model looks for in new data, which stands in for a sample sheet."""

    #: For distances, the ids of the training samples.
    features: Sequence[str] = ()
    kind: Kind = "table"
    target: str | None = None
    classes: Sequence[str] = ()
