"""What the stages of an analysis add to the verdict's own sentences."""

from collections.abc import Iterator

import numpy as np

from hdlss.data.finding import Finding
from hdlss.study.batches import CONFOUNDED, IMBALANCED
from hdlss.study.carriers import Carriers
from hdlss.study.covariates import CovariateComparison
from hdlss.study.new_site import NewSite
from hdlss.study.operating_point import OperatingPoint
from hdlss.study.performance import Performance
from hdlss.study.results import ValidationResult
from hdlss.study.verdict import stated_error


def further_details(
    findings: list[Finding],
    performance: Performance,
    new_site: NewSite | None,
    point: OperatingPoint | None,
    covariates: CovariateComparison | None,
    carriers: Carriers | None,
    validation: ValidationResult | None,
) -> Iterator[Finding]:
    """Yield the figures that a reader should see beside the headline error."""
    if new_site is not None:
        error, interval = new_site.balanced_error, new_site.interval
        yield Finding("new-site", error=error, interval=interval, count=len(new_site.sites))
    elif performance.beats_chance:
        yield Finding("same-site")
    if validation is not None and np.ptp(validation.cohort.labels) > 0:
        yield stated_error("test", validation.performance)
    if point is not None:
        yield Finding("cut-off", threshold=point.threshold)
    if covariates is not None:
        facts = {name: value for name, value in vars(covariates).items() if name != "intervals"}
        yield Finding("with-covariates", **facts)
    columns = []
    for one in findings:
        if one.code in (CONFOUNDED, IMBALANCED):
            yield Finding("batch-alone", error=one.facts["alone"], noun=one.facts["noun"])
        elif one.code in ("confounder", "batch-column"):
            columns += one.facts["columns"]
    if columns:
        yield Finding("follows-class", columns=sorted(columns, key=lambda one: one["cleared"]))
    if carriers is not None:
        yield Finding("carriers", **vars(carriers))
