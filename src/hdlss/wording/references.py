"""The works that the methods paragraph can cite."""

#: Each citation as it stands in a sentence, and where to find the work.
_WORKS = {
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


class Citations:
    """Call it to cite a work in a sentence; it remembers which were cited."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, citation: str) -> str:
        self._cited.add(citation)
        return f"({citation})"

    def references(self) -> tuple[str, ...]:
        """Return the cited works in full."""
        return tuple(f"{one[:-6]} ({one[-4:]}). {_WORKS[one]}." for one in sorted(self._cited))
