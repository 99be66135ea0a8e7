"""What the parts of a result that draw a conclusion share."""

from dataclasses import dataclass

from hdlss import wording
from hdlss.data.finding import Finding


@dataclass(frozen=True, eq=False, kw_only=True)
class Concluded:
    """Keeps its conclusion as data, and words it when asked."""

    conclusion: Finding

    @property
    def summary(self) -> str:
        """The conclusion, in a sentence or two."""
        return wording.sentence(self.conclusion)
