"""The errors that Fan and Fan (2008) report on two published splits."""

import numpy as np
import pytest

from hdlss import FAIR


@pytest.mark.parametrize(
    ("name", "standardise_rows", "n_genes", "training", "test"),
    [("golub", True, 11, (1, 38), (1, 34)), ("singh", False, 2, (10, 102), (9, 34))],
)
def test_published_errors(shared, name, standardise_rows, n_genes, training, test):
    with np.load(shared / "data" / "tables" / f"{name}.npz") as table:
        X, y, is_test = table["X"].astype(float), table["y"], table["is_test"]
    if standardise_rows:
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    wrong = FAIR(n_features=n_genes).fit(X[~is_test], y[~is_test]).predict(X) != y
    assert (wrong[~is_test].sum(), (~is_test).sum()) == training
    assert (wrong[is_test].sum(), is_test.sum()) == test
