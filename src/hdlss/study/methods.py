"""The methods paragraph, its references, and the versions behind a result."""

import platform
import shlex
from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from hdlss import __version__
from hdlss.errors import counted
from hdlss.io.dataset import Dataset
from hdlss.study.parts import Cohort, Provenance, Significance

MOST_CLASSES_NAMED = 6

#: Each citation as it stands in a sentence, and where to find the work.
_SOURCES = {
    "Ahdesmäki and Strimmer, 2010": (
        "Feature selection in omics prediction problems using cat scores and false nondiscovery "
        "rate control. Annals of Applied Statistics 4"
    ),
    "Airola et al., 2011": (
        "An experimental comparison of cross-validation techniques for estimating the area under "
        "the ROC curve. Computational Statistics and Data Analysis 55"
    ),
    "Aoshima and Yata, 2014": (
        "A distance-based, misclassification rate adjusted classifier for multiclass, "
        "high-dimensional data. Annals of the Institute of Statistical Mathematics 66"
    ),
    "Aoshima and Yata, 2015": (
        "Geometric classifier for multiclass, high-dimensional data. Sequential Analysis 34"
    ),
    "Benjamini and Hochberg, 1995": (
        "Controlling the false discovery rate: a practical and powerful approach to multiple "
        "testing. Journal of the Royal Statistical Society B 57"
    ),
    "Bickel and Levina, 2004": (
        "Some theory for Fisher's linear discriminant function, 'naive Bayes', and some "
        "alternatives when there are many more variables than observations. Bernoulli 10"
    ),
    "Dudoit et al., 2002": (
        "Comparison of discrimination methods for the classification of tumors using gene "
        "expression data. Journal of the American Statistical Association 97"
    ),
    "Fan and Fan, 2008": (
        "High-dimensional classification using features annealed independence rules. Annals of "
        "Statistics 36"
    ),
    "Horikawa, 2005": (
        "On properties of nearest-neighbor classifiers for high-dimensional patterns in "
        "dissimilarity-based classification. IEICE Transactions (in Japanese)"
    ),
    "Nadeau and Bengio, 2003": ("Inference for the generalization error. Machine Learning 52"),
    "Pal et al., 2016": (
        "High dimensional nearest neighbor classification based on mean absolute differences of "
        "inter-point distances. Pattern Recognition Letters 74"
    ),
    "Phipson and Smyth, 2010": (
        "Permutation p-values should never be zero: calculating exact p-values when permutations "
        "are randomly drawn. Statistical Applications in Genetics and Molecular Biology 9"
    ),
    "Smyth, 2004": (
        "Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3"
    ),
    "Tamatani et al., 2012": (
        "Pattern recognition based on canonical correlations in a high dimension low sample size "
        "context. Journal of Multivariate Analysis 111"
    ),
    "Tibshirani et al., 2002": (
        "Diagnosis of multiple cancer types by shrunken centroids of gene expression. Proceedings"
        " of the National Academy of Sciences 99"
    ),
    "Wilson, 1927": (
        "Probable inference, the law of succession, and statistical inference. Journal of the "
        "American Statistical Association 22"
    ),
}
_METHODS = {
    "auto": "a vote of regularised classifiers weighted by inner cross-validation (AutoClassifier)",
    "nearest-neighbor": "the nearest neighbour rule",
    "dissimilarity-nn": "the nearest neighbour rule on dissimilarities (Horikawa, 2005)",
    "madd": "nearest neighbours by mean absolute difference of distances (Pal et al., 2016)",
    "dbda": "distance-based discriminant analysis (Aoshima and Yata, 2014)",
    "gqda": "geometric quadratic discriminant analysis (Aoshima and Yata, 2015)",
    "canonical-lda": "the naive canonical-correlation rule (Tamatani et al., 2012)",
    "diagonal-lda": "diagonal linear discriminant analysis (Bickel and Levina, 2004)",
    "diagonal-qda": "diagonal quadratic discriminant analysis (Dudoit et al., 2002)",
    "fisher-lda": "Fisher's rule with the pseudo-inverse (Bickel and Levina, 2004)",
    "fair": "the features annealed independence rule (Fan and Fan, 2008)",
    "shrunken-centroids": "nearest shrunken centroids (Tibshirani et al., 2002)",
    "shrinkage-lda": "shrinkage discriminant analysis (Ahdesmäki and Strimmer, 2010)",
}


