"""Whether a result survives holding out each sample together with its closest relatives."""

from dataclasses import replace

import numpy as np

from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.kinship import kin_clusters, ridge_scores
from hdlss.evaluation.likeness import unit_means
from hdlss.numerics.arrays import Floats
from hdlss.numerics.codes import crossed, first_rows
from hdlss.procedure.procedure import held_out_together
from hdlss.study.setup import Setup

#: A result survives if it keeps this share of its lead over guessing, or loses less than this.
SURVIVING_SHARE, SLIGHT_LOSS = 0.5, 0.12
REPEATS = 2
#: Clustering takes cubic time, so larger studies are not searched.
MOST_UNITS = 1_000


def check_hidden_relatives(setup: Setup, held_out: HeldOut) -> list[Finding]:
    """Look for subjects that are recorded nowhere.

    Holding out a sample's nearest neighbours weakens any faint signal, so it is tried only if the
    classes are made of clusters. The clusters are found with the labels and never reach the model.
    """
    design = _with_kin(setup.design, setup.cloud.gram)
    if design is None:
        return []
    folds = design.folds(setup.settings.cv, REPEATS, setup.settings.random_state)
    # Most real classes have subtypes, and a rule that costs nothing shows that they survive.
    quick = HeldOut(folds, ridge_scores(setup.cloud.gram, folds), design.units)
    if quick.interval()[1] < design.chance:
        return []
    method = replace(setup.method.procedure, calibrate=False)
    (apart,) = held_out_together([method], setup.workspace, design, folds, "Relatives", required=0)
    if apart is None or apart.interval()[1] < design.chance:
        return []
    before, after = held_out.balanced_error(), apart.balanced_error()
    if after - before < max(SLIGHT_LOSS, (1 - SURVIVING_SHARE) * (design.chance - before)):
        return []
    largest_first = np.argsort(-np.bincount(design.units), kind="stable")
    sets = [ids for unit in largest_first if len(ids := design.ids(design.units == unit)) > 1]
    return [Finding("hidden-relatives", "serious", sets=sets, before=before, after=after)]


def _with_kin(design: Design, gram: Floats) -> Design | None:
    """Join the units of one class that cluster, unless the subjects are known or mostly paired."""
    if "group" in design.stated or design.paired.mean() > 0.5:
        return None
    firsts = first_rows(design.units)
    plain = np.flatnonzero(~design.paired[firsts])
    if len(plain) > MOST_UNITS:
        return None
    gram = unit_means(gram, design.units)[np.ix_(plain, plain)]
    clusters = kin_clusters(gram, design.labels[firsts[plain]])
    if clusters is None:
        return None
    families = -1 - np.arange(design.n_units)
    families[plain] = clusters
    return replace(design, units=crossed(families[design.units]))
