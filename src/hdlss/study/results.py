"""What an analysis and a validation give, as plain values."""

from dataclasses import dataclass

from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.model.model import Model
from hdlss.study.carriers import Carriers
from hdlss.study.comparison import RuleResult
from hdlss.study.covariates import CovariateComparison
from hdlss.study.curves import Curve
from hdlss.study.features import ClassProfiles, Features
from hdlss.study.markers import Marker
from hdlss.study.mean_or_spread import Difference
from hdlss.study.new_site import NewSite
from hdlss.study.operating_point import OperatingPoint
from hdlss.study.performance import Performance
from hdlss.study.provenance import Provenance
from hdlss.study.sample_cloud import Neighbours, SampleMap
from hdlss.study.several_tables import TableResult
from hdlss.study.sheet_screen import SheetScreen
from hdlss.study.significance import Significance
from hdlss.study.verdict import Verdict
from hdlss.wording import Check


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a study and a scored cohort share."""

    cohort: Design
    verdict: Verdict
    performance: Performance
    #: All that was found, as data; `checks` and `notes` give it in words.
    findings: tuple[Finding, ...]
    #: Most serious first.
    checks: tuple[Check, ...]
    #: Everything dropped or assumed, in reading and in the analysis.
    notes: tuple[str, ...]
    provenance: Provenance

    def __repr__(self) -> str:
        return "\n".join([self.verdict.headline, *self.verdict.details, *self.verdict.doubts])


@dataclass(frozen=True, eq=False, repr=False)
class ValidationResult(Result):
    """Its performance is as for cross-validation, with one repeat and one fold."""

    #: Of doing this well with permuted labels; None if the cohort holds one class.
    p_value: float | None
    #: For each sample, the reasons to doubt its call, as in `Prediction`.
    doubts: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Result):
    """A part is None where it does not apply, or where the data are too few to give it."""

    #: "table", "distances", "sequences" or "series".
    kind: str
    #: None unless the data are a table.
    n_features: int | None
    #: The name of the method that was evaluated and saved, and a sentence on how it decides.
    method: str
    explanation: str
    #: What was done to the values before classifying, in sentences.
    preparation: tuple[str, ...]
    n_folds: int
    n_repeats: int

    significance: Significance
    #: The balanced error of guessing the class from the batch alone, if batches were given.
    batch_error: float | None
    covariates: CovariateComparison | None
    sheet: SheetScreen | None
    new_site: NewSite | None
    tables: tuple[TableResult, ...] | None
    operating_point: OperatingPoint | None
    #: The chosen method first, then the others by error.
    rules: tuple[RuleResult, ...]

    features: Features | None
    #: The one to three features that carry the result, if so few do.
    carriers: Carriers | None
    profiles: ClassProfiles | None
    neighbours: Neighbours | None
    panel_curve: Curve | None
    #: The only features that the model needs, if a panel was asked for.
    panel: tuple[str, ...] | None
    markers: tuple[Marker, ...] | None
    learning_curve: Curve | None
    difference: Difference
    sample_map: SampleMap

    #: The samples that were set aside as a test cohort, scored by `model`.
    validation: ValidationResult | None
    model: Model

    @property
    def balanced_error(self) -> float:
        """The cross-validated balanced error of the whole procedure."""
        return self.performance.balanced_error

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the balanced error of `model` on new samples."""
        return self.performance.interval

    @property
    def p_value(self) -> float:
        """The permutation p-value."""
        return self.significance.p_value
