"""The table from a finding's code to the function that words its facts."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from hdlss.data.finding import Finding

Words = TypeVar("Words")


class Phrasebook(Generic[Words]):
    """Each entry takes a finding's facts, and its samples if it has any, as keywords."""

    def __init__(self) -> None:
        self.entries: dict[str, Callable[..., Words]] = {}

    def entry(self, code: str) -> Callable[[Callable[..., Words]], Callable[..., Words]]:
        """Return a decorator that enters a function under a code."""
        assert code not in self.entries, code
        return lambda function: self.entries.setdefault(code, function)

    def fixed(self, words: dict[str, Words]) -> None:
        """Enter the words of codes that have no facts."""
        for code, said in words.items():
            self.entry(code)(lambda *_, said=said: said)

    def say(self, finding: Finding, *leading: Any) -> Words:
        """Word a finding."""
        samples = {"samples": finding.samples} if finding.samples else {}
        return self.entries[finding.code](*leading, **finding.facts, **samples)


#: Everything that is one piece of text: notes, summaries and the verdict's sentences.
REMARKS = Phrasebook[str]()
