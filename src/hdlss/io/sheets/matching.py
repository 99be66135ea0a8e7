"""Pair the ids of two files."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from hdlss.data.dataset import folded
from hdlss.io.vocabulary import split_quantity

_SUFFIX = re.compile(
    r"(\.(bam|sam|cram|fastq|fq|fasta|gz|cel|idat|d|raw|wiff2?|dia|mzml|mzxml|cdf|txt|tsv|csv|tab"
    r"|spc|spa|dpt|out|sf|genes\.results)"
    r"|[._-]?(aligned(\.sortedbycoord|\.totranscriptome)?|readspergene)"
    r"|[._-](sorted|sort|dedup|markdup|rmdup|trimmed|htseq|profile|profiled|metaphlan\d?"
    r"|bugs_list|taxonomic|abundance(-rpks|-cpm|-relab)?|quant)"
    r"|_s\d+(_l\d{3})?_r[12]_001| \(f\d+\)|;size=\d+;?)$"
)


def _bare(name: str) -> str:
    name = re.split(r"[/\\]", folded(name).rstrip("/\\"))[-1][-300:]
    name = re.sub(r"^\[\d+\] ", "", name)  # Spectronaut's
    while (shorter := _SUFFIX.sub("", split_quantity(name)[0])) != name and shorter:
        name = shorter
    return name


def _as_r_writes(name: str) -> str:
    """Blur what R's ``make.names`` changes: punctuation, and an X before a digit."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", folded(name)))


def _loosest(name: str) -> str:
    return _as_r_writes(_bare(name))


def _folder(name: str) -> str:
    """Name a run by its folder, as in ``S1/accepted_hits.bam``."""
    return _loosest(["", *re.split(r"[/\\]", name)][-2] or name)


def _end_of_file_name(ids: Collection[str], name: str) -> str:
    """Find the id that begins or ends a file's name, as in ``GSM1_liver.CEL``, at whole words."""
    if _bare(name) == folded(name):
        return name
    words = _loosest(name).split(".")
    cuts = range(1, len(words))
    ends = [words[:cut] for cut in reversed(cuts)] + [words[cut:] for cut in cuts]
    return next((end for end in map(".".join, ends) if end in ids and not end.isdigit()), name)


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


_KEYS: list[Callable[[str], str]] = [folded, _bare, _as_r_writes, _loosest, _folder]


@dataclass
class Pairing:
    """Which id of the other file each id stands for."""

    pairs: dict[str, str]
    #: Ids that resemble one of the other file's, but not one to one.
    clashes: list[str] = field(default_factory=list)

    @property
    def altered(self) -> list[tuple[str, str]]:
        """The pairs that are not spelled alike."""
        return [(ours, theirs) for ours, theirs in self.pairs.items() if ours != theirs]

    def add(self, ours: dict[str, list[str]], theirs: dict[str, list[str]]) -> None:
        """Pair the ids that alone have some spelling on their side."""
        for spelling, names in ours.items():
            if len(names) == len(alike := theirs.get(spelling, [])) == 1:
                if not _have_opposite_signs(names[0], alike[0]):
                    self.pairs[names[0]] = alike[0]
            elif alike:
                self.clashes += names


def pair_ids(ours: Iterable[str], theirs: Iterable[str]) -> Pairing:
    """Pair equal ids, then the rest by ever looser spelling, as long as that is one to one."""
    left, right = dict.fromkeys(filter(None, ours)), dict.fromkeys(filter(None, theirs))
    pairing = Pairing({name: name for name in left if name in right})
    for key in _KEYS:
        taken = set(pairing.pairs.values())
        left = {name: None for name in left if name not in pairing.pairs}
        right = {name: None for name in right if name not in taken}
        if not left or not right:
            break
        pairing.add(_by_key(left, key), _by_key(right, key))
    if not pairing.pairs and not pairing.clashes:  # never to explain away a few unmatched ids
        others = _by_key(right, _as_r_writes)
        pairing.add(_by_key(left, partial(_end_of_file_name, others)), others)
    pairing.clashes = [name for name in dict.fromkeys(pairing.clashes) if name not in pairing.pairs]
    return pairing


def _by_key(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def is_counter(names: Sequence[str]) -> bool:
    """Tell whether some names merely count from 0 or 1."""
    start = int(names[0] == "1") if len(names) else 0
    return all(name == str(number) for number, name in enumerate(names, start))


def told_apart(names: Sequence[str]) -> list[str]:
    """Return distinct names: the second ``a`` becomes ``a (2)``."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    counts: dict[str, int] = defaultdict(int)
    distinct = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return distinct
