"""Tell tables, distances, series and sequences apart, and shape the values of each."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.audience import option
from hdlss.data.dataset import Kind
from hdlss.data.names import squeezed
from hdlss.errors import InputError, counted, listed
from hdlss.io.options import Options
from hdlss.io.sheets.matching import is_counter, pair_ids
from hdlss.io.unfinished_dataset import Axis, Draft

_SEQUENCE_TITLE = re.compile(r"(dna|rna|protein|aa|nt)?(seq|sequence|peptide|cdr3)s?")


def settle_kind(draft: Draft, options: Options) -> Kind:
    """Return what the draft holds, having moved sequences or distances into place."""
    wanted = options.kind
    if draft.kind is None and (wanted == "sequences" or (not wanted and not len(draft.features))):
        _take_sequence_column(draft, required=wanted is not None)
    if draft.kind is None and wanted in (None, "distances"):
        if not options.expected and not _is_square(draft, wanted):
            _mend_nearly_square(draft)
        draft.kind = "distances" if _is_square(draft, wanted) else None
    if draft.kind is None and wanted == "distances" and not options.expected:
        raise InputError(
            "A distance matrix needs the same samples in its rows and columns, but the rows are "
            f"{listed(draft.samples.names, 3)} and the columns {listed(draft.features.names, 3)}."
        )
    if wanted and draft.kind and draft.kind != wanted:
        raise InputError(f"The file holds {draft.kind}, but it was to be read as {wanted}.")
    return draft.kind or wanted or "table"


def _is_square(draft: Draft, wanted: Kind | None) -> bool:
    samples, features = draft.samples, draft.features
    if len(samples) != len(features) or len(samples) < 2:
        return False
    if samples.named and features.named and not is_counter(samples.names):
        shared = len(pair_ids(samples.names, features.names).pairs)
        # R prints a triangle without its first row and last column.
        if shared == len(set(samples.names)) or samples.names[:-1] == features.names[1:]:
            return True
        if wanted or not re.fullmatch(r"[VX]?[01]", features.names[0]):
            return False
    if wanted and not features.named:
        return True
    D = draft.block(..., ...)
    lower, upper = np.nan_to_num(np.tril(D, -1)), np.nan_to_num(np.triu(D, 1))
    mirrored = not lower.any() or not upper.any() or np.allclose(lower, upper.T, rtol=1e-3)
    return bool(mirrored and not np.nan_to_num(D.diagonal()).any())


def _mend_nearly_square(draft: Draft) -> None:
    """Keep a footnote or a lost column from turning a matrix of distances into a table."""
    samples, features = draft.samples, draft.features
    most = max(len(samples), len(features))
    if 5 * min(len(samples), len(features)) <= 4 * most or all(map(str.isdigit, samples.names)):
        return
    shared = set(samples.names).intersection(features.names)
    if 5 * len(shared) <= 4 * most:
        return
    is_empty: Any = np.isnan(draft.block(..., ...)).all(axis=1)
    draft.drop(samples, is_empty & [name not in shared for name in samples.names], "with no values")
    if odd := sorted(set(samples.names).symmetric_difference(features.names)):
        raise InputError(
            "The rows and columns name the same samples, as in a distance matrix, except for "
            f"{listed(odd)}. Complete the matrix or, if these are measurements, use "
            f"{option('kind', 'table')}."
        )


def complete_distances(draft: Draft) -> None:
    """Replace a matrix or triangle by the full square, its columns in the order of its rows."""
    from hdlss.numerics.distances import check_distance_matrix

    samples, features = draft.samples, draft.features
    D = draft.block(..., ...).astype(float, copy=False)
    if D.shape[0] != D.shape[1]:
        raise InputError("The rows and columns of the matrix do not name the same samples.")
    for skip in 0, 1:  # an upper triangle whose rows start at the left edge
        places = np.add.outer(range(len(D)), range(len(D))) < len(D) - skip
        if len(D) > 2 and (~np.isnan(D) == places).all():
            D = np.array([np.roll(row, at + skip) for at, row in enumerate(D)])
    if not samples.named and features.named:
        samples.names, samples.named = list(features.names), True
    if samples.names[:-1] == features.names[1:] and samples.names != features.names:
        D = np.pad(D, ((1, 0), (0, 1)), constant_values=np.nan)
        samples = draft.samples = Axis.of("sample", len(D), [features.names[0], *samples.names])
    elif samples.names != features.names:
        pairs = pair_ids(samples.names, features.names).pairs
        if len(pairs) == len(samples):
            place = {name: at for at, name in enumerate(features.names)}
            D = D[:, [place[pairs[name]] for name in samples.names]]
        elif features.named and set(samples.names) == set(features.names):
            raise InputError("Ids repeat, and the columns are in another order than the rows.")
    if np.isnan(D.diagonal()).all():
        np.fill_diagonal(D, 0)
    draft.values, draft.grid = check_distance_matrix(D, samples.names), None
    samples.places = np.arange(len(D))
    draft.features = Axis.of("feature", len(D), samples.names)


def _take_sequence_column(draft: Draft, required: bool) -> None:
    samples = draft.samples
    columns = dict(samples.annotations)
    if draft.grid is not None and samples.named:
        columns.setdefault("", samples.names)
    titled = [name for name in columns if _SEQUENCE_TITLE.fullmatch(squeezed(name))]
    lettered = [name for name, texts in columns.items() if all(map(_is_sequence, texts))]
    if not titled and not lettered:
        if required:
            raise InputError("No column holds sequences. Title it 'sequence', or use FASTA.")
        return
    title = (titled or sorted(lettered, key=lambda name: -len(columns[name][0])))[0]
    sequences = columns[title]
    samples.annotations.pop(title, None)
    if not title:
        samples.names, samples.named = Axis.of("sample", len(samples)).names, False
    samples.places = np.arange(len(samples))
    draft.values, draft.features = objects(sequences), Axis.of("feature", 0)
    draft.kind, draft.grid = "sequences", None


def _is_sequence(text: str) -> bool:
    return len(text) >= 8 and re.fullmatch(r"[A-Z*-]+|[acgtun-]+", text) is not None


def objects(items: list[Any]) -> NDArray[Any]:
    """Return a flat array of some objects, whatever their lengths."""
    return np.fromiter(items, object, len(items))


def as_series(X: NDArray[Any], draft: Draft) -> NDArray[Any]:
    """Cut the missing ends off the rows; a gap inside a series is refused."""
    if X.ndim == 1:
        return X
    present = ~np.isnan(X)
    lengths = X.shape[1] - np.argmax(present[:, ::-1], axis=1)
    if (gaps := present.sum(axis=1) < lengths).any():
        row = int(np.argmax(gaps))
        raise InputError(
            f"The series {draft.samples.names[row]!r} has no value at point "
            f"{np.argmin(present[row]) + 1}. Fill the gap, or leave the series out with "
            f"{option('exclude')}."
        )
    if lengths.min() == lengths.max():
        return np.ascontiguousarray(X[:, : lengths[0]])
    draft.notes.append(
        f"The series have from {lengths.min()} to {counted(lengths.max(), 'point')}."
    )
    return objects([np.array(row[:length]) for row, length in zip(X, lengths, strict=True)])
