"""Findings as sentences. This package sees codes and facts only, and decides nothing."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module

from hdlss.data.finding import Finding
from hdlss.wording.checks import Check, worded_check
from hdlss.wording.methods import methods_paragraph
from hdlss.wording.phrasebook import REMARKS

__all__ = ["Check", "methods_paragraph", "sentence", "sentences", "worded_check"]

for _topic in pkgutil.iter_modules(__path__):  # each enters its codes in the phrasebooks
    import_module(f"{__name__}.{_topic.name}")


def sentence(finding: Finding) -> str:
    """Put a remark into words."""
    return REMARKS.say(finding)


def sentences(findings: Iterable[Finding]) -> tuple[str, ...]:
    """Put the remarks among some findings into words."""
    return tuple(sentence(finding) for finding in findings if finding.severity is None)
