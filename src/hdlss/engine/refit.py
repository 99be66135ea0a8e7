"""The plain route: clone, fit and predict, for any scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from hdlss.engine.folds import Folds
from hdlss.engine.protocol import RuleProtocol
from hdlss.numerics.arrays import Floats


def refitted_scores(model: Any, X: Any, folds: Folds, groups: Any = None) -> Floats:
    """Return B x m x K scores; a foreign estimator scores 0 for its prediction, else -inf."""
    scores = np.full_like(folds.blank_scores(), -np.inf)
    scores[folds.test < 0] = 0.0
    for b, (train, test) in enumerate(folds):
        X_train, X_test = _safe_indexing(X, train), _safe_indexing(X, test)
        if _is_pairwise(model):
            X_train, X_test = np.asarray(X_train)[:, train], np.asarray(X_test)[:, train]
        y = folds.classes[folds.labels[folds.run[b], train]]
        names = [] if groups is None else _group_parameters(model)
        fitted: Any = clone(model)
        fitted.fit(X_train, y, **{name: np.asarray(groups)[train] for name in names})
        if isinstance(model, RuleProtocol) and model.replaced_methods() <= {"fit"}:
            known = folds.classes.searchsorted(fitted.classes_)
            scores[b][: len(test), known] = fitted.predictor_.scores(X_test)
        else:
            predicted = folds.classes.searchsorted(np.ravel(fitted.predict(X_test)))
            scores[b, np.arange(len(test)), predicted] = 0.0
    return scores


def _is_pairwise(model: Any) -> bool:
    return get_tags(model).input_tags.pairwise


def _group_parameters(model: Any) -> list[str]:
    """Name the arguments of `fit` through which a model that tunes itself takes groups."""
    if get_config()["enable_metadata_routing"]:
        return list(get_routing_for_object(model).consumes("fit", ["groups"]))
    if has_fit_parameter(model, "groups") or hasattr(model, "refit"):  # a grid or random search
        return ["groups"]
    steps = [(name, step) for name, step in getattr(model, "steps", []) if hasattr(step, "fit")]
    return [f"{name}__{inner}" for name, step in steps for inner in _group_parameters(step)]
