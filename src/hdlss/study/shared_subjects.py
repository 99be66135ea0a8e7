"""Test samples whose subject is also in training, although the user named no subjects."""

import numpy as np

from hdlss.data.dataset import Dataset
from hdlss.engine.design import Design
from hdlss.evaluation.likeness import Likeness, flattening
from hdlss.numerics.arrays import Bools, Floats
from hdlss.numerics.codes import codes, crossed
from hdlss.study.recorded_subjects import find_subjects, suspects
from hdlss.study.sample_cloud import SampleCloud
from hdlss.study.settings import Settings


def shares_a_subject(
    test: Dataset,
    across: Floats,
    data: Dataset,
    cloud: SampleCloud,
    design: Design,
    settings: Settings,
) -> Bools:
    """Judge the sheet and the ids over both cohorts; `across` has the test x training distances.

    A subject may have one sample in each cohort, which training alone cannot show. The answer only
    shortens the test cohort, so nothing of it reaches the folds or the model.
    """
    assert data.y is not None
    assert test.y is not None
    n, samples = len(data.samples), [*data.samples, *test.samples]
    sheet = {name: np.concatenate([data.sheet[name], test.sheet[name]]) for name in data.sheet}
    both = Dataset(np.empty((len(samples), 0)), samples=samples, sheet=sheet, target=data.target)
    if "group" in design.stated or not (candidates := suspects(both, design, settings)):
        return np.zeros(len(across), dtype=bool)
    labels, rows = codes(np.concatenate([data.y, test.y])), np.arange(len(samples))
    distances = np.vstack([cloud.distances, across])
    products = -0.5 * (distances / cloud.distances.max()) ** 2
    products -= products[:n].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    # Pairs of test samples say nothing about this, and are all given the same likeness.
    views = np.zeros((2, len(rows), len(rows)))
    views[:, :, :n] = -distances, products @ flattening(cloud.gram)
    views[:, :n, n:] = views[:, n:, :n].transpose(0, 2, 1)
    likeness = Likeness.of_ranks(list(views), crossed(labels, np.where(rows < n, 0, 1)))
    units = find_subjects(candidates, likeness, samples, labels, rows)[0]
    return np.isin(units[n:], units[:n])