def method_in_words(name: str, panel: int | None) -> str:
    """Name a method as a methods section would."""
    words = _METHODS.get(name, name)
    if panel is None:
        return words
    return f"{words}, on the {counted(panel, 'feature')} of largest standardised mean difference"


def study_methods(
    data: Dataset,
    cohort: Cohort,
    method: str,
    preparation: Sequence[str],
    n_folds: int,
    n_repeats: int,
    test: Significance,
) -> str:
    """Describe a cross-validated analysis."""
    width = f" with {counted(len(data.features), 'feature')}" if data.kind == "table" else ""
    whole = ""
    if cohort.n_units < len(cohort.samples):
        whole = f", keeping each of {cohort.n_units:,} independent groups of samples in one fold"
    statistic = (
        "the balanced error of the whole procedure refitted"
        if test.refitted
        else f"a statistic fixed in advance (the strongest signal among: {', '.join(test.parts)})"
    )
    design = " that respected the design" * (bool(whole) or cohort.batches is not None)
    repeated = f", repeated {n_repeats} times" * (n_repeats > 1)
    sentences = [
        f"We analysed {_samples(cohort)}{width} in hdlss {__version__}.",
        *(note for note in preparation if not note.startswith("The values look")),
        f"Samples were classified by {method}.",
        "The balanced error, the mean of the classes' error rates, was estimated by stratified "
        f"{n_folds}-fold cross-validation{repeated}{whole}. Every step that learns from several "
        "samples, selection and tuning included, was redone on the training folds only.",
        "Its 95% interval is a score interval (Wilson, 1927), widened for the dependence between "
        "folds by constants calibrated in simulation.",
        "The AUC was averaged within folds (Airola et al., 2011).",
        f"The p-value comes from {counted(test.n_permutations, 'permutation')} of the labels"
        f"{design} (Phipson and Smyth, 2010), with {statistic}.",
        "Rules were compared on the same folds by a paired test corrected for overlapping training "
        "sets (Nadeau and Bengio, 2003) and, by Holm's method, for their number.",
    ]
    if data.kind == "table":
        sentences.append(
            "Features were tested by moderated F statistics (Smyth, 2004), with control of the "
            "false discovery rate (Benjamini and Hochberg, 1995)."
        )
    return " ".join(sentences)


def validation_methods(cohort: Cohort, n_permutations: int) -> str:
    """Describe the scoring of a separate cohort."""
    text = (
        f"A fixed model was applied with hdlss {__version__} to a separate cohort of "
        f"{_samples(cohort)}, without refitting or adjustment. The balanced error is the mean of "
        "the classes' error rates, with a 95% score interval (Wilson, 1927) that counts "
        "independent subjects."
    )
    if n_permutations:
        text += (
            f" The p-value comes from {counted(n_permutations, 'permutation')} of the labels "
            "(Phipson and Smyth, 2010)."
        )
    return text


def provenance(
    data: Dataset, methods: str, settings: dict[str, object], command: Sequence[str] | None
) -> Provenance:
    """Gather what it takes to describe and repeat a result."""
    versions = {"hdlss": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
    references = [
        f"{citation[:-6]} ({citation[-4:]}). {where}."
        for citation, where in sorted(_SOURCES.items())
        if citation in methods
    ]
    line = None if command is None else shlex.join(command)
    return Provenance(
        data.source, data.target, line, settings, versions, methods, tuple(references)
    )


def _samples(cohort: Cohort) -> str:
    sizes = np.bincount(cohort.labels, minlength=len(cohort.classes))
    classes = "; ".join(
        f"{name}, n = {size:,}" for name, size in zip(cohort.classes, sizes, strict=True)
    )
    if len(sizes) > MOST_CLASSES_NAMED:
        span = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
        classes = f"{len(sizes)} classes of {span}"
    return f"{counted(int(sizes.sum()), 'sample')} ({classes})"
