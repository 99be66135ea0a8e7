"""The result in a few sentences."""

from collections.abc import Sequence
from math import comb

import numpy as np

from hdlss.engine.folds import units_per_class
from hdlss.errors import counted, listed
from hdlss.evaluation.interval import wilson
from hdlss.study.batches import CONFOUNDED, IMBALANCED
from hdlss.study.parts import Carriers, Check, Cohort, Outcome, Performance, Significance, Verdict
from hdlss.study.performance import predictive_values
from hdlss.study.result import Validation
from hdlss.study.significance import LEVEL
from hdlss.study.words import area, is_missing, p_equals, percent, percent_range

_SEVERITIES = ("serious", "warning", "note")
MOST_NAMED = 8


def by_severity(checks: Sequence[Check]) -> tuple[Check, ...]:
    """Put the most serious checks first."""
    return tuple(sorted(checks, key=lambda check: _SEVERITIES.index(check.severity)))


def study_verdict(
    cohort: Cohort,
    performance: Performance,
    test: Significance,
    checks: Sequence[Check],
    batch_error: float | None,
    validation: Validation | None,
    inferred_units: bool,
    carriers: Carriers | None,
) -> Verdict:
    """Call the classes separable only if the test and the interval both say so."""
    significant = test.p_value <= LEVEL
    beats_chance = performance.interval[1] < performance.chance
    doubts = _doubts(checks)
    tested = f"The permutation test gives {p_equals(test.p_value)}."
    outcome: Outcome
    if any(check.code == CONFOUNDED for check in checks):
        outcome, headline = "doubtful", "Class and batch cannot be told apart."
        tested = "No test is possible, since labels cannot be exchanged within any batch."
    elif test.smallest_p > LEVEL:
        outcome, headline = "too small", "The study is too small to test."
        tested = (
            f"The design can split its samples in only {counted(round(1 / test.smallest_p), 'way')}"
            f", so even a perfect separation would give {p_equals(test.smallest_p)}. That says "
            "nothing against a difference; it takes more independent samples to show one."
        )
    elif (significant or beats_chance) and any(check.severity == "serious" for check in checks):
        outcome, headline = (
            "doubtful",
            "The classes seem to differ, but perhaps for a wrong reason.",
        )
    elif significant and beats_chance:
        outcome, headline = "separable", f"{_which_classes(cohort, performance)} can be told apart."
    elif significant:
        outcome = "weak"
        headline = "The classes seem to differ, but the classifier is not shown to beat guessing."
    else:
        outcome, headline = (
            "no evidence",
            "There is no evidence that the classes can be told apart.",
        )
        if beats_chance:
            further = "" if test.refitted else " --refit tests the classifier itself."
            doubts.append(f"The error is below chance, but the test does not confirm it.{further}")
        else:
            tested += " With this many independent samples, a real difference can go unseen."

    details = [_error_sentence("In cross-validation", performance), tested]
    if outcome != "separable" and inferred_units:
        details.append(
            f"These figures treat the samples as {cohort.n_units:,} independent sets, some "
            "inferred from the data. If the similar samples are subtypes among unrelated subjects, "
            "that is too cautious: run again with --independent."
        )
    if any(check.code in (CONFOUNDED, IMBALANCED) for check in checks):
        details.append(f"The batch alone gives a balanced error of {percent(batch_error)}.")
    if validation is not None and validation.p_value is not None:
        details.append(_error_sentence("In the test cohort", validation.performance))
    if carriers is not None:
        details.append(
            f"The result rests on {listed(carriers.features)}: without "
            f"{'it' if len(carriers.features) == 1 else 'them'} the error is "
            f"{percent(carriers.balanced_error)} ({percent_range(carriers.interval)})."
        )
    if outcome == "separable":
        details += _pair_sentences(cohort, performance) + _rate_sentences(cohort, performance)
    return Verdict(outcome, headline, tuple(details), tuple(doubts))


