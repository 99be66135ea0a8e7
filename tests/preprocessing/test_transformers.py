import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse, stats
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from hdlss import InputError, preprocessing
from hdlss.preprocessing import (
    CLR,
    PQN,
    SNV,
    Imputer,
    LibrarySize,
    LogTransform,
    MedianNormalizer,
    MissingFilter,
    QCFilter,
    SavitzkyGolay,
)

TRANSFORMERS = [getattr(preprocessing, name)() for name in preprocessing.__all__]
NAN = np.nan


@pytest.fixture
def X():
    return np.random.default_rng(0).lognormal(3, 1, (12, 40))


@parametrize_with_checks(TRANSFORMERS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_a_row_is_the_same_alone_in_any_layout_and_the_input_is_kept(transformer, X):
    X = X.astype(np.float32)
    X[2, 3], X[4, :9], X[5] = NAN, 0, 0
    before = X.copy()
    fitted = clone(transformer).fit(X)
    whole = fitted.transform(X)
    assert whole.dtype == np.float32
    assert_array_equal(np.vstack([fitted.transform(row[None]) for row in X]), whole)
    assert_array_equal(fitted.transform(np.asfortranarray(X)), whole)
    assert_allclose(clone(transformer).fit_transform(sparse.csc_array(X)).toarray(), whole, 1e-6)
    assert np.isfinite(np.delete(whole, 2, axis=0)).all()
    assert_array_equal(X, before)


def test_library_size_uses_the_median_training_total(X):
    expected = X / X.sum(axis=1, keepdims=True) * np.median(X[:7].sum(axis=1))
    assert_allclose(LibrarySize().fit(X[:7]).transform(X), expected)
    assert_allclose(LibrarySize(1e6).fit_transform(X).sum(axis=1), 1e6)


def test_log_takes_negative_values_and_any_unit(X):
    assert_allclose(LogTransform(1).fit_transform([[-3, 0, 1, 7]]), [[-2, 0, 1, 3]])
    assert_allclose(LogTransform().fit_transform(X * 1e-6), LogTransform().fit_transform(X))


def test_clr_follows_its_definition(X):
    shares = X / X.sum(axis=1, keepdims=True) + 1e-4
    expected = np.log2(shares / stats.gmean(shares, axis=1, keepdims=True))
    assert_allclose(CLR(1e-4).fit_transform(X), expected, atol=1e-12)


def test_median_normalisation_skips_zeros_and_gaps():
    assert_allclose(MedianNormalizer().fit_transform([[0, 2, NAN, 4, 9]]), [[0, 0.5, NAN, 1, 2.25]])
    assert_allclose(
        MedianNormalizer(True).fit_transform([[0, -2, NAN, 4, 9]]), [[-2, -4, NAN, 2, 7]]
    )


@pytest.mark.parametrize("width", [1, 2, 39, 40])
@pytest.mark.parametrize("gaps", [False, True])
def test_the_median_is_numpys_with_or_without_gaps(width, gaps, X):
    X = X[:, :width]
    if gaps:
        X[::3, 1::3] = NAN
    expected = X / np.nanmedian(X, axis=1, keepdims=True)
    assert_allclose(MedianNormalizer().fit_transform(X), expected)


@pytest.mark.parametrize("n", [255, 256, 600])
def test_gaps_are_counted_in_a_table_of_any_height(n):
    X = np.ones((n, 3))
    X[:, 0] = X[: n // 2, 1] = X[: n // 2 + 1, 2] = NAN
    assert list(MissingFilter().fit(X).get_support()) == [False, True, False]


def test_pqn_follows_its_definition_and_undoes_dilution(X):
    fitted = PQN().fit(X[:7])
    expected = X / np.median(X / np.median(X[:7], axis=0), axis=1, keepdims=True)
    assert_allclose(fitted.transform(X), expected)
    assert_allclose(fitted.transform(X / 3), expected)
    on_logs = PQN(log_scale=True).fit(np.log(X[:7, :39]))
    assert_allclose(
        np.exp(on_logs.transform(np.log(X[:, :39]))), PQN().fit(X[:7, :39]).transform(X[:, :39])
    )


def test_snv_is_the_z_score_of_a_row(X):
    assert_allclose(SNV().fit_transform(X + 1e6), stats.zscore(X, axis=1, ddof=1), atol=1e-9)


@pytest.mark.parametrize("settings", [(11, 2, 1), (5, 3, 2), (7, 2, 0), (1, 0, 0), (39, 4, 1)])
def test_savitzky_golay_equals_scipy(settings, X):
    expected = signal.savgol_filter(X, *settings)
    assert_allclose(SavitzkyGolay(*settings).fit_transform(X), expected, atol=1e-7)


def test_imputer_fills_from_the_training_rows_only():
    train, new = [[1, NAN, NAN], [3, 8, NAN], [NAN, NAN, NAN]], [[NAN, NAN, 5], [-9, 2, NAN]]
    assert_array_equal(Imputer("low").fit(train).transform(new), [[1, 8, 0], [-9, 2, 0]])
    assert_array_equal(Imputer("mean", 0.5).fit(train).transform(new), [[2, 0, 0], [-9, 0, 0]])


def test_filters_drop_the_right_features():
    X = np.array([[1, NAN, NAN], [2, 5, NAN], [3, 6, NAN], [4, NAN, 1]])
    assert list(MissingFilter().fit(X).get_feature_names_out(["a", "b", "c"])) == ["a", "b"]
    qc = [[100, 100, 1], [105, 10, NAN], [95, 190, 50]]
    assert list(QCFilter(qc).fit(X).get_support()) == [True, False, True]


@pytest.mark.parametrize(
    "transformer",
    [
        LibrarySize(0),
        LogTransform("low"),
        CLR(-1),
        SavitzkyGolay(10),
        SavitzkyGolay(5, 1, 2),
        Imputer("knn"),
        MissingFilter(50),
        QCFilter(np.ones((3, 2))),
        QCFilter(np.ones(40)),
    ],
    ids=lambda transformer: type(transformer).__name__,
)
def test_bad_settings_are_refused(transformer, X):
    with pytest.raises(InputError):
        transformer.fit(X)
