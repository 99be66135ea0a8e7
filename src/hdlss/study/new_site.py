"""The error to expect at a site that the model has never seen."""

from dataclasses import dataclass, replace

import numpy as np

from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.site_interval import further_site_interval
from hdlss.numerics.arrays import Floats, Ints
from hdlss.procedure.procedure import held_out_together
from hdlss.study.features import Features
from hdlss.study.setup import Setup

MOST_FEATURES = 20
#: A model does not travel if it keeps less than this share of its gain over guessing.
KEPT_GAIN = 0.5


@dataclass(frozen=True)
class SiteResult:
    """One site, classified by a model from the others."""

    name: str
    n_samples: int
    classes: tuple[str, ...]
    #: Over the classes that the site has.
    balanced_error: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class SiteAgreement:
    """One top feature's effect at each site, in the direction that it has overall."""

    feature: str
    #: In standard deviations; NaN at a site that lacks one side of the comparison.
    effects: Floats
    agreeing: int
    compared: int


@dataclass(frozen=True, eq=False)
class NewSite:
    """What holding out whole sites gave."""

    #: Each class's error, averaged over the sites that have it, then over the classes.
    balanced_error: float
    #: 95% limits for the error at one further site.
    interval: tuple[float, float]
    sites: tuple[SiteResult, ...]
    features: tuple[SiteAgreement, ...]


def forecast_new_site(
    setup: Setup, features: Features | None, within: HeldOut
) -> tuple[NewSite | None, list[Finding]]:
    """Hold out each site in turn; `within` is the cross-validation within the sites."""
    design, procedure = setup.design, replace(setup.method.procedure, calibrate=False, cut_off=None)
    if design.sites is None or not design.sites.any():
        return None, []
    folds, shared = design.site_folds()
    scores = None
    if len(folds):
        (scores,) = held_out_together(
            [procedure], setup.workspace, design, folds, "Held-out sites", required=0
        )
    if scores is None:
        return None, [Finding("sites-too-small")]
    scores = replace(procedure.finished(scores, setup.workspace, design), batches=None)

    names, by_site = np.unique(design.stated["site"]).tolist(), scores.by(design.sites)
    sites = tuple(_site_result(names[site], one, design) for site, one in by_site.items())
    error = _over_sites(scores, design.sites)
    interval = further_site_interval(error, np.array([one.balanced_error for one in sites]))
    agreement = () if features is None else _agreement(features, design, list(by_site))
    findings = [Finding("sites-share-subjects")] * shared
    gain = design.chance - within.balanced_error()
    if within.interval()[1] < design.chance and design.chance - error < KEPT_GAIN * gain:
        findings.append(
            Finding("does-not-travel", "warning", within=within.balanced_error(), error=error)
        )
    return NewSite(error, interval, sites, agreement), findings


def _site_result(name: str, scores: HeldOut, design: Design) -> SiteResult:
    labels = design.labels[scores.weights > 0]
    classes = tuple(design.classes[label] for label in np.unique(labels))
    return SiteResult(name, len(labels), classes, scores.balanced_error(), scores.interval())


def _over_sites(scores: HeldOut, sites: Ints) -> float:
    tested = scores.weights > 0
    cells = sites[tested], scores.labels[tested]
    misses, counts = np.zeros((2, sites.max() + 1, scores.folds.n_classes))
    np.add.at(misses, cells, scores.miss_rate[tested])
    np.add.at(counts, cells, 1)
    return float((np.ma.masked_array(misses, counts == 0) / counts).mean(axis=0).mean())


def _agreement(features: Features, design: Design, sites: list[int]) -> tuple[SiteAgreement, ...]:
    found = []
    for column, values in zip(features.order[:MOST_FEATURES], features.top_values.T, strict=False):
        highest = design.labels == features.highest[column]
        sides = [
            (values[at & highest], values[at & ~highest]) for at in design.sites == np.c_[sites]
        ]
        gaps = [
            own.mean() - rest.mean() if len(own) and len(rest) else np.nan for own, rest in sides
        ]
        squares = sum(len(side) * side.var() for pair in sides for side in pair if len(side))
        effects = np.array(gaps) / (np.sqrt(squares / len(values)) or 1)
        counts = int(np.sum(effects > 0)), int(np.sum(~np.isnan(effects)))
        found.append(SiteAgreement(features.title(column), effects, *counts))
    return tuple(found)
