"""Cut-offs and plausible classes keep their promise on new samples, and never grade themselves."""

import numpy as np
import pytest

from hdlss import wording
from hdlss.engine.design import Design
from hdlss.engine.folds import make_folds
from hdlss.errors import InputError
from hdlss.evaluation.held_out import HeldOut
from hdlss.model.calls import at_prevalence, called, not_ruled_out, threshold
from hdlss.numerics.probability import softmax
from hdlss.procedure.calibration import calibrated, temperature
from hdlss.procedure.cut_off import CutOff
from hdlss.procedure.plausible_classes import ClearCalls, class_floors, held_out_plausible


def draw(labels, rng, gap=1.5):
    return gap * np.eye(labels.max() + 1)[labels] + rng.normal(size=(len(labels), labels.max() + 1))


def held_out(labels, scores, units=None):
    folds = make_folds(labels, 5, 2, units)
    return HeldOut(folds, scores[folds.test], np.arange(len(labels)) if units is None else units)


def design(labels):
    rows, names = np.arange(len(labels)), tuple("abc"[: labels.max() + 1])
    positive = 1 if len(names) == 2 else None
    return Design(tuple(map(str, rows)), labels, names, np.array(names), positive, rows, rows)


@pytest.mark.parametrize(("size", "copies"), [(8, 1), (40, 1), (10, 4)])
@pytest.mark.parametrize("label", [0, 1])
def test_the_share_is_reached_on_new_samples(size, copies, label):
    rng, subjects = np.random.default_rng(0), np.tile([0, 1], size)
    units, many = np.arange(2 * size).repeat(copies), np.tile([0, 1], 2000)
    new, reached = draw(many, rng), []
    for _ in range(150):
        scores = held_out(subjects[units], draw(subjects, rng)[units], units)
        offsets = CutOff("sensitivity", 0.95, label).offsets(scores)
        reached.append((called(new, offsets)[many == label] == label).mean())
    assert 0.935 < np.mean(reached) < 0.98


def test_separate_classes_are_cut_in_the_gap():
    labels = np.tile([0, 1], 50)
    scores = draw(labels, np.random.default_rng(0), gap=20)
    offsets = CutOff("sensitivity", 0.9, 1).offsets(held_out(labels, scores))
    assert (called(scores, offsets) == labels).all()


def test_tied_scores_are_called_for_the_class_asked_for():
    labels = np.tile([0, 1], 30)
    for label in (0, 1):
        offsets = CutOff("sensitivity", 0.9, label).offsets(held_out(labels, np.zeros((60, 2))))
        assert called(np.zeros(2), offsets) == label


def test_the_threshold_is_on_the_calibrated_probability():
    labels = np.tile([0, 1], 40)
    raw = 30 * draw(labels, np.random.default_rng(1))
    scores = calibrated(held_out(labels, raw))
    offsets, final = CutOff("specificity", 0.9, 0).offsets(scores), raw * temperature(scores)
    calls = called(final, offsets)
    assert (calls == (softmax(final)[:, 1] > threshold(offsets, 1))).all()
    assert (calls[labels == 0] == 0).mean() == pytest.approx(0.9, abs=0.03)


def test_too_few_samples_are_counted():
    few, enough = design(np.repeat([0, 1], [40, 18])), design(np.repeat([0, 1], [40, 19]))
    (finding,) = CutOff.asked(few, 0.95, None).findings(few)
    check = wording.worded_check(finding)
    assert "at least 19 samples of 'b'" in check.finding
    assert "sensitivity=0.94" in check.advice
    assert CutOff.asked(enough, 0.95, None).findings(enough) == []
    assert CutOff.asked(few, None, 0.95).findings(few) == []
    assert CutOff.asked(few, None, None) is None


@pytest.mark.parametrize(
    ("n_classes", "asked", "message"),
    [(2, (0.9, 0.9), "both"), (2, (95, None), "below 1"), (3, (None, 0.9), "two classes")],
)
def test_impossible_wishes_are_refused(n_classes, asked, message):
    with pytest.raises(InputError, match=message):
        CutOff.asked(design(np.arange(12) % n_classes), *asked)


@pytest.mark.parametrize("sizes", [(60, 15), (30, 20, 6)])
def test_each_class_stays_plausible_for_its_own_samples(sizes):
    rng, labels = np.random.default_rng(3), np.arange(len(sizes)).repeat(sizes)
    many = np.arange(len(sizes)).repeat(500)
    new, inside, outside = draw(many, rng), [], []
    for _ in range(60):
        scores = held_out(labels, draw(labels, rng))
        inside.append(ClearCalls.of(held_out_plausible(scores), scores).coverage)
        sets = not_ruled_out(new, class_floors(scores), called(new, None))
        outside.append(np.bincount(many, sets[np.arange(len(many)), many]) / 500)
    for coverage in (np.mean(inside, axis=0), np.mean(outside, axis=0)):
        assert ((coverage > 0.88) & (coverage < 0.96)).all()


def test_a_good_model_is_clear_except_at_the_boundary():
    labels = np.tile([0, 1], 30)
    scores = held_out(labels, draw(labels, np.random.default_rng(4), gap=10))
    clear = ClearCalls.of(held_out_plausible(scores), scores)
    assert (clear.share, clear.error) == (pytest.approx(1), 0)
    torn = np.log([[0.4996, 0.5004]])
    assert not_ruled_out(torn, class_floors(scores), called(torn, None)).all()


def test_prevalence_follows_bayes():
    scores = np.log([[0.1, 0.9]])
    assert at_prevalence(scores, 0.1, 1)[0] == pytest.approx([0.5, 0.5])
    assert at_prevalence(scores, 0.1, 0)[0, 0] == pytest.approx(1 / 82)
    with pytest.raises(InputError, match="between 0 and 1"):
        at_prevalence(scores, 5, 1)
