"""What a computation has to tell, before it is put into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

Severity = Literal["serious", "warning", "note"]


@dataclass(init=False)
class Finding:
    """A stable code and the facts behind it. `hdlss.wording` has the sentence for each code.

    A finding with a severity is a check, which weighs on the verdict; any other is a remark.
    """

    code: str
    severity: Severity | None
    #: The ids of the samples concerned, if any.
    samples: tuple[str, ...]
    facts: dict[str, Any]

    def __init__(
        self, code: str, severity: Severity | None = None, samples: Iterable[str] = (), **facts: Any
    ) -> None:
        self.code, self.severity, self.facts = code, severity, facts
        self.samples = tuple(map(str, samples))
