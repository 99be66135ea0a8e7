"""The parts of sample ids, which often record a subject, a site or a plate."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from hdlss.data.dataset import Texts, is_numbered

#: What a piece is made of, and what lies between two: words, numbers, and runs of letters.
_PIECES = [(r"[^\W_]", r"[\W_]"), (r"\d", r"\D"), (r"[^\W\d_]", r"[\W\d_]")]
MOST_PIECES = 8
#: The most characters kept from the start of a piece, or cut from its end.
MOST_CHARACTERS = 3


def id_parts(ids: Sequence[str]) -> dict[str, Texts]:
    """Return each way to take a part of the ids, under the `group_pattern` that does so.

    An id that lacks the part is kept whole. No part is constant, and no two group the ids alike.
    """
    if is_numbered(ids):
        return {}
    parts: dict[str, Texts] = {}
    seen = {(0,) * len(ids)}
    for pattern in _patterns(ids):
        matches = list(map(re.compile(pattern).match, ids))
        if matches.count(None) > len(ids) / 2:
            continue
        texts = [match[1] if match else name for match, name in zip(matches, ids, strict=True)]
        numbers: dict[str, int] = {}
        grouping = tuple(numbers.setdefault(text, len(numbers)) for text in texts)
        if grouping not in seen:
            seen.add(grouping)
            parts[pattern + "|^(.+)" * (None in matches)] = np.array(texts)
    return parts


def _patterns(ids: Sequence[str]) -> Iterator[str]:
    """Yield patterns with one group each, the plainest first."""
    places = []
    for inside, between in _PIECES:
        piece, gap = f"{inside}+", f"{between}+"
        most = max((len(re.findall(piece, name)) for name in ids), default=0)
        for skipped in range(min(most, MOST_PIECES)):
            before = f"{between}*{_times(piece + gap, skipped)}"
            after = f"{_times(gap + piece, skipped)}{between}*$"
            yield f"^({before}{piece})"
            yield f"^{before}({piece})"
            yield f"^{before}({inside}.*)"
            yield f"^(.*{between}){piece}{after}"
            yield f"^.*?({piece}){after}"
            places.append((before, inside))
    for count in range(1, MOST_CHARACTERS + 1):
        for before, inside in places:
            yield f"^({before}{inside}{{{count}}})"
            yield f"^{before}({inside}{{{count}}})"
            yield f"^({before}{inside}+){inside}{{{count}}}"


def _times(pattern: str, count: int) -> str:
    return pattern * count if count < 2 else f"(?:{pattern}){{{count}}}"
