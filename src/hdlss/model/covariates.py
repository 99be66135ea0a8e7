"""Steps that add what is known of a sample, such as age and sex, to its features' scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hdlss.data.dataset import Texts
from hdlss.data.finding import Finding
from hdlss.data.names import folded
from hdlss.data.variables import as_numbers
from hdlss.model.decision import Decision
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats, Ints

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
    decision: Decision | None = None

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

    def decide(
        self, scores: Floats, terms: Floats, without: Decision
    ) -> tuple[Floats, Ints, Bools]:
        """Return the scores, calls and plausible classes; `without` is for the features alone."""
        unknown = np.isnan(np.fmax.reduce(terms, axis=1))
        scores = np.where(unknown[:, None], scores, self.trust * scores + self.alone(terms))
        calls, plausible = (self.decision or without).decide(scores)
        calls[unknown], plausible[unknown] = without.decide(scores[unknown])
        return scores, calls, plausible

    def read(self, known: Mapping[str, Texts], ids: list[str]) -> tuple[Floats, list[Finding]]:
        """Return new samples' terms, and what was lacking."""
        absent = [name for name in self.names if name not in known]
        terms = self.apply(dict.fromkeys(absent, np.full(len(ids), "")) | dict(known))
        if absent:
            return terms, [Finding("covariates-absent", names=absent, every=not known)]
        gappy = list(compress(ids, np.isnan(terms.sum(axis=1))))
        return terms, [Finding("covariates-unknown", samples=gappy)] if gappy else []

    def gaps_decide(self, scores: Floats, terms: Floats, calls: Ints) -> Bools:
        """Mark the calls that a usual unknown value would change; `scores` are the features'."""
        both = self.trust * scores + self.alone(terms)
        both = both if self.decision is None else self.decision.apply(both)
        margins, start = both[np.arange(len(both)), calls, None] - both, 0
        for one in self.terms:
            possible = one.possible()
            moves = possible @ self.weights[:, start : start + possible.shape[1]].T
            worst = (moves[:, calls, None] - moves[:, None, :]).min(axis=0)
            margins += np.isnan(terms[:, start, None]) * worst
            start += possible.shape[1]
        return margins.min(axis=1) < 0
