"""Steps that add what is known of a sample, such as age and sex, to its features' scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hdlss.data.dataset import Texts
from hdlss.data.finding import Finding
from hdlss.data.names import folded
from hdlss.data.variables import as_numbers
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats

#: A number's square counts for less than the number, so that a bend needs more evidence.
BEND = 0.3


@dataclass(frozen=True, eq=False)
class NumberTerms(Step, kind="number_terms"):
    """A number's standard score, read off a broken line, and its square; NaN where unknown."""

    name: str
    date_format: str | None
    knots: Floats
    scores: Floats

    def apply(self, X: Texts) -> Floats:
        return self.of_numbers(as_numbers(X, self.date_format))

    def of_numbers(self, numbers: Floats) -> Floats:
        """Return the terms of values that are read already."""
        scores = np.where(np.isnan(numbers), np.nan, np.interp(numbers, self.knots, self.scores))
        return np.column_stack([scores, BEND * (scores**2 - 1) * (len(self.knots) > 2)])

    def possible(self) -> Floats:
        """Return the terms of some values across the usual range."""
        return self.of_numbers(self.knots)


@dataclass(frozen=True, eq=False)
class CategoryTerms(Step, kind="category_terms"):
    """A term for each of the `levels`, less its share in training; NaN for any other text."""

    name: str
    levels: tuple[str, ...]
    shares: Floats

    def apply(self, X: Texts) -> Floats:
        places = {level: place for place, level in enumerate(self.levels)}
        terms = np.vstack([self.possible(), np.full(len(places), np.nan)])
        return terms[[places.get(folded(text), -1) for text in X.tolist()]]

    def possible(self) -> Floats:
        """Return the terms of each level."""
        return 2 * (np.eye(len(self.levels)) - self.shares)


@dataclass(frozen=True, eq=False)
class Covariates(Step, kind="covariates"):
    """Score class k by ``trust * (its score from the features) + weights[k] @ terms + offsets[k]``.

    An unknown value counts as an average one. A sample with none keeps its features' scores.
    """

    terms: tuple[NumberTerms | CategoryTerms, ...]
    weights: Floats
    offsets: Floats
    trust: float = 0.0

    @property
    def names(self) -> list[str]:
        """The names of the variables."""
        return [one.name for one in self.terms]

    def apply(self, X: Mapping[str, Texts]) -> Floats:
        """Return the terms of all variables, NaN where unknown."""
        return np.hstack([one.apply(X[one.name]) for one in self.terms])

    def alone(self, terms: Floats) -> Floats:
        """Return the covariates' part of the scores."""
        return np.nan_to_num(terms) @ self.weights.T + self.offsets

    def blended(self, scores: Floats, terms: Floats) -> Floats:
        """Return the scores from features and covariates together."""
        unknown = np.isnan(terms).all(axis=1, keepdims=True)
        return np.where(unknown, scores, self.trust * scores + self.alone(terms))

    def join(
        self, scores: Floats, known: Mapping[str, Texts], ids: list[str]
    ) -> tuple[Floats, Bools, list[Finding]]:
        """Return new samples' scores, which of them a gap could decide, and what was lacking."""
        absent = [name for name in self.names if name not in known]
        lacking = [Finding("covariates-absent", names=absent, every=not known)] * bool(absent)
        if not known:
            return scores, np.zeros(len(ids), dtype=bool), lacking
        terms = self.apply(dict.fromkeys(absent, np.full(len(ids), "")) | dict(known))
        gappy = np.isnan(terms.sum(axis=1))
        if not absent and gappy.any():
            lacking.append(Finding("covariates-unknown", samples=compress(ids, gappy)))
        blended = self.blended(scores, terms)
        return blended, self._gaps_decide(blended, terms), lacking

    def _gaps_decide(self, blended: Floats, terms: Floats) -> Bools:
        """Mark the samples whose class a usual value of what is unknown would change."""
        calls, rows = blended.argmax(axis=1), np.arange(len(blended))
        margins, start = blended[rows, calls, None] - blended, 0
        for one in self.terms:
            possible = one.possible()
            moves = possible @ self.weights[:, start : start + possible.shape[1]].T
            worst = (moves[:, calls, None] - moves[:, None, :]).min(axis=0)
            margins += np.isnan(terms[:, start, None]) * worst
            start += possible.shape[1]
        return margins.min(axis=1) < 0
