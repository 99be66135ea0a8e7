import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import hdlss
from hdlss import InputError, PseudoEuclideanEmbedding, pairwise_distances

X = np.random.default_rng(0).standard_normal((15, 4))
D = pairwise_distances(X, metric="chebyshev")
CENTRING = np.eye(15) - 1 / 15
EIGENVALUES = np.linalg.eigvalsh(-CENTRING @ D**2 @ CENTRING / 2)


@parametrize_with_checks([PseudoEuclideanEmbedding(), PseudoEuclideanEmbedding("precomputed")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_euclidean_distances_are_kept_for_new_objects_too():
    embedding = PseudoEuclideanEmbedding().fit(X[:10])
    assert embedding.signature_ == (4, 0)
    assert embedding.negative_eigenfraction_ == 0
    assert np.allclose(pairwise_distances(embedding.transform(X)), pairwise_distances(X))


def test_signed_axes_give_back_any_distances():
    embedding = PseudoEuclideanEmbedding("precomputed").fit(D)
    Z = embedding.embedding_
    assert np.allclose((Z[:, None] - Z) ** 2 @ np.sign(embedding.eigenvalues_), D**2)
    assert np.allclose(embedding.transform(D), Z)
    negative = -EIGENVALUES[EIGENVALUES < 0].sum() / np.abs(EIGENVALUES).sum()
    assert embedding.negative_eigenfraction_ == pytest.approx(negative)


def test_clip_keeps_the_positive_axes():
    flip = PseudoEuclideanEmbedding("precomputed").fit(D)
    clip = PseudoEuclideanEmbedding("precomputed", "clip", n_components=5).fit(D)
    assert np.allclose(clip.transform(D), flip.embedding_[:, flip.eigenvalues_ > 0][:, :5])


@pytest.mark.parametrize("rows", [np.arange(15), np.r_[0, 0, 1, :15]], ids=["distinct", "copies"])
def test_shift_adds_one_constant_to_the_squared_distances(rows):
    given = D[np.ix_(rows, rows)]
    centring = np.eye(len(rows)) - 1 / len(rows)
    shift = -np.linalg.eigvalsh(-centring @ given**2 @ centring / 2)[0]
    embedding = PseudoEuclideanEmbedding("precomputed", "shift")
    Z = embedding.fit_transform(given)
    assert np.allclose(pairwise_distances(Z) ** 2, given**2 + 2 * shift * (1 - np.eye(len(rows))))
    assert np.allclose(embedding.transform(given), Z * (1 - shift / embedding.eigenvalues_))


def test_a_pipeline_on_strings_is_saved_and_loaded(tmp_path):
    words, y = ["AAAA", "AAAC", "ACAA", "GGTT", "GGTA", "GTTT"], list("aaabbb")
    model = make_pipeline(PseudoEuclideanEmbedding("edit"), hdlss.NearestNeighbor()).fit(words, y)
    with pytest.warns(UserWarning, match="holds training samples"):
        hdlss.save(model, tmp_path / "m.hdlss")
    assert hdlss.load(tmp_path / "m.hdlss").predict(["GGGT", "AACA"]).tolist() == ["b", "a"]


def test_copies_of_one_object_are_refused():
    with pytest.raises(InputError, match="distinct"):
        PseudoEuclideanEmbedding("edit").fit(["AC"] * 3)
