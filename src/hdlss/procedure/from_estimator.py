"""Find the `Model` in a fitted estimator or pipeline."""

from typing import Any

from hdlss import __version__
from hdlss.data.dataset import Kind
from hdlss.errors import InputError
from hdlss.model.model import Model
from hdlss.model.predictor import Predictor
from hdlss.model.preparation import Fill
from hdlss.model.scores import Select
from hdlss.model.step import Step, callable_refusal
from hdlss.numerics.distances import METRICS


def as_model(source: Any) -> Model:
    """Return the model that predicts what `source` does, refusing code that is not ours."""
    if isinstance(source, Model):
        return source
    *transformers, classifier = parts = _parts(source)
    for part in parts:
        _check_storable(part)
    steps = [step for transformer in transformers for step in _steps(transformer)]
    if not hasattr(classifier, "predictor_"):
        raise InputError(f"Cannot save {type(classifier).__name__}: it is not a fitted classifier.")
    predictor = Predictor((*steps, *classifier.predictor_.steps), classifier.classes_)
    settings = {"estimator": " + ".join(" ".join(repr(part).split()) for part in parts)}
    provenance = {"version": __version__, "settings": settings}

    first = parts[0]
    metric = str(getattr(first, "metric", None)).lower()
    if not hasattr(first, "n_features_in_"):
        kind: Kind = "series" if metric in ("series", *METRICS["series"]) else "sequences"
        return Model(predictor, kind, provenance=provenance)
    kind = "distances" if metric == "precomputed" else "table"
    names = getattr(first, "feature_names_in_", None)
    features = None if names is None else tuple(map(str, names))
    width, gaps = int(first.n_features_in_), kind == "table" and _takes_missing(parts)
    return Model(predictor, kind, features, width, max_missing=float(gaps), provenance=provenance)


def _parts(source: Any) -> list[Any]:
    """Return the estimators of a pipeline, however nested, or the one estimator."""
    from sklearn.pipeline import Pipeline

    if type(source) is not Pipeline:
        return [source]
    used = [step for _, step in source.steps if step not in (None, "passthrough")]
    return [part for step in used for part in _parts(step)] or [source]


def _check_storable(part: Any) -> None:
    name = type(part).__name__
    if not type(part).__module__.startswith("hdlss.") or not hasattr(part, "fit"):
        inner = next((one for one in ("best_estimator_", "model") if hasattr(part, one)), None)
        advice = f"Save its {inner}." if inner else "Use those of hdlss in its place."
        raise InputError(
            f"Cannot save {name}: a model file holds only classifiers and transformers of hdlss. "
            f"{advice}"
        )
    if callable(metric := getattr(part, "metric", None)):
        raise callable_refusal(metric)


def _takes_missing(parts: list[Any]) -> bool:
    """Tell whether missing values get as far as an imputer, or through the classifier."""
    for part in parts:
        if not part.__sklearn_tags__().input_tags.allow_nan:
            return False
        if any(isinstance(step, Fill) for step in getattr(part, "steps_", ())):
            break
    return True


def _steps(transformer: Any) -> tuple[Step, ...]:
    if hasattr(transformer, "get_support") and hasattr(transformer, "n_features_in_"):
        return (Select(transformer.get_support(indices=True)),)
    if not hasattr(transformer, "steps_"):
        name = type(transformer).__name__
        raise InputError(f"Cannot save {name}: it is not a fitted transformer.")
    return transformer.steps_
