"""Check tables, labels and groups as estimators take them."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from hdlss.data.frames import frame_values, is_frame
from hdlss.data.labels import is_missing
from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense, slices
from hdlss.numerics.distances.containers import holds_text
from hdlss.numerics.mapped import empty_on_disk, is_mapped

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_LARGEST = 1e100  # sums of squares of larger values could overflow
_CHECKED_AT_ONCE = 1 << 20


def check_table(X: Any, allow_nan: bool = False) -> Table:
    """Return samples in rows as float32, float64 or sparse CSC, copying only to convert."""
    if is_frame(X):
        X = frame_values(X)  # scikit-learn's look at each of 20,000 columns takes tens of ms
    elif is_mapped(X) and X.dtype not in _FLOATS and X.dtype.kind in "fiub" and X.size:
        converted = empty_on_disk(X.shape, np.float64)
        converted[...] = X
        X = converted
    try:
        X = check_array(X, accept_sparse="csc", dtype=list(_FLOATS), ensure_all_finite=False)
    except ValueError as error:
        raise InputError(f"{error}{_advice(X)}") from None
    values = X if isinstance(X, np.ndarray) else X.data
    if not (values.flags.forc and _seems_sound(values.ravel(order="K"), allow_nan)):
        _find_bad_value(X, allow_nan)
    return X


def _advice(X: Any) -> str:
    """Say where samples belong that are no rows of a table."""
    if holds_text(X):
        return ". Sequences go in a list, with AutoClassifier() or a metric such as 'edit'."
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    if is_flat and len({len(row) for row in X if isinstance(row, Sized)}) > 1:
        return " Series of unequal length need AutoClassifier('series') or metric='dtw'."
    return ""


def _seems_sound(values: Floats, allow_nan: bool) -> bool:
    for part in slices(len(values), _CHECKED_AT_ONCE):
        some = values[part]
        if float(np.vdot(some, some)) < _LARGEST**2:  # vdot raises no warning on overflow
            continue
        if not allow_nan or float(max(np.fmax.reduce(some), -np.fmin.reduce(some))) > _LARGEST:
            return False
    return True


def _find_bad_value(X: Table, allow_nan: bool) -> None:
    largest = min(_LARGEST, float(np.finfo(X.dtype).max))
    for columns in column_blocks(*X.shape):
        sizes = np.abs(dense(X[:, columns]))
        bad = sizes > largest if allow_nan else ~(sizes <= largest)
        if bad.any():
            row, column = np.argwhere(bad)[0] + [0, columns.start]
            place = f"in row {row}, column {column} (counting from 0)"
            if np.isnan(X[row, column]):
                raise InputError(f"X contains NaN {place}; impute it, or use AutoClassifier")
            raise InputError(f"X contains infinity or too large a value {place}")


def check_columns(estimator: Any, X: Any, checked: Table, reset: bool) -> None:
    """Record the number and names of the columns when fitting; compare with them afterwards."""
    validate_data(estimator, X if is_frame(X) else checked, reset=reset, skip_check_array=True)


def encode_labels(y: Any, n_samples: int) -> tuple[NDArray[Any], Ints]:
    """Return the sorted classes and each sample's position among them."""
    if y is None:
        raise InputError("this requires y to be passed, but the target y is None")
    if isinstance(y, list | tuple) and any(map(is_missing, y)):
        y = np.array(y, dtype=object)  # NumPy would turn NaN among words into a class "nan"
    try:
        y = column_or_1d(np.asarray(y), warn=True)
        if y.dtype.kind == "O" and not all(isinstance(label, str) for label in y):
            raise ValueError("Unknown label type: y has missing labels, or mixes kinds")
        if y.dtype.kind not in "iubUO":  # these are classes whatever their values
            with np.errstate(invalid="ignore"):
                check_classification_targets(y)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None
    if len(y) != n_samples:
        raise InputError(f"inconsistent numbers of samples: X has {n_samples} and y has {len(y)}")
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"y has only one class, {str(classes[0])!r}; at least two are needed")
    if len(classes) == n_samples:
        raise InputError("every class has only one sample; is y a measurement or an id?")
    return classes, codes


def group_codes(groups: Any, n_samples: int) -> Ints:
    """Number the groups from 0; without groups every sample is its own."""
    if groups is None:
        return np.arange(n_samples)
    groups = np.asarray(groups)
    if groups.shape != (n_samples,):
        raise InputError(f"groups must name one group for each of the {n_samples} samples")
    try:
        if (groups != groups).any():
            raise TypeError
        return np.unique(groups, return_inverse=True)[1]
    except TypeError:
        raise InputError("groups has missing values, or mixes numbers and words") from None


def require_variation(X: Table) -> None:
    """Refuse a table whose rows are all the same."""
    for columns in column_blocks(*X.shape):
        block = dense(X[:, columns])
        if (block[0] != block[-1]).any() or (block != block[0]).any():
            return
    raise InputError("all features are constant, so no rule can tell the classes apart")
