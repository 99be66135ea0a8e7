"""What an analysis returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdlss.study.parts import (
    Carriers,
    Check,
    Cohort,
    Curve,
    Difference,
    Features,
    Neighbours,
    Performance,
    Profiles,
    Provenance,
    RuleResult,
    SampleMap,
    Significance,
    Verdict,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from polars import DataFrame

    from hdlss.predictor.model import Model


class _Shown:
    """The pictures, tables and notebook display of a result."""

    def plot(self: Any, name: str) -> "Figure":
        """Draw one of the report's pictures.

        Parameters
        ----------
        name : str
            "scores", "confusion", "roc" or "calibration"; for a study also "permutation", "rules",
            "profiles", "heatmap", "features", "panel", "learning", "map", "batches" or "spread".

        Returns
        -------
        matplotlib.figure.Figure
        """
        from hdlss.report.figures import plot

        return plot(self, name)

    def table(self: Any, name: str) -> "DataFrame":
        """Return one of the report's tables, unrounded.

        Parameters
        ----------
        name : str
            "predictions", "classes", "confusion" or "checks"; for a study also "rules",
            "features", "prototypes", "neighbours", "panel" or "learning".

        Returns
        -------
        polars.DataFrame
        """
        from hdlss.report.tables import table

        return table(self, name)

    def _repr_html_(self: Any) -> str:
        from hdlss.report.document import notebook_html

        return notebook_html(self)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(_Shown):
    """A fitted model scored on a labelled cohort that it has never seen."""

    cohort: Cohort
    verdict: Verdict
    #: As for cross-validation, with one repeat and one fold.
    performance: Performance
    #: Of doing this well with permuted labels; None if the cohort holds one class.
    p_value: float | None
    #: For each sample, the reasons to doubt its call, as in `Prediction`.
    doubts: tuple[str, ...]
    checks: tuple[Check, ...]
    #: Everything dropped or assumed.
    notes: tuple[str, ...]
    provenance: Provenance

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the report, the predictions and the summary to a folder."""
        from hdlss.report.files import write_validation

        write_validation(self, folder, overwrite=overwrite)

    def __repr__(self) -> str:
        return _in_words(self.verdict)


@dataclass(frozen=True, eq=False, repr=False)
class Study(_Shown):
    """The verdict on a data set, the evidence for it, and the model fitted to all samples.

    A part is None where it does not apply, or where the data are too few to give it.
    """

    cohort: Cohort
    #: "table", "distances", "sequences" or "series".
    kind: str
    #: None for sequences, distances and series of unequal length.
    n_features: int | None
    #: The name of the method that was evaluated and saved, and a sentence on how it decides.
    method: str
    explanation: str
    #: What was done to the values before classifying, in sentences.
    preparation: tuple[str, ...]
    n_folds: int
    n_repeats: int

    verdict: Verdict
    performance: Performance
    significance: Significance
    #: Most serious first.
    checks: tuple[Check, ...]
    #: The balanced error of guessing the class from the batch alone, if batches were given.
    batch_error: float | None
    #: The chosen method first, then the others by error.
    rules: tuple[RuleResult, ...]

    features: Features | None
    #: The one to three features that carry the result, if so few do.
    carriers: Carriers | None
    profiles: Profiles | None
    neighbours: Neighbours | None
    panel_curve: Curve | None
    #: The only features that the model needs, if a panel was asked for.
    panel: tuple[str, ...] | None
    learning_curve: Curve | None
    difference: Difference
    sample_map: SampleMap

    #: The samples that were set aside as a test cohort, scored by `model`.
    validation: Validation | None
    model: "Model"
    #: Everything dropped or assumed, in reading and in the analysis.
    notes: tuple[str, ...]
    provenance: Provenance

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

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the report, the model, the tables and the summary to a folder."""
        from hdlss.report.files import write_study

        write_study(self, folder, overwrite=overwrite)

    def __repr__(self) -> str:
        return _in_words(self.verdict)


def _in_words(verdict: Verdict) -> str:
    return "\n".join([verdict.headline, *verdict.details, *verdict.doubts])
