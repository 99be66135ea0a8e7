"""A refitted estimator is what a new one would be, whatever it was fitted on before."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import hdlss
from hdlss.errors import InputError
from hdlss.rules.catalogue import RULES

RNG, Y = np.random.default_rng(0), np.arange(12) % 2
FRAME = pd.DataFrame(RNG.standard_normal((12, 9)) + Y[:, None], columns=list("abcdefghi"))
SAMPLES = {
    "frame": ("euclidean", FRAME),
    "array": ("euclidean", FRAME.to_numpy()[:, :7]),
    "sequences": ("edit", ["".join(row) for row in RNG.choice(list("ACGT"), (12, 15))]),
    "distances": ("precomputed", hdlss.pairwise_distances(FRAME.to_numpy())),
}
MAKERS = [
    hdlss.AutoClassifier,
    hdlss.PseudoEuclideanEmbedding,
    hdlss.DissimilaritySpace,
    *(rule.make for rule in RULES.values() if rule.takes_metric),
]


def fit(estimator, kind):
    metric, X = SAMPLES[kind]
    if isinstance(estimator, hdlss.AutoClassifier) and metric != "precomputed":
        metric = "auto"
    return estimator.set_params(metric=metric).fit(X, Y)


@pytest.mark.filterwarnings("ignore:.*holds training samples")
@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(("before", "after"), list(permutations(SAMPLES, 2)))
def test_a_refit_keeps_nothing_and_saves_a_working_model(make, before, after, tmp_path):
    refitted, fresh = fit(fit(make(), before), after), fit(make(), after)
    assert vars(refitted).keys() == vars(fresh).keys()
    assert hasattr(refitted, "feature_directions_") == hasattr(fresh, "feature_directions_")
    X = SAMPLES[after][1]
    if hasattr(fresh, "transform"):
        last = hdlss.DiagonalLDA().fit(fresh.transform(X), Y)
        refitted, fresh = make_pipeline(refitted, last), make_pipeline(fresh, last)
    hdlss.save(refitted, tmp_path / "m")
    chances = hdlss.load(tmp_path / "m").predict_proba(X)
    np.testing.assert_allclose(chances, fresh.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("make", [hdlss.AutoClassifier, hdlss.DiagonalLDA])
def test_a_failed_refit_leaves_no_old_rule_under_new_names(make, tmp_path):
    estimator, turned = make().fit(FRAME, Y), FRAME.iloc[:, ::-1]
    with pytest.raises(InputError):
        estimator.fit(turned, Y[:-1])
    with pytest.raises(NotFittedError):
        estimator.predict(turned)
    with pytest.raises(InputError, match="not a fitted"):
        hdlss.save(estimator, tmp_path / "m")
