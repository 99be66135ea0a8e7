"""Which samples are analysed, which are set aside as a test cohort, and which are left out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.audience import option
from hdlss.data.dataset import Dataset, Texts
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.engine.input_checks import check_table
from hdlss.errors import InputError, listed
from hdlss.evaluation.dependence import COPY_RATIO, LOOSEST, near_copies
from hdlss.model.preparation import prepared
from hdlss.numerics.arrays import Bools, Ints, Table
from hdlss.numerics.codes import codes
from hdlss.numerics.distances import check_distance_matrix, pairwise_distances
from hdlss.preprocessing.copies import take_rows
from hdlss.procedure.workspace import Prepared
from hdlss.study import class_choice
from hdlss.study.arguments import GivenSamples
from hdlss.study.lacking_tables import with_scatter
from hdlss.study.sample_cloud import SampleCloud
from hdlss.study.settings import Settings, check_prevalence
from hdlss.study.shared_subjects import shares_a_subject
from hdlss.study.stated_design import check_group_sizes, names_subjects, stated_groupings


@dataclass(frozen=True, eq=False)
class SampleSelection:
    """The samples to learn from, and those kept aside."""

    data: Dataset
    #: As far as the user stated it.
    design: Design
    quality_controls: Table | None
    test: Dataset | None
    findings: list[Finding]


def select_samples(given: GivenSamples, settings: Settings) -> SampleSelection:
    """Leave out what cannot be analysed, set the test cohort aside, and account for both."""
    data, y = given.data, given.data.y
    assert y is not None
    rows, findings = class_choice.choose_rows(y, settings.classes)
    if (empty := _without_values(data, rows)).any():
        findings.append(Finding("empty-samples", samples=np.array(data.samples)[empty]))
    rows &= ~empty
    findings += class_choice.check_spelling(y[rows])
    if not (rows & ~given.tested).any():
        raise InputError(f"{option('test')} leaves no samples to learn from.")

    units = np.full(len(y), -1)
    units[rows] = stated_groupings(codes(y[rows]), _some(given.stated, rows))[0]
    kept, lone = class_choice.testable_rows(y, units, rows & ~given.tested)
    design, stated = _stated_design(given, kept, settings)
    findings += lone + stated

    test = None
    if settings.test is not None:
        subjects: list[Ints] = [units]
        if "group" not in given.stated and not settings.independent:
            subjects += [codes(data.sheet[name]) for name in filter(names_subjects, data.sheet)]
        tested = given.tested & np.isin(y, design.classes)
        seen = tested & np.any([np.isin(one, one[kept]) for one in subjects], axis=0)
        if seen.any():
            findings.append(Finding("test-shares-subjects", samples=np.array(data.samples)[seen]))
        test = _test_cohort(replace(data, groups=units.astype(str)), tested & ~seen, kept)
    pooled = np.isin(y, list(filter(class_choice.is_pooled, set(y.tolist()) - {*design.classes})))
    controls = data.X[pooled & ~given.tested] if data.kind == "table" and pooled.any() else None
    return SampleSelection(_subset(data, kept), design, controls, test, findings)


def without_relatives(
    test: Dataset,
    data: Dataset,
    training: Prepared,
    cloud: SampleCloud,
    design: Design,
    settings: Settings,
) -> tuple[Dataset, list[Finding]]:
    """Drop the test samples that seem to share a subject with a training sample, or to copy one."""
    across, (metric, params) = test.X, cloud.metric
    if test.kind != "distances":
        new = with_scatter(prepared(training.steps, test.X), test, training.data.X)
        across = pairwise_distances(new, training.data.X, metric=metric, **params or {})
    shared = shares_a_subject(test, across, data, cloud, design, settings)
    loosest = COPY_RATIO if "group" in design.stated else LOOSEST
    copies = near_copies(across, cloud.distances, design.units, loosest) & ~shared
    if (related := shared | copies).all():
        raise InputError(
            "Every test sample is a near duplicate of a training sample or seems to share its "
            f"subject, so they cannot test the model. Name the subjects with {option('groups')}, "
            f"or give {option('independent', True)} if the samples are unrelated."
        )
    findings = [
        Finding(code, samples=np.array(test.samples)[rows])
        for code, rows in {"test-shares-subjects": shared, "test-has-copies": copies}.items()
        if rows.any()
    ]
    return test.subset(~related) if findings else test, findings


def _some(stated: dict[str, Texts], rows: Bools) -> dict[str, Texts]:
    return {name: texts[rows] for name, texts in stated.items()}


def _stated_design(
    given: GivenSamples, rows: Bools, settings: Settings
) -> tuple[Design, list[Finding]]:
    assert given.data.y is not None
    y = given.data.y[rows].tolist()
    names = {given.class_values[name]: name for name in y}
    values = _in_order(list(names))
    classes = tuple(names[value] for value in values.tolist())
    check_prevalence(settings.prevalence, len(classes))
    positive, findings = class_choice.choose_positive(classes, settings.positive)
    labels, stated = np.array([classes.index(name) for name in y]), _some(given.stated, rows)
    samples = tuple(np.array(given.data.samples)[rows].tolist())
    groupings = stated_groupings(labels, stated)
    design = Design(samples, labels, classes, values, positive, *groupings, stated)
    return design, findings + check_group_sizes(stated)


def _in_order(values: list[Any]) -> NDArray[Any]:
    try:
        return np.array(sorted(values))
    except TypeError:
        raise InputError(f"y mixes kinds of label, such as {listed(map(repr, values))}.") from None


def _without_values(data: Dataset, rows: Bools) -> Bools:
    """Mark those of `rows` whose values are all missing."""
    empty = np.zeros_like(rows)
    if data.kind == "table" and isinstance(data.X, np.ndarray) and data.X.dtype.kind == "f":
        for row in np.flatnonzero(rows & np.isnan(data.X[:, :100]).all(axis=1)):
            empty[row] = np.isnan(data.X[row]).all()
    if not (rows & ~empty).any():
        raise InputError("Every value of the table is missing.")
    return empty


def _subset(data: Dataset, rows: Bools) -> Dataset:
    if data.kind == "distances":
        data = replace(data, X=check_distance_matrix(data.X, data.samples))
    if data.kind != "table":
        return data.subset(rows)
    X = check_table(data.X, allow_nan=True)
    if rows.all():
        return replace(data, X=X)
    return data.subset(rows, take_rows(X, rows))


def _test_cohort(data: Dataset, tested: Bools, kept: Bools) -> Dataset:
    if not tested.any():
        raise InputError(
            "The test cohort is empty: each of its samples is unlabelled, of a class that is not "
            "analysed, or from a subject that is also in training. If a column only seems to "
            f"name subjects, give {option('independent', True)}."
        )
    test = replace(_subset(data, tested), notes=[])
    if data.kind != "distances":
        return test
    to_training = check_distance_matrix(data.X, data.samples)[np.ix_(tested, kept)]
    return replace(test, X=to_training, features=np.array(data.samples)[kept].tolist())
