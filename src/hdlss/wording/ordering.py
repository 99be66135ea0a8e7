"""Names in the order that people expect."""

import re
from collections.abc import Sequence


def natural_order(names: Sequence[str]) -> list[int]:
    """Return the places of some names in sorted order, with 2 before 10."""

    def key(place: int) -> list[str | tuple[int, str]]:
        parts = enumerate(re.split(r"([0-9]+)", names[place].casefold()))
        return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in parts]

    return sorted(range(len(names)), key=key)
