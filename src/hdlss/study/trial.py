"""The cross-validation of a study: its method, the other rules and the curves, on shared folds."""

from dataclasses import dataclass

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.auto.classifier import AutoClassifier
from hdlss.rules.base import Rule
from hdlss.study import curves
from hdlss.study.description import Description
from hdlss.study.material import Material
from hdlss.study.panel import Panel
from hdlss.study.parts import Curve, RuleResult, Significance
from hdlss.study.rules import Attempt, Candidate, calibrate, compare_rules, other_rules
from hdlss.study.settings import Settings
from hdlss.study.significance import LEVEL, refitted_test

#: Rules quick enough for the learning curve, besides the panels.
QUICK_RULES = ("nearest-neighbor", "dissimilarity-nn", "dbda", "gqda", "canonical-lda", "madd")
#: A class that a fold's model never saw gets this score below the best.
UNSEEN_GAP = 50.0

Results = list[tuple[Candidate, Bools]]


@dataclass(frozen=True, eq=False)
class Trial:
    """What the cross-validation gave."""

    method: Rule
    #: Repeats x n x K, whose softmax is the method's held-out probabilities.
    scores: Floats
    #: Repeats x n: which fold held each sample out.
    fold_of: Ints
    #: The factor that calibrates the final model, if it does not calibrate itself.
    temperature: float | None
    significance: Significance
    rules: tuple[RuleResult, ...]
    panel_curve: Curve | None
    learning_curve: Curve | None


def run_trial(
    material: Material, chosen: Candidate, seen: Description, settings: Settings, notes: list[str]
) -> Trial:
    """Score every rule on the same folds. Only `chosen`, fixed in advance, gives the headline."""
    design, folds = seen.design, seen.folds
    method = chosen.rule if settings.panel is None else Panel(chosen.rule, settings.panel)
    others = other_rules(chosen.name if settings.panel is None else None, material, folds, notes)
    panels = []
    if material.data.kind == "table":
        panels = curves.panel_candidates(material.data.X.shape[1], settings.panel)
    models = [method, *(Attempt(candidate.rule) for candidate in others + panels)]
    scores, *rest = map(
        folds.pool, material.held_out(models, folds, design.groups, "Cross-validation")
    )

    wrong = scores.argmax(axis=2) != design.labels
    compared = _mistakes(others, rest[: len(others)], design.labels)
    sized = _mistakes(panels, rest[len(others) :], design.labels)
    if refused := {one.title for one in others} - {one.title for one, _ in compared}:
        notes.append(
            f"Skipped {', '.join(sorted(refused))}: cannot be fitted to some of the folds."
        )
    n_folds = len(folds) // len(folds.labels)
    fold_of = folds.pool(
        np.broadcast_to(np.arange(len(folds))[:, None] % n_folds, folds.test.shape)
    )

    scores = np.where(np.isneginf(scores), scores.max(axis=2, keepdims=True) - UNSEEN_GAP, scores)
    temperature = None
    # A panel's inner folds see features chosen with their own test rows, and so are too sure.
    if not isinstance(method, AutoClassifier):
        scores, temperature = calibrate(scores, design, fold_of)

    rng = np.random.default_rng([settings.random_state, 2])
    test = seen.significance
    if settings.refit:

        def rescore(redrawn: Folds) -> Floats:
            return material.held_out([method], redrawn, design.groups, "Refitting permutations")[0]

        observed = float(wrong[0] @ balanced_weights(design.labels))
        runs = seen.labellings[: settings.permutations + 1]
        test = refitted_test(rescore, observed, design, runs, folds, rng)

    real = test.p_value <= LEVEL
    quick = [one for one in [(chosen, wrong), *compared] if one[0].name in QUICK_RULES]
    if settings.panel is not None:
        quick = [one for one in sized if one[0].name == str(settings.panel)]
        chosen = Candidate(chosen.name, f"{chosen.title}, panel of {settings.panel}", chosen.rule)
    else:
        quick += sized
    return Trial(
        method=method,
        scores=scores,
        fold_of=fold_of,
        temperature=temperature,
        significance=test,
        rules=compare_rules([(chosen, wrong), *compared], design, n_folds),
        panel_curve=curves.panel_curve(sized, design, real),
        learning_curve=_learning_curve(material, quick, seen, real, settings.random_state),
    )


def _mistakes(candidates: list[Candidate], scores: list[Floats], labels: Ints) -> Results:
    return [
        (candidate, pooled.argmax(axis=2) != labels)
        for candidate, pooled in zip(candidates, scores, strict=True)
        if not np.isnan(pooled).any()
    ]


def _learning_curve(
    material: Material, quick: Results, seen: Description, real: bool, seed: int
) -> Curve | None:
    """Follow the best of the quick rules down to smaller training sets."""
    if not quick:
        return None
    design = seen.design
    weights = balanced_weights(design.labels)
    best, wrong = min(quick, key=lambda one: round(float(one[1].mean(axis=0) @ weights), 9))
    folds = seen.folds[seen.folds.run < curves.LEARNING_REPEATS]
    repeats = slice(curves.LEARNING_REPEATS)
    thinned = curves.thinned_rules(best.rule, folds, design, np.random.default_rng([seed, 3]))
    if not thinned:
        return None
    points = {curves.training_size(folds): wrong[repeats]}
    for rule, scores in zip(
        thinned, material.held_out(thinned, folds, design.groups, "Learning curve"), strict=True
    ):
        if not np.isnan(scores).any():
            predicted = folds.pool(scores.argmax(axis=2))[repeats]
            points[curves.training_size(rule.thin(folds))] = predicted != design.labels
    return curves.learning_curve(points, design, best.title, real)
