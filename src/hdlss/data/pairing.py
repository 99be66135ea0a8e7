"""Pair two lists of names one to one, though some were respelt on the way."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from hdlss.data.names import dotted, folded

#: Reduces a name to what two spellings of it share.
Spelling = Callable[[str], Hashable]


@dataclass
class Pairing:
    """Which of their names each of ours stands for."""

    pairs: dict[str, str]
    #: Names that resemble one of theirs, but not one to one.
    clashes: list[str] = field(default_factory=list)

    @property
    def altered(self) -> list[tuple[str, str]]:
        """The pairs that are not spelled alike."""
        return [(ours, theirs) for ours, theirs in self.pairs.items() if ours != theirs]

    def add(
        self, ours: Iterable[str], theirs: Iterable[str], our_way: Spelling, their_way: Spelling
    ) -> None:
        """Pair the names that alone have some spelling on their side."""
        others = _by_key(theirs, their_way)
        for spelling, names in _by_key(ours, our_way).items():
            if len(names) == len(alike := others.get(spelling, [])) == 1:
                if not _have_opposite_signs(names[0], alike[0]):
                    self.pairs[names[0]] = alike[0]
            elif alike:
                self.clashes += names


def pair_names(
    ours: Iterable[str], theirs: Iterable[str], spellings: Iterable[Spelling]
) -> Pairing:
    """Pair equal names, then the rest by each spelling in turn, as long as that is one to one."""
    left, right = dict.fromkeys(ours), dict.fromkeys(theirs)
    pairing = Pairing({name: name for name in left if name in right})
    for spelling in spellings:
        taken = set(pairing.pairs.values())
        left = {name: None for name in left if name not in pairing.pairs}
        right = {name: None for name in right if name not in taken}
        if not left or not right:
            break
        pairing.add(left, right, spelling, spelling)
    pairing.clashes = [name for name in dict.fromkeys(pairing.clashes) if name not in pairing.pairs]
    return pairing


def pair_features(ours: Iterable[str], theirs: Iterable[str]) -> Pairing:
    """Pair features' names, in which any mark may carry meaning, as it does in a lipid's."""
    pairing = pair_names(ours, theirs, [_after_export, _without_version])
    for name, other in pairing.altered:
        if _marks(name) and _marks(other) and _marks(name) != _marks(other):
            del pairing.pairs[name]
    return pairing


def _after_export(name: str) -> str | float:
    """Reduce a name to what survives a trip through R or a spreadsheet."""
    name = re.sub(r"^X(?=\d)", "", name.strip())
    try:
        return float(name)
    except ValueError:
        return dotted(name)


def _without_version(name: str) -> str:
    """Drop the version of an Ensembl id, which changes from one release to the next."""
    return re.sub(r"^(ENS[A-Z]*\d{11})\.\d+", r"\1", name.strip())


def _marks(name: str) -> list[str]:
    """Return a name's punctuation, but for the marks that may stand for any other."""
    return [mark for mark in name.strip() if not mark.isalnum() and mark not in "._"]


def _signs(name: str) -> dict[str, set[str]]:
    """Return the signs in a name, by the word before them and their distance from it."""
    signs = defaultdict(set)
    name = re.sub("[\u2010-\u2015\u2212]", "-", folded(name))
    for word, marks in re.findall(r"([^\W_]*)([\W_]+)", name):
        for at, mark in enumerate(marks):
            if mark in "+-<>":
                signs[f"{word} {at}"].add(mark)
    return signs


def _have_opposite_signs(ours: str, theirs: str) -> bool:
    """Tell ``CD4+`` from ``CD4-``, though R writes both as ``CD4.``."""
    first, second = _signs(ours), _signs(theirs)
    return any(first[place] != second[place] for place in first.keys() & second.keys())


def _by_key(names: Iterable[str], key: Spelling) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups
