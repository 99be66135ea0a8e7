"""The model fitted to all samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from hdlss.engine.summaries import Summaries
from hdlss.numerics.arrays import Floats, Ints, dense
from hdlss.predictor.model import Model
from hdlss.predictor.predictor import Predictor
from hdlss.predictor.preparation import InPlace
from hdlss.predictor.scores import Temperature
from hdlss.preprocessing.reference import build_model, panel_witnesses
from hdlss.rules.auto.classifier import AutoClassifier
from hdlss.rules.base import Rule
from hdlss.study.design import Design
from hdlss.study.fingerprints import fingerprints
from hdlss.study.inputs import Selection
from hdlss.study.material import Material
from hdlss.study.panel import panel_columns


@dataclass(frozen=True, eq=False)
class Fit:
    """A rule fitted to all prepared samples, not yet calibrated."""

    predictor: Predictor
    preparation: Sequence[InPlace]
    labels: Ints
    #: The only columns that the predictor takes, if it is a panel's.
    panel: Ints | None
    importance: Floats | None
    explanation: str | None


def fit_all_rows(
    rule: Rule,
    prepared: Summaries,
    preparation: Sequence[InPlace],
    design: Design,
    selection: Selection,
    panel_size: int | None,
) -> Fit:
    """Fit a rule, on a panel of `panel_size` features if that is given."""
    X, panel = prepared, None
    if panel_size is not None:
        panel = panel_columns(prepared.X, design.labels, panel_size)
        X = Summaries(dense(prepared.X[:, panel]))
    fitted = clone(rule)
    fitted._read(X.X, training=True)
    fitted._fit_checked(X, selection.class_values, design.labels, design.groups)
    importance = getattr(fitted, "feature_importances_", None)
    if importance is not None and panel is not None:
        importance = np.bincount(panel, importance, prepared.X.shape[1])
    explanation = fitted.explain() if isinstance(fitted, AutoClassifier) else None
    return Fit(fitted.predictor_, preparation, design.labels, panel, importance, explanation)


def final_model(
    material: Material, fit: Fit, temperature: float | None, record: dict[str, object]
) -> Model:
    """Return the model that takes raw values; `record` is kept with it as its settings."""
    predictor, preparation = fit.predictor, fit.preparation
    if temperature is not None:
        predictor = replace(predictor, steps=(*predictor.steps, Temperature(temperature)))
    data, plan = material.data, material.plan
    X, features = data.X, data.features
    if fit.panel is not None:
        X, features = dense(X[:, fit.panel]), [features[column] for column in fit.panel]
        plan = plan.narrowed(fit.panel)
        preparation = plan.fit(X)[0]
    model = build_model(
        predictor,
        X,
        labels=fit.labels,
        plan=plan,
        preparation=preparation,
        kind=data.kind,
        features=features,
        samples=data.samples,
        settings=record,
        source=data.source,
    )
    if fit.panel is not None:
        witnesses = panel_witnesses(data.X, fit.panel, material.plan, data.features)
        model = replace(model, witnesses=witnesses)
    return replace(model, provenance=model.provenance | fingerprints(model, data))
