"""Pair the sample ids of two files, which pipelines dress in paths and suffixes."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from hdlss.data.names import dotted, folded
from hdlss.data.pairing import Pairing, pair_names
from hdlss.io.vocabulary import split_quantity

_SUFFIX = re.compile(
    r"(\.(bam|sam|cram|fastq|fq|fasta|gz|cel|idat|d|raw|wiff2?|dia|mzml|mzxml|cdf|txt|tsv|csv|tab"
    r"|spc|spa|dpt|asc|xy|rcc|out|sf|genes\.results|bracken|k?report|kraken2?|counts?)"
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


def sample_in_file_name(name: str) -> str:
    """Return ``S1`` for ``S1_ReadsPerGene.out.tab``, or the name if it holds no more."""
    stem = re.sub(r"(\.[a-z]\w*)?(\.(gz|bz2|xz))?$", "", name, count=1, flags=re.IGNORECASE)
    while (shorter := re.sub(_SUFFIX.pattern, "", stem, flags=re.IGNORECASE)) != stem:
        stem = shorter
    return stem or name


def _as_r_writes(name: str) -> str:
    """Blur what R's ``make.names`` changes: punctuation, and an X before a digit."""
    return re.sub(r"^x(?=[\d.])", "", dotted(name))


def _loosest(name: str) -> str:
    return _as_r_writes(_bare(name))


def _folder(name: str) -> str:
    """Name a run by its folder, as in ``S1/accepted_hits.bam``."""
    return _loosest(["", *re.split(r"[/\\]", name)][-2] or name)


def _end_of_name(ids: Collection[str], name: str) -> str:
    """Find the id that begins a name or ends a file's, as in ``GSM1_liver.CEL``, at whole words."""
    words, is_file = _loosest(name).split("."), _bare(name) != folded(name)
    cuts = range(1, len(words))
    ends = [words[:cut] for cut in reversed(cuts)] + [words[cut:] for cut in cuts if is_file]
    found = (end for end in map(".".join, ends) if end in ids)
    return next((end for end in found if not end.isdigit()), f" {name}")


_KEYS: list[Callable[[str], str]] = [folded, _bare, _as_r_writes, _loosest, _folder]


def pair_ids(ours: Iterable[str], theirs: Iterable[str]) -> Pairing:
    """Pair equal ids, then the rest by ever looser spelling, as long as that is one to one."""
    ours, theirs = list(filter(None, ours)), list(filter(None, theirs))
    pairing = pair_names(ours, theirs, _KEYS)
    if pairing.pairs or pairing.clashes:  # the rest must never explain away a few unmatched ids
        return pairing
    left, right = dict.fromkeys(ours), dict.fromkeys(theirs)
    pairing.add(left, right, partial(_end_of_name, {*map(_as_r_writes, right)}), _as_r_writes)
    if not pairing.pairs and not pairing.clashes:
        pairing.add(left, right, _loosest, partial(_end_of_name, {*map(_loosest, left)}))
    return pairing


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
