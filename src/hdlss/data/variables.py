"""A column of a sample sheet as numbers, dates or categories."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hdlss.data.dataset import Texts
from hdlss.numerics.arrays import Bools, Floats, Ints

#: A column is of numbers if this share of its entries are; the others count as missing.
MOSTLY_NUMBERS = 0.8
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%b %d %Y")


@dataclass(frozen=True, eq=False)
class Variable:
    """One text for each sample, empty where missing."""

    name: str
    texts: Texts
    #: NaN where missing, and dates as days; None for categories.
    numbers: Floats | None = None
    #: How its dates are written, if it holds dates.
    date_format: str | None = None

    @property
    def known(self) -> Bools:
        """Which samples have a value."""
        return self.texts != "" if self.numbers is None else ~np.isnan(self.numbers)

    @property
    def levels(self) -> Ints:
        """A code for each distinct value, in order; all missing ones share one."""
        values = self.texts if self.numbers is None else self.numbers
        return np.unique(values, return_inverse=True)[1]


def as_variable(name: str, texts: Texts) -> Variable:
    """Tell from its entries what a column holds."""
    texts = np.char.strip(np.asarray(texts, dtype=str))
    if given := np.count_nonzero(texts != ""):
        formats = (one for one in _DATE_FORMATS if _day(texts[texts != ""][0], one) > 0)
        for date_format in (None, *formats):
            numbers = as_numbers(texts, date_format)
            parsed = np.count_nonzero(~np.isnan(numbers))
            # Among a few codes, a word is one more category.
            many = date_format is None and len(np.unique(numbers)) > 6
            if parsed == given or (many and parsed >= MOSTLY_NUMBERS * given):
                return Variable(name, texts, numbers, date_format)
    return Variable(name, texts)


def as_numbers(texts: Texts, date_format: str | None = None) -> Floats:
    """Read numbers, with either decimal mark and limits such as ``>90``, or else dates as days."""
    distinct, places = np.unique(texts, return_inverse=True)
    read = [_day(text, date_format) if date_format else _number(text) for text in distinct.tolist()]
    return np.array(read, dtype=float)[places]


def _number(text: str) -> float:
    with suppress(ValueError):
        if "_" not in text and math.isfinite(
            value := float(text.strip("<>=%+ ").replace(",", "."))
        ):
            return value
    return math.nan


def _day(text: str, date_format: str) -> float:
    for date in (text, text.replace("T", " ").partition(" ")[0]):  # a time of day may follow
        with suppress(ValueError):
            return datetime.strptime(date, date_format).toordinal()
    return math.nan
