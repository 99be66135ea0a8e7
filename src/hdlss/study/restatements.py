"""Telling a column that only says the class again from one that happens to match it."""

import re
from collections.abc import Sequence

import numpy as np

from hdlss.data.names import folded, squeezed
from hdlss.data.variables import Variable
from hdlss.engine.design import Design
from hdlss.io import vocabulary
from hdlss.numerics.codes import crossed
from hdlss.study.class_choice import choose_positive, is_named_like_a_control


def restates_class(variable: Variable, design: Design, target: str | None) -> bool:
    """Whether a column is the class, or a finer or coarser form of it, and says so itself.

    By its values alone, a site that has only cases looks the same. So the column must also use
    the classes' words, in its values or its title.
    """
    levels, labels = variable.levels, design.labels
    cells = crossed(levels, labels).max()
    if cells > max(levels.max(), labels.max()) or vocabulary.is_technical(variable.name):
        return False
    title = _words(variable.name)
    if vocabulary.is_class_title(variable.name) or title & _words(target or ""):
        return True
    own_words = _own_words(design.classes)
    if any(title & words for words in own_words):
        return True
    used = [np.unique(variable.texts[labels == label]).tolist() for label in range(len(own_words))]
    named = [
        all(_words(text) & words or _is_part(text, name) for text in texts)
        for texts, words, name in zip(used, own_words, design.classes, strict=True)
    ]
    initialled = all(
        squeezed(text)[:1] == squeezed(name)[:1]
        for texts, name in zip(used, design.classes, strict=True)
        for text in texts
    )
    return sum(named) >= len(named) / 2 or initialled or _has_the_same_control(used, design)


def _words(text: str) -> set[str]:
    """The beginnings of a text's longer words, so that tumour meets tumor."""
    return {word[:4] for word in re.findall(r"[^\W\d_]{3,}", folded(text))}


def _own_words(classes: Sequence[str]) -> list[set[str]]:
    words = list(map(_words, classes))
    return [own - set.intersection(*words) for own in words]


def _is_part(text: str, name: str) -> bool:
    short, long = sorted((squeezed(text), squeezed(name)), key=len)
    return len(short) > 1 and short in long


def _has_the_same_control(used: list[list[str]], design: Design) -> bool:
    if (positive := choose_positive(design.classes, None)[0]) is None:
        return False
    return all(map(is_named_like_a_control, used[1 - positive]))
