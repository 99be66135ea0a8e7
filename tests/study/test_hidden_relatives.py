"""Subjects that are recorded nowhere."""

import numpy as np

SUBJECT = np.arange(48) // 4
Y = SUBJECT % 2


def draw(seed, share, shift=0.0):
    rng = np.random.default_rng(seed)
    X = share**0.5 * rng.standard_normal((12, 1000))[SUBJECT] + rng.standard_normal((48, 1000))
    X += (rng.standard_normal((48, 20)) / np.arange(2, 22) ** 0.7) @ rng.standard_normal((20, 1000))
    X[Y == 1, :50] += shift
    return X


def test_noise_from_few_subjects_is_doubted(quick, checks):
    studies = [quick(draw(seed, 0.2), Y, method="shrinkage-lda") for seed in range(6)]
    assert "separable" not in {study.verdict.outcome for study in studies}
    doubted = [seed for seed in range(6) if "hidden-relatives" in checks(studies[seed])]
    assert len(doubted) >= 3
    for told in ({"independent": True}, {"groups": np.arange(48)}):
        study = quick(draw(doubted[0], 0.2), Y, method="shrinkage-lda", **told)
        assert study.verdict.outcome == "separable"


def test_signal_is_not_doubted_with_or_without_subjects(quick):
    for seed in range(3):
        for share, shift in [(0, 1.5), (0.25, 1.5)]:
            assert (
                quick(draw(seed, share, shift), Y, method="shrinkage-lda").verdict.outcome
                == "separable"
            )
