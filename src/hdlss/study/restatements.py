"""Telling what only says the class again, in the sheet or the ids, from what merely matches it."""

import re
from collections.abc import Sequence

import numpy as np

from hdlss.data.names import folded, squeezed
from hdlss.data.variables import Variable
from hdlss.engine.design import Design
from hdlss.io import vocabulary
from hdlss.numerics.codes import crossed
from hdlss.study.class_choice import choose_positive, is_named_like_a_control
from hdlss.study.id_parts import id_parts


def restates_class(variable: Variable, design: Design, target: str | None) -> bool:
    """Whether a column is the class, or a finer or coarser form of it, and says so itself.

    By its values alone, a site that has only cases looks the same. So the column must also use
    the classes' words, in its values or its title.
    """
    levels, labels = variable.levels, design.labels
    cells = crossed(levels, labels).max()
    if cells > max(levels.max(), labels.max()) or vocabulary.is_technical(variable.name):
        return False
    title, whole_words = _words(variable.name), re.findall(r"[^\W_]+", variable.name)
    if any(map(vocabulary.is_technical, whole_words)):
        return False
    if levels.max() == labels.max() and any(map(vocabulary.is_class_title, whole_words)):
        return True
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


def telling_id_parts(design: Design) -> list[Variable]:
    """Return the parts of the ids that are neither the class's name nor a stretch of numbering.

    People name and number their samples class by class, which says nothing of how they were run.
    """
    parts = [Variable(*part) for part in id_parts(design.samples).items()]
    labels = design.labels
    cells = {one: crossed(one.levels, labels).max() for one in parts}
    names = [one for one in parts if cells[one] == labels.max()]

    def overlap(part: Variable, name: Variable) -> bool:
        pairs = zip(part.texts.tolist(), name.texts.tolist(), strict=True)
        return sum(own in other or other in own for own, other in pairs) > len(labels) / 2

    def cuts_a_number(part: Variable) -> bool:
        found = (re.match(part.name, name) for name in design.samples)
        cuts = [one.string[one.end(1) - 1 : one.end(1) + 1] for one in found if one and one[1]]
        return sum(len(cut) == 2 and cut.isdigit() for cut in cuts) > len(labels) / 2

    return [
        one
        for one in parts
        if cells[one] > max(one.levels.max(), labels.max())
        and not cuts_a_number(one)
        and not any(overlap(one, name) for name in names)
    ]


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
