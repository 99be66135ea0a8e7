"""The parts of a study, as plain values.

Errors and shares are fractions from 0 to 1. Classes are integer codes into the study's `classes`.
Shapes use n for samples, d for features, K for classes and R for repeats of the cross-validation.
"""

from dataclasses import dataclass
from typing import Literal

from hdlss.numerics.arrays import Bools, Floats, Ints

Outcome = Literal["separable", "weak", "doubtful", "no evidence", "too small"]
Severity = Literal["serious", "warning", "note"]


@dataclass(frozen=True, eq=False)
class Cohort:
    """The samples that were analysed."""

    samples: tuple[str, ...]
    #: The class of each sample.
    labels: Ints
    #: Class names, exactly as written in the input.
    classes: tuple[str, ...]
    #: The class that counts as positive; None unless there are two classes.
    positive: int | None
    #: Independent units (subjects, joined with near copies) as codes; no fold splits a unit.
    units: Ints
    #: What the user gave for each sample, or None.
    groups: tuple[str, ...] | None = None
    replicates: tuple[str, ...] | None = None
    batches: tuple[str, ...] | None = None

    @property
    def n_units(self) -> int:
        """The number of independent units."""
        return int(self.units.max()) + 1


@dataclass(frozen=True)
class Verdict:
    """Whether the classes can be told apart, in words."""

    #: "separable": better than chance. "doubtful": it looks so, but a serious check failed.
    #: "weak": the classes differ, but the interval of the error reaches chance.
    #: "no evidence": not shown to beat chance. "too small": the design cannot reach p = 0.05.
    outcome: Outcome
    #: One sentence, without numbers.
    headline: str
    #: A few sentences that give the numbers.
    details: tuple[str, ...]
    #: One sentence for each reason for doubt; the checks say more.
    doubts: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """Something found that bears on the result. Checks that found nothing are not listed."""

    #: A stable name, such as "batch-confounded".
    code: str
    severity: Severity
    title: str
    #: What was found, and why it matters.
    finding: str
    advice: str
    #: The samples concerned, if any.
    samples: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Roc:
    """The ROC curve of one class against the rest, averaged over folds."""

    label: int
    false_positive_rate: Floats
    true_positive_rate: Floats
    auc: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """How probabilities compare with outcomes, with classes weighted equally.

    With two classes the bins hold the probability of the positive class and the share that was
    positive; with more, the probability of the predicted class and the share that was right.
    """

    predicted: Floats
    observed: Floats
    #: Samples in each bin (a mean over the repeats).
    counts: Floats
    brier: float
    log_loss: float


@dataclass(frozen=True)
class PredictiveValues:
    """What a call means where the positive class has the given prevalence."""

    prevalence: float
    #: NaN when the model never makes that call.
    positive: float
    negative: float


@dataclass(frozen=True, eq=False)
class Performance:
    """How well held-out samples were classified."""

    #: The mean over classes of the share misclassified; the headline figure.
    balanced_error: float
    #: A 95% interval for the balanced error of the final model on new samples.
    interval: tuple[float, float]
    #: The balanced error of guessing.
    chance: float
    #: The plain share misclassified.
    error: float
    #: R balanced errors, one for each repeat.
    repeat_errors: Floats
    #: K x K samples, true class in rows and predicted in columns (a mean over the repeats).
    confusion: Floats
    #: K values each, one class against the rest; index with `Cohort.positive` for two classes.
    #: NaN for a class that an external cohort lacks.
    sensitivity: Floats
    specificity: Floats
    #: Counted within folds, and averaged over classes; None if no fold holds two classes.
    auc: float | None
    #: One curve for two classes, else one for each class; empty when `auc` is None.
    roc: tuple[Roc, ...]
    calibration: Calibration
    predictive_values: PredictiveValues | None
    #: n x K held-out probabilities (a mean over the repeats), and their most probable class.
    probabilities: Floats
    predicted: Ints
    #: For each sample, the share of repeats in which it was misclassified.
    miss_rate: Floats
    #: The pairs of classes between which the model is not shown to beat guessing.
    confused_pairs: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Significance:
    """The permutation test of whether the labels have anything to do with the data."""

    p_value: float
    #: The least p-value that the design allows; above 0.05 it is too small to test.
    smallest_p: float
    n_permutations: int
    #: What was tested and how labels were moved, in a sentence or two.
    description: str
    #: The statistic's name for an axis, its value, and its values under permuted labels.
    statistic: str
    observed: float
    null: Floats
    #: Whether the whole procedure was refitted. The statistic is then the balanced error, and
    #: small values are evidence; otherwise large values are.
    refitted: bool
    #: P-values for each kind of signal ("few features", "many features" and so on), corrected
    #: for looking at all of them. Empty when refitted.
    parts: dict[str, float]


