"""What each ``--transform`` name does to a table, and the sentence that says so."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Floats, Table
from hdlss.predictor.preparation import (
    CentreRows,
    InPlace,
    Log,
    MedianNormalise,
    ScaleToTotal,
    prepared,
)
from hdlss.preprocessing.base import Preparer
from hdlss.preprocessing.columns import known_deviations
from hdlss.preprocessing.copies import working_copy
from hdlss.preprocessing.filters import FEWEST_QC, NoiseSilencer, unsteady
from hdlss.preprocessing.imputation import Imputer
from hdlss.preprocessing.normalisation import PQN, low_value, typical_total
from hdlss.preprocessing.spectra import SavitzkyGolay
from hdlss.preprocessing.survey import MOST_NEGATIVE, Survey

MAX_MISSING = 0.9
MAX_RSD = 0.3
_DEFAULTS = {
    "counts": ["counts"],
    "composition": ["clr"],
    "intensities": ["log"],
    "spectra": ["snv"],
}
_KIND_WORDS = {
    "counts": "counts",
    "composition": "shares of a whole",
    "intensities": "raw intensities",
    "spectra": "spectra",
}
_DERIVATIVES = {"smooth": 0, "derivative": 1, "derivative2": 2}
#: Distances that are defined on amounts, and whether each needs the samples at a common total.
AMOUNT_METRICS = {
    "braycurtis": True,
    "canberra": True,
    "aitchison": False,
    "dice": False,
    "hamming": False,
    "hellinger": False,
    "jaccard": False,
    "jensenshannon": False,
}
_ALONE = ("log", "impute-low", "impute-mean")


def default_names(found: Survey, panel: bool, metric: str | None = None) -> list[str]:
    """Return the transforms that suit a kind of data, and the distance that will be taken."""
    if metric in AMOUNT_METRICS:
        return ["total"] if AMOUNT_METRICS[metric] and found.kind == "counts" and not panel else []
    names = _DEFAULTS.get(found.kind, [])
    if panel:
        return ["log"] if names and found.kind != "spectra" else []
    return names


class Recipe:
    """Collects the parts of a plan for one table, in order, with a note for each.

    The constants of row-wise steps come from the whole table but are rounded to 1 or 3 times a
    power of ten: they follow the unit of measurement, not the samples of any fold.
    """

    def __init__(self, X: Table, found: Survey, panel: bool) -> None:
        self.parts: list[Preparer | InPlace] = []
        self.notes: list[str] = []
        self._X, self._found, self._panel = X, found, panel
        self._log_scale = found.log_scale

    def add(self, name: str) -> None:
        """Append the transform of this name."""
        if self._panel and name not in _ALONE:
            raise InputError(
                f"The transform {name!r} uses features outside the panel, which would then have "
                "to be measured too. With a panel, use auto, log or none."
            )
        match name:
            case "total" | "counts" | "clr" if self._found.negative_share >= MOST_NEGATIVE:
                raise InputError(
                    f"The transform {name!r} is for counts or amounts, and "
                    f"{self._found.negative_share:.0%} of these values are negative. If they are "
                    "logs already, use none or median."
                )
            case "total":
                total = _rounded(typical_total(self._X, self._fixed_steps()))
                self._append(
                    f"Each sample is scaled to a total of {total:,.10g}.", ScaleToTotal(total)
                )
            case "counts":
                self.add("total")
                self._log(in_counts=self._found.whole_numbers)
            case "clr":
                self.add("counts")
                self._append(
                    "Each sample's mean log is subtracted (centred log-ratio).", CentreRows(False)
                )
            case "log":
                self._log(in_counts=self._found.kind == "counts")
            case "median":
                step = MedianNormalise(None, self._log_scale)
                self._append("Each sample is normalised to its median.", step)
            case "pqn":
                self._append(
                    "Dilution is undone by probabilistic-quotient normalisation, against the "
                    "median training sample.",
                    PQN(self._log_scale),
                )
            case "snv":
                self._append(
                    "Each sample is given a mean of 0 and a standard deviation of 1 (SNV).",
                    CentreRows(True),
                )
                self._log_scale = True
            case "impute-low" | "impute-mean":
                self._impute(name.removeprefix("impute-"))
            case _:
                self._savitzky_golay(_DERIVATIVES[name])

    def say_kind(self) -> None:
        """Name the kind of data that the default transform is for."""
        self.notes.append(f"The values look like {_KIND_WORDS[self._found.kind]}.")

    def say_untouched(self, asked: bool, metric: str | None) -> None:
        """Explain why no transform is applied."""
        if asked:
            reason = "as asked"
        elif metric in AMOUNT_METRICS:
            reason = f"as the {metric} distance is defined on the amounts themselves"
        elif self._found.kind == "spectra":
            reason = "as correcting a spectrum would need all of it, not a panel"
        else:
            reason = "as they look like logs or are otherwise ready for use"
        self.notes.append(f"Values are not transformed, {reason}.")

    def silence_unsteady(self, qc: Floats, features: Sequence[str] | None) -> None:
        """Set aside the features that vary too much among the QC samples."""
        if len(qc) < FEWEST_QC or self._found.kind in ("counts", "composition", "spectra"):
            return
        if self._found.log_scale:
            self.notes.append("The QC samples filter nothing, as the base of the log is unknown.")
            return
        steps = list(takewhile(lambda part: isinstance(part, InPlace), self.parts))
        varying = unsteady(qc, MAX_RSD)
        silencer = NoiseSilencer(np.where(varying, known_deviations(prepared(steps, qc)), 0))
        columns = silencer.learn(working_copy(steps, self._X))[0].columns
        finding = (
            f"{len(columns):,} of {qc.shape[1]:,} features vary among the {len(qc)} QC samples by "
            f"over {MAX_RSD:.0%}, and over half as much as among the others"
        )
        if len(columns) > 0.75 * qc.shape[1]:
            self.notes.append(f"{finding}; the QC samples cannot be repeats, so all are kept.")
        elif len(columns):
            names = f" ({listed(features[column] for column in columns)})" if features else ""
            self.notes.append(f"{finding}; they are not used{names}.")
            self.parts.insert(len(steps), silencer)

    def finish(self, assay: str | None) -> None:
        """Fill missing values, if there are any and nothing does yet."""
        found = self._found
        if found.missing_share and not any(isinstance(part, Imputer) for part in self.parts):
            faint = found.missing_when_faint or "intensities" in (found.kind, assay)
            self._impute("low" if faint else "mean")

    def _fixed_steps(self) -> list[InPlace]:
        """Return the steps that set the values' size so far; the learned ones keep it."""
        return [part for part in self.parts if isinstance(part, InPlace)]

    def _append(self, note: str, part: Preparer | InPlace) -> None:
        self.notes.append(note)
        self.parts.append(part)

    def _log(self, in_counts: bool) -> None:
        steps = self._fixed_steps()
        in_counts = in_counts and all(isinstance(step, ScaleToTotal) for step in steps)
        offset = 1.0 if in_counts else _rounded(low_value(self._X, steps))
        ratio = "x" if offset == 1 else f"x / {offset:,.10g}"
        mirrored = ", mirrored for negative ones" if self._found.negative_share else ""
        self._append(f"Values x become log2(1 + {ratio}){mirrored}.", Log(offset))
        self._log_scale = True

    def _savitzky_golay(self, derivative: int) -> None:
        smoother = SavitzkyGolay(derivative=derivative)
        result = [
            "smoothed",
            "replaced by its first derivative",
            "replaced by its second derivative",
        ]
        self._append(
            f"Each spectrum is {result[derivative]} (Savitzky-Golay, {smoother.window} points).",
            *smoother.learn(self._X),
        )

    def _impute(self, strategy: str) -> None:
        value = "typical low value" if strategy == "low" else "mean"
        self._append(
            f"Missing values ({self._found.missing_share * 100:.2g}% of all) are filled with the "
            f"feature's {value} in the training samples; a feature missing in over "
            f"{MAX_MISSING:.0%} of them is not used.",
            Imputer(strategy, MAX_MISSING),
        )


def _rounded(value: float) -> float:
    """Round to 1 or 3 times a power of ten."""
    power, half = divmod(round(2 * np.log10(value)), 2)
    return float(f"{3 if half else 1}e{power}")
