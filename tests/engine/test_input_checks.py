"""The quick checks of tables and their column names say what the thorough ones do."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from hdlss import InputError
from hdlss.engine.input_checks import check_columns, check_table
from hdlss.numerics.mapped import is_mapped

VALUES = np.ones((2, 3))
TABLES = {
    "array": VALUES,
    "named": pd.DataFrame(VALUES, columns=list("abc")),
    "polars": pl.DataFrame(VALUES, schema=list("abc")),
    "reordered": pd.DataFrame(VALUES, columns=list("bac")),
    "narrower": pd.DataFrame(VALUES[:, :2], columns=list("ab")),
    "repeated": pd.DataFrame(VALUES, columns=list("aab")),
    "numbered": pd.DataFrame(VALUES),
    "mixed": pd.DataFrame(VALUES, columns=["a", "b", 3]),
}


class Estimator(BaseEstimator):
    pass


def outcome(check, fitted_on, new):
    estimator = Estimator()
    try:
        with warnings.catch_warnings(action="error"):
            check(estimator, fitted_on, True)
            check(estimator, new, False)
    except Exception as error:
        return repr(error)
    return estimator.n_features_in_, list(getattr(estimator, "feature_names_in_", []))


@pytest.mark.parametrize("new", TABLES)
@pytest.mark.parametrize("fitted_on", TABLES)
def test_columns_are_checked_as_scikit_learn_does(fitted_on, new):
    def ours(estimator, X, reset):
        check_columns(estimator, X, np.asarray(X), reset)

    def theirs(estimator, X, reset):
        validate_data(estimator, X, reset=reset, skip_check_array=True)

    tables = TABLES[fitted_on], TABLES[new]
    assert outcome(ours, *tables) == outcome(theirs, *tables)


@pytest.mark.parametrize("dtype", ["u1", "i8", "f2", ">f8", "?"])
def test_a_mapped_table_of_another_type_stays_on_disk(dtype, tmp_path):
    X = np.arange(12).reshape(3, 4).astype(dtype)
    np.save(tmp_path / "X.npy", X)
    checked = check_table(np.load(tmp_path / "X.npy", mmap_mode="r"))
    assert is_mapped(checked)
    np.testing.assert_array_equal(checked, X.astype(np.float64), strict=True)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("dtype", "bad"), [("f4", np.inf), ("f4", -np.inf), ("f8", -np.inf), ("f8", 1e120)]
)
def test_a_bad_value_is_found_at_the_end_of_a_large_table_with_gaps(dtype, bad, order):
    X = np.ones((3, 400_000), dtype, order)
    X[0, 5] = X[2, -2] = np.nan
    assert check_table(X, allow_nan=True) is X
    with pytest.raises(InputError, match="NaN in row 0, column 5 "):
        check_table(X)
    X[2, -1] = bad
    with pytest.raises(InputError, match="row 2, column 399999 "):
        check_table(X, allow_nan=True)