def validation_verdict(
    cohort: Cohort, performance: Performance, p_value: float | None, checks: Sequence[Check]
) -> Verdict:
    """Say whether a model held up on a separate cohort."""
    outcome: Outcome
    if p_value is None:
        only = cohort.classes[cohort.labels[0]]
        details = (
            f"All samples are {only!r}, and {percent(performance.error)} were misclassified "
            f"(95% interval {percent_range(performance.interval)}). A model that always gives that "
            "class would make no mistake here.",
        )
        headline = "A cohort of one class cannot test the model."
        return Verdict("too small", headline, details, tuple(_doubts(checks)))
    if p_value <= LEVEL and performance.interval[1] < performance.chance:
        which = _which_classes(cohort, performance).lower()
        outcome, headline = "separable", f"The model tells {which} apart in this cohort."
        if any(check.severity == "serious" for check in checks):
            outcome, headline = "doubtful", "The model does well here, but this is not a fair test."
    elif any(check.code == "cohort-too-small" for check in checks):
        outcome, headline = "too small", "The cohort is too small to test the model."
    elif p_value <= LEVEL:
        outcome, headline = "weak", "The model may beat guessing in this cohort, but not clearly."
    else:
        outcome, headline = "no evidence", "The model is not shown to work in this cohort."
    sentences = [
        _error_sentence("On these samples", performance),
        f"The permutation test gives {p_equals(p_value)}.",
        *(_pair_sentences(cohort, performance) if outcome == "separable" else ()),
        *_rate_sentences(cohort, performance),
    ]
    return Verdict(outcome, headline, tuple(sentences), tuple(_doubts(checks)))


def _doubts(checks: Sequence[Check]) -> list[str]:
    return [f"{check.title}." for check in by_severity(checks) if check.severity != "note"]


def _error_sentence(where: str, performance: Performance) -> str:
    return (
        f"{where} the balanced error is {percent(performance.balanced_error)} (95% interval "
        f"{percent_range(performance.interval)}); guessing gives {percent(performance.chance)}."
    )


def _which_classes(cohort: Cohort, performance: Performance) -> str:
    some = len(cohort.classes) > 2 and performance.confused_pairs
    return "Only some of the classes" if some else "The classes"


def _pair_sentences(cohort: Cohort, performance: Performance) -> list[str]:
    """Say which classes are told apart and which are not, unless all are."""
    pairs, names = performance.confused_pairs, cohort.classes
    if len(names) == 2 or not pairs:
        return []
    involved = sorted({label for pair in pairs for label in pair})
    sentences = []
    if clear := [names[label] for label in np.unique(cohort.labels) if label not in involved]:
        verb = "is" if len(clear) == 1 else "are"
        sentences.append(f"{listed(clear, MOST_NAMED)} {verb} told apart from every other class.")
    if len(pairs) == comb(len(involved), 2):
        among = listed((names[label] for label in involved), MOST_NAMED)
        return [*sentences, f"Not shown to be told apart from each other: {among}."]
    shown = [f"{names[first]!r} from {names[second]!r}" for first, second in pairs[:MOST_NAMED]]
    rest = f"; and {counted(len(pairs) - len(shown), 'more pair')}" * (len(pairs) > len(shown))
    return [*sentences, f"Not shown to be told apart: {'; '.join(shown)}{rest}. Other pairs are."]


def _rate_sentences(cohort: Cohort, performance: Performance) -> list[str]:
    if cohort.positive is None:
        return []
    sentences = [
        f"With {cohort.classes[cohort.positive]!r} as positive, sensitivity is "
        f"{percent(performance.sensitivity[cohort.positive])}, specificity "
        f"{percent(performance.specificity[cohort.positive])} and AUC {area(performance.auc)}."
    ]
    values = performance.predictive_values
    if values is not None and not is_missing(values.positive + values.negative):
        rates = performance.sensitivity[[cohort.positive, 1 - cohort.positive]]
        sizes = units_per_class(cohort.labels, cohort.units, 2)[
            [cohort.positive, 1 - cohort.positive]
        ]
        sensitivity, specificity = (wilson(*pair)[0] for pair in zip(rates, sizes, strict=True))
        least = predictive_values(sensitivity, specificity, values.prevalence)
        sentences.append(
            f"At a prevalence of {100 * values.prevalence:g}%, {percent(values.positive)} of "
            f"positive calls and {percent(values.negative)} of negative calls would be right; with "
            f"both rates at their lower 95% limits, {percent(least.positive)} and "
            f"{percent(least.negative)}."
        )
    return sentences
