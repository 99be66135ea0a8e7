"""The methods paragraph: a sentence for each thing that was done, with its references."""

from collections.abc import Iterable, Mapping, Sequence

from hdlss import __version__
from hdlss.data.finding import Finding
from hdlss.errors import counted
from hdlss.wording.phrasebook import REMARKS, Phrasebook
from hdlss.wording.references import Citations

MOST_CLASSES_NAMED = 6

#: Its entries take the paragraph's `Citations` first.
METHODS = Phrasebook[str]()

_RULES = {
    "auto": (
        "a vote of regularised classifiers weighted by inner cross-validation (AutoClassifier)",
        None,
    ),
    "scorecard": ("a linear discriminant with a shrunken covariance, written as a scorecard", None),
    "nearest-neighbor": ("the nearest neighbour rule", None),
    "dissimilarity-nn": ("the nearest neighbour rule on dissimilarities", "Horikawa, 2005"),
    "madd": ("nearest neighbours by mean absolute difference of distances", "Pal et al., 2016"),
    "dbda": ("distance-based discriminant analysis", "Aoshima and Yata, 2014"),
    "gqda": ("geometric quadratic discriminant analysis", "Aoshima and Yata, 2015"),
    "canonical-lda": ("the naive canonical-correlation rule", "Tamatani et al., 2012"),
    "diagonal-lda": ("diagonal linear discriminant analysis", "Bickel and Levina, 2004"),
    "diagonal-qda": ("diagonal quadratic discriminant analysis", "Dudoit et al., 2002"),
    "fisher-lda": ("Fisher's rule with the pseudo-inverse", "Bickel and Levina, 2004"),
    "fair": ("the features annealed independence rule", "Fan and Fan, 2008"),
    "shrunken-centroids": ("nearest shrunken centroids", "Tibshirani et al., 2002"),
    "shrinkage-lda": ("shrinkage discriminant analysis", "Ahdesmäki and Strimmer, 2010"),
}


def methods_paragraph(steps: Iterable[Finding]) -> tuple[str, tuple[str, ...]]:
    """Return the paragraph, and the references that it cites."""
    cite = Citations()
    said = [
        METHODS.say(step, cite) if step.code in METHODS.entries else REMARKS.say(step)
        for step in steps
    ]
    return " ".join(said), cite.references()


@METHODS.entry("samples-analysed")
def _samples_analysed(cite: Citations, sizes: Mapping[str, int], d: int | None) -> str:
    width = "" if d is None else f" with {counted(d, 'feature')}"
    return f"We analysed {_samples(sizes)}{width} in hdlss {__version__}."


@METHODS.entry("classified-by")
def _classified_by(cite: Citations, name: str, panel: int | None, given: bool) -> str:
    words, citation = _RULES.get(name, (name, None))
    if citation:
        words += f" {cite(citation)}"
    if panel is not None:
        how = (
            "chosen one by one for what each adds"
            if name == "scorecard"
            else "of largest standardised mean difference"
        )
        words += f", on {counted(panel, 'feature')} {'given in advance' if given else how}"
    return f"Samples were classified by {words}."


@METHODS.entry("cross-validated")
def _cross_validated(cite: Citations, n_folds: int, n_repeats: int, n_groups: int | None) -> str:
    repeated = f", repeated {n_repeats} times" * (n_repeats > 1)
    whole = ""
    if n_groups is not None:
        whole = f", keeping each of {n_groups:,} independent groups of samples in one fold"
    return (
        "The balanced error, the mean of the classes' error rates, was estimated by stratified "
        f"{n_folds}-fold cross-validation{repeated}{whole}. Every step that learns from several "
        "samples, selection and tuning included, was redone on the training folds only. Its 95% "
        f"interval is a score interval {cite('Wilson, 1927')}, widened for the dependence between "
        "folds by constants calibrated in simulation. The AUC was averaged within folds "
        f"{cite('Airola et al., 2011')}."
    )


@METHODS.entry("permuted")
def _permuted(
    cite: Citations,
    count: int,
    restricted: bool = False,
    refitted: bool = False,
    signals: Sequence[str] = (),
) -> str:
    statistic = ", with the balanced error of the whole procedure refitted" * refitted
    if signals:
        statistic = (
            ", with a statistic fixed in advance (the strongest signal among: "
            f"{', '.join(signals)})"
        )
    return (
        f"The p-value comes from {counted(count, 'permutation')} of the labels"
        f"{' that respected the design' * restricted} {cite('Phipson and Smyth, 2010')}{statistic}."
    )


@METHODS.entry("rules-compared")
def _rules_compared(cite: Citations) -> str:
    return (
        "Rules were compared on the same folds by a paired test corrected for overlapping training "
        f"sets {cite('Nadeau and Bengio, 2003')} and, by Holm's method, for their number."
    )


@METHODS.entry("moderated-f")
def _moderated_f(cite: Citations) -> str:
    return (
        f"Features were tested by moderated F statistics {cite('Smyth, 2004')}, with control of "
        f"the false discovery rate {cite('Benjamini and Hochberg, 1995')}."
    )


@METHODS.entry("cohort-scored")
def _cohort_scored(cite: Citations, sizes: Mapping[str, int]) -> str:
    return (
        f"A fixed model was applied with hdlss {__version__} to a separate cohort of "
        f"{_samples(sizes)}, without refitting or adjustment. The balanced error is the mean of "
        f"the classes' error rates, with a 95% score interval {cite('Wilson, 1927')} that counts "
        "independent subjects."
    )


def _samples(sizes: Mapping[str, int]) -> str:
    classes = "; ".join(f"{name}, n = {size:,}" for name, size in sizes.items())
    if len(sizes) > MOST_CLASSES_NAMED:
        ends = sorted({min(sizes.values()), max(sizes.values())})
        classes = f"{len(sizes)} classes of {' to '.join(f'{size:,}' for size in ends)}"
    return f"{counted(sum(sizes.values()), 'sample')} ({classes})"
