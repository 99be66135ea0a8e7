"""Users' names cut to fit without changing their sense."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from hdlss.report.text import visible

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_WORD = re.compile(r"[^\s_;|/\\,]+[\s_;|/\\,]*|[\s_;|/\\,]+")
#: Of several tables, each gives its name to its features, which must keep it.
_TABLE = re.compile(r"\w{2,14}:")
_RANK = re.compile(r"(?:[a-z]|D_\d+)__|[a-z]:", re.IGNORECASE)
_PLAIN_RANK = re.compile(r"[A-Z][a-z]+(\(\d+\))?")
_UNKNOWN = re.compile(
    r"(un(classified|cultured|identified|known|assigned)|ambiguous).*|.*metagenome|other|na|[\W_]*",
    re.IGNORECASE,
)


def last_rank(name: str) -> str:
    """Return the last known rank of a lineage, with any id after it; other names stay whole."""
    lineage, id_, *_ = *re.split(r"( \([^()]*\))$", name), ""
    ranks = [rank.strip() for rank in re.split(r"[;|]", lineage)]
    prefixed = len(ranks) > 1 and bool(_RANK.match(ranks[0]))
    if not prefixed and not (len(ranks) > 2 and all(map(_PLAIN_RANK.fullmatch, ranks[:3]))):
        return name
    known = [rank for rank in ranks if not _UNKNOWN.fullmatch(_RANK.sub("", rank, count=1))]
    if not known:
        return name
    # A species may be written without its genus, and means nothing alone.
    bare_species = len(known) > 1 and known[-1].startswith("s__") and known[-1][3:].islower()
    return re.sub(r"^D_\d+__", "", " ".join(known[-1 - bare_species :])) + id_


def short_names(
    names: Sequence[str], room: float, measure: Callable[[str], float] = len
) -> list[str]:
    """Cut names to fit. Whole words go, first those that most names share; none end up alike."""
    whole = [visible(name) for name in names]
    tables = [found[0] if (found := _TABLE.match(name)) else "" for name in whole]
    kept = [
        name[len(table) :] if measure(name) <= room else last_rank(name[len(table) :])
        for table, name in zip(tables, whole, strict=True)
    ]
    shared = Counter(word for name in set(kept) for word in {*map(_bare, _WORD.findall(name))})

    def cut(table: str, name: str) -> str:
        return table + _cut(name, shared, lambda text: measure(table + text) <= room)

    short = list(map(cut, tables, kept))
    if len(set(short)) < len(set(whole)):
        numbers = {name: number for number, name in enumerate(dict.fromkeys(whole), 1)}
        return [f"{numbers[name]}. {part}" for name, part in zip(whole, short, strict=True)]
    return short


def on_two_lines(name: str, letters: int) -> str:
    """Break a name that is longer than `letters` near its middle, between words if it has any."""
    if len(name) <= letters:
        return name
    ends = [found.end() for found in re.finditer(r"[ _-]+(?=.)", name)]
    cut = min(ends, key=lambda end: abs(2 * end - len(name)), default=0)
    if max(len(name[:cut].strip()), len(name) - cut) > 1.25 * letters:
        cut = len(name) // 2
    return f"{name[:cut].strip()}\n{name[cut:]}" if cut else name


def _bare(word: str) -> str:
    return word.rstrip(" _;|/\\,")


def _cut(name: str, shared: Counter[str], fits: Callable[[str], bool]) -> str:
    if fits(name):
        return name
    words = _WORD.findall(name)
    if len(words) > 40:  # no room holds more, and trying each would take long
        words = [*words[:20], ELLIPSIS, *words[-20:]]
    # Among equals the middle goes first: names often start with a kind and end with a number.
    turns = sorted(range(len(words)), key=lambda i: (-shared[_bare(words[i])], i == 0, i))
    for place in turns[:-1]:
        words[place] = ELLIPSIS
        name = re.sub(f"{ELLIPSIS}+", ELLIPSIS, "".join(words))
        if fits(name):
            return name
    cuts = (f"{name[: 2 * tail]}{ELLIPSIS}{name[-tail:]}" for tail in range(30, 0, -1))
    return next((cut for cut in cuts if len(cut) < len(name) and fits(cut)), name[:2] + ELLIPSIS)