@dataclass(frozen=True, eq=False)
class RuleResult:
    """One rule on the folds of the headline figure."""

    #: The name that ``--method`` takes, and a name for readers.
    name: str
    title: str
    balanced_error: float
    interval: tuple[float, float]
    #: Against the study's own method, which is "chosen". "same" means within noise.
    standing: Literal["chosen", "better", "same", "worse"]
    #: Of the difference from the chosen method, corrected for the number of rules.
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Features:
    """Evidence for each feature. Arrays have d entries, in the order of the input."""

    ids: tuple[str, ...]
    #: Gene or metabolite names, where known.
    names: tuple[str, ...] | None
    #: Feature indices, strongest evidence first.
    order: Ints
    #: The highest class mean less the lowest, after preparation, and the same in pooled standard
    #: deviations. With two classes both are signed: the positive class less the other.
    difference: Floats
    effect: Floats
    #: The class with the highest mean.
    highest: Ints
    p_value: Floats
    #: Benjamini-Hochberg false discovery rate.
    fdr: Floats
    #: The share of training folds in which the feature was among the best `n_selected`.
    frequency: Floats
    n_selected: int
    #: Agreement between the folds' selections: 1 is identical, 0 is random; None if undefined.
    stability: float | None
    reliable: Bools
    #: K x d samples of each class that show the feature; None if next to nothing is absent.
    detected: Ints | None
    #: Whether the features look picked with the labels, which voids their tests.
    preselected: bool
    #: Weight in the final model, if it tells.
    importance: Floats | None
    #: One or two sentences: how many features are reliable, and what that means.
    summary: str
    #: n x m prepared values of the features ``order[:m]``, for pictures (m is at most 40).
    top_values: Floats

    def title(self, column: int) -> str:
        """Return a feature's id, after the name that people know it by."""
        name = self.names[column] if self.names else ""
        return (
            f"{name} ({self.ids[column]})"
            if name not in ("", self.ids[column])
            else self.ids[column]
        )


@dataclass(frozen=True)
class Carriers:
    """The one to three features without which most of the result is gone."""

    features: tuple[str, ...]
    #: The method's cross-validated error on all other features, and its 95% interval.
    balanced_error: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Profiles:
    """Class means along the axis of spectra or series of equal length."""

    #: d positions: wavelengths where the feature names give them, else 0, 1, 2...
    axis: Floats
    #: K x d, of the values as given.
    means: Floats
    deviations: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out balanced error against a size: features kept, or training samples."""

    sizes: Ints
    errors: Floats
    #: A 95% interval for each point.
    low: Floats
    high: Floats
    #: The rule that was used, for a caption.
    rule: str
    #: What the curve says, in a sentence or two.
    summary: str


@dataclass(frozen=True)
class Difference:
    """Whether the classes differ in mean, in spread or in both."""

    kind: Literal["mean", "spread", "both", "neither", "too small"]
    mean_p: float
    spread_p: float
    #: Each class's root mean squared distance from its centre, relative to the pooled value.
    spreads: tuple[float, ...]
    #: The root mean squared distance between class means (unbiased), in the same unit.
    separation: float
    summary: str


@dataclass(frozen=True, eq=False)
class SampleMap:
    """The samples on their first two principal coordinates, found without the labels."""

    #: n x 2.
    coordinates: Floats
    #: The share of the variation along each axis.
    explained: tuple[float, float]
    #: What the distances are, for a caption.
    description: str


@dataclass(frozen=True, eq=False)
class Neighbours:
    """What stands in for features when the samples are sequences, series or distances."""

    #: The distance used.
    metric: str
    #: n x k sample indices, nearest first, outside the sample's own unit, and their distances.
    nearest: Ints
    distances: Floats
    #: Sample indices whose distances best tell the classes apart, best first, and the AUC
    #: with which nearness to each picks out its class.
    prototypes: Ints
    prototype_scores: Floats
    #: 0 if the distances are Euclidean.
    negative_eigenfraction: float
    #: Skewness of how often each sample is among the neighbours of the others.
    hubness: float


@dataclass(frozen=True, eq=False)
class Provenance:
    """What a methods section needs."""

    #: The file that was read and the column that gave the classes, if any.
    source: str | None
    target: str | None
    #: The exact shell command, or None when called from Python.
    command: str | None
    #: The options of `analyze`, as JSON values.
    settings: dict[str, object]
    #: Versions of hdlss, Python and the libraries that computed the result.
    versions: dict[str, str]
    #: The methods paragraph, citing by author and year, and its references in full.
    methods: str
    references: tuple[str, ...]
