"""The default classifier on objects: a vote among distances, and among rules on each."""

from typing import Any, NamedTuple

import numpy as np

from hdlss.engine.folds import units_per_class
from hdlss.engine.input_checks import group_codes
from hdlss.engine.summaries import Summaries, submatrix
from hdlss.errors import InputError
from hdlss.model.objects import Total
from hdlss.model.step import Step
from hdlss.model.voting import Vote
from hdlss.numerics.arrays import Floats, Ints
from hdlss.rules.auto.objects_rules import DESCRIPTIONS, fit_rule
from hdlss.rules.auto.objects_views import View, choose_views, standard_metric
from hdlss.rules.auto.vote import fixed_ballot, weigh_members

__all__ = ["MOST_OBJECTS", "ObjectFit", "learn_objects", "standard_metric"]

MOST_OBJECTS = 5_000  # several matrices of this size are held at once
# Gentler than on tables: different distances see different things, so runners-up are worth hearing.
_SHARPNESS = 0.7
_FEWEST_JUDGES = 6  # fewer held-out objects single out some member by chance
# The rule on distance vectors is the best on its own, and has no near twin as the kernels have.
_PRIORS = {"profile": 3.0}
# Rules that standardise give bold scores even on noise, unless held-out objects temper them.
_UNJUDGED_PRIORS = {"profile": 0.0, "spread": 0.0}


class ObjectFit(NamedTuple):
    """A fitted vote, before it is tied to raw objects or to rows of cached distances."""

    #: The views that have a say, each with the step from its distances to its part of the scores.
    parts: list[tuple[View, Vote]]
    offsets: Floats
    #: Each rule's kind (its distance, if there are several), description and share.
    voters: list[tuple[str, str, float]]

    def vote(self, data: Summaries) -> Vote:
        """Return the step that scores new objects, given that all of `data` was trained on."""
        members = tuple((*_measuring_steps(view, data), step) for view, step in self.parts)
        return Vote(members, self.offsets)

    def scores(self, data: Summaries, train: Ints, test: Ints) -> Floats:
        """Return the scores of other rows of `data`."""
        parts = [step.apply(_distances(view, data, test, train)) for view, step in self.parts]
        return np.sum(parts, axis=0) + self.offsets


def learn_objects(
    data: Summaries,
    train: Ints,
    labels: Ints,
    groups: Any,
    metric: Any,
    params: dict[str, Any] | None,
) -> ObjectFit:
    """Fit the vote to the `train` rows of `data`, whose labels and groups are given."""
    if len(train) > MOST_OBJECTS:
        raise InputError(
            f"AutoClassifier takes at most {MOST_OBJECTS:,} objects, not {len(train):,}; "
            "fit it on a subset, or use DissimilarityNN with prototypes"
        )
    if params and metric in ("auto", "series", "precomputed"):
        raise InputError(f"metric={metric!r} takes no metric_params; name the metric they are for")
    n_classes = int(labels.max()) + 1
    units = group_codes(groups, len(train))
    # A class in a single unit cannot be both learned and held out, so it judges no member.
    judged = (units_per_class(labels, units, n_classes) > 1)[labels]
    can_judge = judged.sum() >= _FEWEST_JUDGES and len(np.unique(labels[judged])) > 1
    if not can_judge:
        units = np.arange(len(train))

    views, fits = choose_views(data.X, train, metric, params), []
    for view in views:
        D = _distances(view, data, train, train)
        fits += [(view, rule, fit_rule(rule, D, labels, units)) for rule in view.rules]
    counts = np.array([len(fit.held_out) for _, _, fit in fits])
    favour = _PRIORS if can_judge else _UNJUDGED_PRIORS
    priors = np.repeat([favour.get(rule, 1.0) for _, rule, _ in fits], counts)
    if can_judge:
        held_out = np.concatenate([fit.held_out[:, judged] for _, _, fit in fits])
        sharpness = _SHARPNESS / np.sqrt(judged.sum())
        ballot = weigh_members(held_out, labels[judged], priors, sharpness)
    else:
        ballot = fixed_ballot(priors, n_classes)

    members: dict[str, list[tuple[Step, ...]]] = {view.name: [] for view in views}
    voters = []
    for (view, rule, fit), end in zip(fits, counts.cumsum(), strict=True):
        own = slice(end - len(fit.held_out), end)
        if ballot.factors[own].any():
            members[view.name].append(fit.merge(ballot.factors[own]))
        kind = view.name if len(views) > 1 else DESCRIPTIONS[rule]
        name = f"{DESCRIPTIONS[rule]}, from {view.name}"
        voters.append((kind, name, float(ballot.shares[own].sum())))
    parts = [
        (view, Vote(tuple(chains), np.zeros(n_classes)))
        for view in views
        if (chains := members[view.name])
    ]
    return ObjectFit(parts, ballot.offsets, voters)


def _distances(view: View, data: Summaries, rows: Ints, columns: Ints) -> Floats:
    first, *others = (submatrix(measure.matrix(data), rows, columns) for measure in view.measures)
    return sum(others, first)


def _measuring_steps(view: View, data: Summaries) -> tuple[Step, ...]:
    chains = tuple(measure.chain(data) for measure in view.measures)
    return chains[0] if len(chains) == 1 else (Total(chains),)
