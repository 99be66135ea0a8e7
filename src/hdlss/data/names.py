"""Find the name that a user means, and how loosely names are compared."""

import re
import unicodedata
from collections.abc import Collection

from hdlss.audience import option
from hdlss.errors import InputError, listed

_PUNCTUATION = re.compile(r"[\W_]")


def folded(name: str) -> str:
    """Return a name without what people vary freely: letter case, letter width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def dotted(name: str) -> str:
    """Return a folded name with a dot for each mark, as R writes it."""
    return _PUNCTUATION.sub(".", folded(name))


def squeezed(title: str) -> str:
    """Return a title in lower case, without spaces or punctuation."""
    title = title.casefold()
    return title if title.isalnum() else _PUNCTUATION.sub("", title)


def without_version(name: str) -> str:
    """Return an Ensembl or RefSeq id without its version, and any other name as it is."""
    return re.sub(r"^(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+", r"\1", name)


def find_name(name: str, names: Collection[str]) -> str | None:
    """Return `name` if it is among `names`, or else the only one that folds as it does."""
    if name in names:
        return name
    alike = [other for other in names if folded(other) == folded(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, names: Collection[str]) -> str:
    """Return the annotation that the user means."""
    if (found := find_name(name, names)) is not None:
        return found
    sheet = f"Give a sample sheet with {option('labels')}."
    known = f"There are: {listed(names, 30)}." if names else sheet
    raise InputError(f"The samples have no annotation named {name!r}. {known}")


def find_class(name: object, classes: Collection[str], keyword: str) -> str:
    """Return the class that the user means by the value of an option."""
    if (found := find_name(str(name), classes)) is not None:
        return found
    raise InputError(
        f"{option(keyword)} names {str(name)!r}, but the classes are {listed(classes, 20)}."
    )
