"""`validate`: score a fitted model on a separate, labelled cohort."""

from collections.abc import Mapping, Sequence

from hdlss.api.results import Validation
from hdlss.data.dataset import Dataset
from hdlss.model.model import Model
from hdlss.model.samples import joined_tables
from hdlss.study.validation import score_cohort


def validate(
    model: Model,
    data: Dataset | Mapping[str, Dataset],
    *,
    positive: object | None = None,
    prevalence: float | None = None,
    force: bool = False,
    command: Sequence[str] | None = None,
) -> Validation:
    """Score a model on labelled samples that it has never seen.

    Parameters
    ----------
    model : Model
        From `analyze` or `load`.
    data : Dataset, or a dict of them for several tables
        The new samples, with their classes and, if they repeat subjects, their groups.
    positive : str, optional
        The positive one of two classes; by default as in training.
    prevalence : float, optional
        The share of positives at which to give predictive values.
    force : bool
        Score even data that seem to be on another scale than the training data.
    command : list of str, optional
        The command line to quote in the report.

    Returns
    -------
    Validation
        Its ``write`` method saves a report.
    """
    result = score_cohort(
        model,
        joined_tables(data),
        positive=positive,
        prevalence=prevalence,
        force=force,
        command=command,
    )
    return Validation(**vars(result))
