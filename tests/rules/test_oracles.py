"""Against values from R's pamr and sda."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdlss


@pytest.fixture(params=["two_class", "four_class"])
def oracle(request, shared):
    return lambda name: pd.read_csv(shared / "oracles" / request.param / f"{name}.csv")


def tables(oracle):
    train = oracle("train").to_numpy()
    return train[:, 1:], train[:, 0], oracle("test").to_numpy()[:, 1:]


def test_pamr(oracle):
    X, y, new = tables(oracle)
    counts = oracle("pamr_counts").set_index("threshold").iloc[:, 0]
    for threshold, rows in oracle("pamr_posterior").groupby("threshold"):
        model = hdlss.ShrunkenCentroids(threshold).fit(X, y)
        assert_allclose(model.predict_proba(new), rows.filter(regex=r"^p\d"), atol=1e-9, rtol=0)
        assert len(model.selected_) == counts[threshold]
    assert_allclose(model.thresholds_, oracle("pamr_grid")["threshold"], atol=1e-9, rtol=0)


@pytest.mark.parametrize("mode", ["full", "diag"])
def test_sda(oracle, mode):
    X, y, new = tables(oracle)
    model = hdlss.ShrinkageLDA(diagonal=mode == "diag").fit(X, y)
    expected = oracle(f"sda_{mode}_posterior")
    assert_allclose(model.predict_proba(new), expected.filter(regex=r"^p\d"), atol=1e-9, rtol=0)
    assert_allclose(model.predictor_.scores(new), expected.filter(like="score"), atol=1e-9, rtol=0)
    ranking, scores = oracle(f"sda_{mode}_ranking"), hdlss.cat_scores(X, y, mode == "diag")
    assert_array_equal(np.argsort(-scores), ranking.iloc[:, 0])
    assert_allclose(np.sort(scores)[::-1], ranking["score"], atol=1e-9, rtol=0)
