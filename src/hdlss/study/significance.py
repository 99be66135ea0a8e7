"""The permutation test of a study."""

from collections.abc import Callable

import numpy as np

from hdlss.engine.folds import Folds, deal
from hdlss.errors import counted
from hdlss.evaluation import signal
from hdlss.evaluation.errors import error_rates
from hdlss.numerics.arrays import Floats, Ints, Table, slices
from hdlss.numerics.probability import TIE_TOLERANCE
from hdlss.study.design import Design
from hdlss.study.parts import Significance
from hdlss.study.shape import Shape

LEVEL = 0.05
#: A refitted test stops once this many permutations have done as well (Besag and Clifford).
ENOUGH_AS_GOOD = 10
PERMUTATIONS_PER_ROUND = 20

FEW, MANY, REMOTE, NEIGHBOURS = (
    "few features",
    "many features",
    "distance to the others",
    "neighbours",
)
CENTRES = "centres"


def fixed_test(
    table: Table | None, shape: Shape, design: Design, runs: Ints, n_jobs: int | None
) -> Significance:
    """Test the strongest of several kinds of signal; `table` is None when there are no features."""
    contrasts = signal.class_contrasts(runs)
    whitened = signal.whitened_signal(shape.values, shape.axes, contrasts)
    if table is None:
        parts = {CENTRES: [signal.kernel_signal(shape.gram, contrasts), whitened]}
        kinds = "a shift between the class centres"
    else:
        many, some, few = signal.feature_signal(table, contrasts, n_jobs).T
        parts = {FEW: [some, few], MANY: [many, whitened]}
        kinds = "a shift in few features, a shift in many"
    parts[REMOTE] = [signal.remoteness_signal(shape.distances, contrasts)]
    parts[NEIGHBOURS] = [signal.neighbour_signal(shape.nearest(design.units), runs)]

    scaled = {
        name: signal.standardised(np.column_stack(columns)).max(axis=1)
        for name, columns in parts.items()
    }
    strongest = np.max(list(scaled.values()), axis=0)
    return Significance(
        p_value=signal.permutation_p_value(strongest),
        smallest_p=1 / len(runs),
        n_permutations=len(runs) - 1,
        description=(
            "The test asks whether the labels have anything to do with the data. Its statistic, "
            f"fixed in advance, is the strongest of these signals: {kinds}, a class that "
            "lies further from the other samples, and neighbours that share a class. "
            "It does not refit the classifier. " + _how_labels_moved(design, len(runs) - 1)
        ),
        statistic="strongest signal (standard deviations)",
        observed=float(strongest[0]),
        null=strongest[1:],
        refitted=False,
        parts={name: signal.permutation_p_value(strongest, z[0]) for name, z in scaled.items()},
    )


def refitted_test(
    score: Callable[[Folds], Floats],
    observed: float,
    design: Design,
    runs: Ints,
    folds: Folds,
    rng: np.random.Generator,
) -> Significance:
    """Redo folds, preparation, tuning and fit under permuted labels; `score` does the last three.

    `observed` must be the balanced error of one repeat, as each permutation has one.
    """
    permuted, n_folds = runs[1:], len(folds) // len(folds.labels)
    orders = rng.random((len(permuted), design.units.max() + 1))
    null = np.empty(0)
    p_value = 1.0
    for part in slices(len(permuted), PERMUTATIONS_PER_ROUND):
        redrawn = deal(permuted[part], design.units, n_folds, orders[part], folds.classes)
        predicted = redrawn.pool(score(redrawn).argmax(axis=-1))
        null = np.r_[null, error_rates(predicted, redrawn.labels, folds.n_classes)[1]]
        as_good = np.flatnonzero(null <= observed + TIE_TOLERANCE)
        if len(as_good) >= ENOUGH_AS_GOOD:
            null = null[: as_good[ENOUGH_AS_GOOD - 1] + 1]
            p_value = ENOUGH_AS_GOOD / len(null)
            break
        p_value = (len(as_good) + 1) / (len(null) + 1)
    stopped = " It stopped early, once ten had done as well." * (len(null) < len(permuted))
    return Significance(
        p_value=p_value,
        smallest_p=1 / len(runs),
        n_permutations=len(null),
        description=(
            "The test compares the balanced error of the first repeat with that of the whole "
            "procedure, folds, preparation and tuning included, redone with permuted labels. "
            + _how_labels_moved(design, len(null))
            + stopped
        ),
        statistic="balanced error",
        observed=observed,
        null=null,
        refitted=True,
        parts={},
    )


def _how_labels_moved(design: Design, count: int) -> str:
    moves = []
    if design.groups is None:
        moves.append("between samples")
    else:
        if design.paired.any():
            whole = "whole specimens" if design.items.max() + 1 < len(design.labels) else "samples"
            moves.append(f"between {whole} of the same subject")
        if not design.paired.all():
            moves.append("between whole subjects")
    within = "" if design.batches is None else ", within each batch"
    ways = counted(count, "different way")
    return f"Labels were exchanged {' and '.join(moves)}{within}, in {ways}."
