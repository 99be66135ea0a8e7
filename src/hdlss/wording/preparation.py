"""What is done to a table's values."""

from collections.abc import Sequence

from hdlss.errors import listed
from hdlss.wording.phrasebook import REMARKS

_KINDS = {
    "counts": "counts",
    "composition": "shares of a whole",
    "intensities": "raw intensities",
    "spectra": "spectra",
}
_UNTOUCHED = "Values are not transformed, as"

REMARKS.fixed(
    {
        "clr": "Each sample's mean log is subtracted (centred log-ratio).",
        "median": "Each sample is normalised to its median.",
        "pqn": "Dilution is undone by probabilistic-quotient normalisation, against the median "
        "training sample.",
        "snv": "Each sample is given a mean of 0 and a standard deviation of 1 (SNV).",
        "untouched-as-asked": f"{_UNTOUCHED} asked.",
        "untouched-for-panel": f"{_UNTOUCHED} correcting a spectrum would need all of it, not a "
        "panel.",
        "untouched-as-ready": f"{_UNTOUCHED} they look like logs or are otherwise ready for use.",
        "qc-on-logs": "The QC samples filter nothing, as the base of the log is unknown.",
    }
)


@REMARKS.entry("untouched-for-metric")
def _untouched_for_metric(metric: str) -> str:
    return f"{_UNTOUCHED} the {metric} distance is defined on the amounts themselves."


@REMARKS.entry("kind-of-values")
def _kind_of_values(kind: str) -> str:
    return f"The values look like {_KINDS[kind]}."


@REMARKS.entry("total")
def _total(total: float) -> str:
    return f"Each sample is scaled to a total of {total:,.10g}."


@REMARKS.entry("log")
def _log(offset: float, mirrored: bool) -> str:
    ratio = "x" if offset == 1 else f"x / {offset:,.10g}"
    return f"Values x become log2(1 + {ratio}){', mirrored for negative ones' * mirrored}."


@REMARKS.entry("savitzky-golay")
def _savitzky_golay(derivative: int, window: int) -> str:
    results = ["smoothed", "replaced by its first derivative", "replaced by its second derivative"]
    return f"Each spectrum is {results[derivative]} (Savitzky-Golay, {window} points)."


@REMARKS.entry("imputed")
def _imputed(share: float, strategy: str, max_missing: float) -> str:
    value = "typical low value" if strategy == "low" else "mean"
    return (
        f"Missing values ({share * 100:.2g}% of all) are filled with the feature's {value} in the "
        f"training samples; a feature missing in over {max_missing:.0%} of them is not used."
    )


@REMARKS.entry("unsteady-in-qc")
def _unsteady_in_qc(
    count: int, d: int, n_qc: int, max_rsd: float, silenced: bool, features: Sequence[str]
) -> str:
    finding = (
        f"{count:,} of {d:,} features vary among the {n_qc} QC samples by over {max_rsd:.0%}, and "
        "over half as much as among the others"
    )
    if not silenced:
        return f"{finding}; the QC samples cannot be repeats, so all are kept."
    return f"{finding}; they are not used{f' ({listed(features)})' if features else ''}."
