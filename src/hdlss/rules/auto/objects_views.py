"""Which distances suit which objects, and which rules vote on each."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from hdlss.engine.summaries import Summaries, metric_key
from hdlss.model.neighbours import Distances
from hdlss.model.objects import RIVALS, Amplitudes, LogLength, Resample, Respell, Shapes
from hdlss.model.preparation import savitzky_golay
from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.distances import pairwise_distances
from hdlss.numerics.distances.containers import Objects

EVERY_RULE = ("square", "plain", "profile", "decay", "local", "nearest", "spread")

# A costly distance joins the vote only below this many table cells over all pairs: each is about
# a minute of one core.
EDIT_CELLS = 2e12
ALIGNMENT_CELLS = 4e11
WARPING_CELLS = 1e10

# Longer series are averaged down to these lengths.
LONGEST_COMPARED = 16_384
LONGEST_FILTERED = 4096
LONGEST_WARPED = 256
TAPS = 9
_FEW_SEQUENCES = 500  # with more, one rule can learn whether length or composition counts
_LENGTH_WEIGHT = 0.4  # lengths then vary about as much as the compositions of proteins


class Measure(NamedTuple):
    """A metric, applied after steps that treat each object on its own."""

    metric: Any
    params: dict[str, Any]
    steps: tuple[Step, ...] = ()
    #: Measures with equal keys have equal steps.
    steps_key: Hashable = None

    def matrix(self, data: Summaries) -> Floats:
        """Return the distances among all rows, computed once for all folds."""
        # Respelling seldom changes anything, and then other rules share the matrix.
        if not self.steps or np.array_equal(self._rows(data), data.X):
            return data.distances(self.metric, self.params)
        return data.cached(
            (self.steps_key, metric_key(self.metric, self.params)),
            lambda: pairwise_distances(
                self._rows(data), None, self.metric, data.n_jobs, **self.params
            ),
        )

    def chain(self, data: Summaries) -> tuple[Step, ...]:
        """Return the steps from new objects to their distances to the rows."""
        if self.metric == "precomputed":
            return ()
        return *self.steps, Distances(self._rows(data), self.metric, self.params)

    def _rows(self, data: Summaries) -> Any:
        if not self.steps:
            return data.X
        return data.cached(("rows", self.steps_key), lambda: apply_steps(self.steps, data.X))


class View(NamedTuple):
    """One distance, the sum of its `measures`, and the rules that vote on it."""

    name: str
    measures: tuple[Measure, ...]
    rules: tuple[str, ...]


def choose_views(X: Any, rows: Ints, metric: Any, params: dict[str, Any] | None) -> list[View]:
    """Return the views that suit the training `rows`; no other row has a say."""
    if metric == "auto":
        return _sequence_views(X[rows])
    if metric == "series":
        return _series_views(X[rows])
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", "the given distance")
    name = "the given distances" if metric == "precomputed" else name
    return [View(name, (Measure(metric, dict(params or {})),), EVERY_RULE)]


def standard_metric(kind: str, X: Any) -> tuple[str, dict[str, Any]]:
    """Return one plain distance for ``"sequences"`` or ``"series"``, with its parameters."""
    lengths = np.array([len(item) for item in X])
    if kind == "sequences":
        return ("normalized_edit", {}) if _cells(lengths) <= EDIT_CELLS else ("kmer", {"k": 6})
    affordable = WARPING_CELLS / (len(lengths) * lengths.sum())
    return "dtw", {"window": int(min(np.median(lengths) / 40, affordable))}


def _sequence_views(sequences: Objects) -> list[View]:
    lengths = np.array([len(sequence) for sequence in sequences])
    alphabet = _alphabet(sequences)
    bases = {"U": "T"} if alphabet == "nucleotides" else {}

    def measure(metric: str, *then: Step, keep_gaps: bool = False, **params: Any) -> Measure:
        replacements = bases | ({".": "-"} if keep_gaps else {".": "", "-": "", "*": ""})
        spelling = () if alphabet == "other" else (Respell(replacements),)
        return Measure(metric, params, (*spelling, *then), (alphabet, keep_gaps, len(then)))

    def words(*sizes: int) -> View:
        name = f"words of {sizes[0]}{f' to {sizes[-1]}' * (len(sizes) > 1)} letters"
        return View(name, tuple(measure("kmer", k=k) for k in sizes), ("plain",))

    if alphabet == "nucleotides":
        views = [words(1, 2, 3), words(4, 5)]
        if np.median(lengths) >= 200:
            views.append(words(8)._replace(rules=("plain", "nearest")))
    else:
        views = [words(1, 2), words(3)]
    if np.mean(lengths == np.median(lengths)) >= 0.8:  # aligned, or windows around a site
        placed = measure("positional_kmer", keep_gaps=True, k=5)
        views += [
            View("words in place and anywhere", (placed, placed, *views[1].measures), ("plain",)),
            View("words in place", (placed,), ("plain",)),
            View("Hamming distance", (measure("hamming", keep_gaps=True),), ("plain",)),
        ]
    else:  # the other distances ignore length, which unrelated sequences may differ in
        length, letters = measure("sqeuclidean", LogLength(_LENGTH_WEIGHT)), measure("kmer", k=1)
        views.append(View("length and composition", (length, letters), ("plain",)))
        if len(sequences) <= _FEW_SEQUENCES:
            views.append(View("length", (length,), ("profile",)))
            views.append(View("composition", (letters,), ("plain",)))
    if _cells(lengths) <= EDIT_CELLS:
        views.append(View("edit distance", (measure("normalized_edit"),), ("plain", "nearest")))
    if alphabet == "amino acids" and _cells(lengths) <= ALIGNMENT_CELLS:
        views.append(View("BLOSUM62 alignment", (measure("alignment"),), ("plain", "nearest")))
    return views


def _alphabet(sequences: Objects) -> str:
    text = "".join(sequence[:1000] for sequence in sequences).upper()
    length = len(text) - sum(map(text.count, "-.*"))
    if sum(map(text.count, "ACGTUN")) >= 0.9 * length:
        return "nucleotides"
    letters = sum(text.count(chr(code)) for code in range(ord("A"), ord("Z") + 1))
    return "amino acids" if letters >= 0.99 * length else "other"


def _series_views(series: Objects) -> list[View]:
    lengths = np.array([len(values) for values in series])
    length = int(np.median(lengths))
    if np.mean(lengths == length) < 0.8:
        length = 2 ** round(np.log2(length))  # the same in nearly all folds, which share distances
    length = min(max(length, 5), LONGEST_COMPARED)

    def view(name: str, rules: tuple[str, ...], *steps: Step, **warping: int) -> View:
        metric = "dtw" if warping else "euclidean"
        return View(name, (Measure(metric, dict(warping), steps, (name, length)),), rules)

    even, slope = Resample(length), savitzky_golay(max(5, length // 50 | 1), 2, 1)
    views = [
        view("values", ("square", "plain"), even),
        view("slopes", ("square",), even, slope),
        view("frequencies", ("plain",), even, Amplitudes()),
        view("commonest local shapes", ("square",), _shapes("wins", 16 * RIVALS, length)),
        view("places of local shapes", ("square",), _shapes("places", 64, length)),
        view("sizes of local shapes", ("square",), _shapes("sizes", 64, length)),
    ]
    short = min(length, LONGEST_WARPED)
    window = max(1, short // 10)
    if len(series) ** 2 * short * window <= WARPING_CELLS:
        thin, rules = Resample(short), ("local", "nearest")
        views += [
            view("warped values", rules, thin, window=window),
            view("warped slopes", rules, thin, savitzky_golay(3, 1, 1), window=window),
        ]
    return views


def _shapes(summary: str, count: int, length: int) -> Shapes:
    """Draw filters that ignore a series' level, at every doubling of scale that fits in it."""
    reach = min(length, LONGEST_FILTERED) // (TAPS - 1)
    dilations = 2 ** np.arange(max(1, reach.bit_length()))
    rng = np.random.default_rng(0)
    filters = rng.standard_normal((2, len(dilations), count, TAPS), dtype=np.float32)
    filters -= filters.mean(axis=-1, keepdims=True)
    filters /= np.abs(filters).sum(axis=-1, keepdims=True)
    levels = rng.uniform(-1, 1, count).astype(np.float32)
    return Shapes(summary, filters, dilations, levels, LONGEST_FILTERED)


def _cells(lengths: Ints) -> float:
    """Count the cells that aligning all pairs fills, as at least 100 pairs would."""
    return max(float(lengths.sum()) ** 2 / 2, 100.0 * float(lengths.max()) ** 2)
