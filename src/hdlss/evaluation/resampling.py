"""What cross-validation and the permutation test do before any model is fitted."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import indexable

from hdlss.data.frames import in_row_order, row_index
from hdlss.engine.folds import Folds, make_folds
from hdlss.engine.input_checks import encode_labels
from hdlss.engine.protocol import is_rule
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError


def data_and_folds(
    model: Any, X: Any, y: Any, cv: Any, repeats: int, groups: Any, seed: Any, n_jobs: int | None
) -> tuple[Summaries, Folds, NDArray[Any] | None]:
    """Check the samples and labels, and split them. The groups come back in the rows' order."""
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise InputError(f"model must be a classifier such as DiagonalLDA(), not {model!r}")
    ids = row_index(X)
    y = in_row_order(y, "y", ids)
    groups = None if groups is None else np.asarray(in_row_order(groups, "groups", ids))
    X = model.check_samples(X) if is_rule(model) else indexable(X)[0]
    classes, labels = encode_labels(y, X.shape[0] if hasattr(X, "shape") else len(X))
    folds = make_folds(labels, cv, repeats, groups, seed, classes=classes, X=X)
    if isinstance(cv, Integral) and (used := len(folds) // repeats) < int(cv):
        warnings.warn(f"the classes are too small for {cv} folds; using {used}", stacklevel=3)
    return Summaries(X, n_jobs), folds, groups
