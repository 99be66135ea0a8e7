"""Add the stored models that are missing, each with new samples and its probabilities for them.

    python tests/models/store_models.py

A stored model is a promise that its file loads for ever, so existing ones are never rewritten.
Each case is stored once, in the format of its day. When a step kind or a format is added,
add a case that uses it and run this.
"""

import json
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import hdlss
from hdlss import preprocessing
from hdlss.data.inputs import Inputs
from hdlss.engine.summaries import Summaries
from hdlss.io.model_file import FORMAT_VERSION
from hdlss.model.adaptation.adapt import adapted
from hdlss.model.predictor import Predictor
from hdlss.model.scores import Temperature
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.across_sites import learn_across_sites
from hdlss.procedure.home_site import with_baseline
from hdlss.procedure.model_builder import build_model
from hdlss.procedure.scorecard import Scorecard

FOLDER = Path(__file__).parent / "stored" / f"format-{FORMAT_VERSION}"
N_TRAIN, N_NEW, WIDTH = 12, 4, 60
LABELS = np.arange(N_TRAIN + N_NEW) % 2
Y = np.array(["control", "case"])[LABELS[:N_TRAIN]]


def simulate(kind, seed):
    rng = np.random.default_rng(seed)
    shape, signs = (len(LABELS), WIDTH), LABELS[:, None]
    logs = rng.normal(6, 2, WIDTH) + rng.normal(size=shape) * (1 + signs / 2)
    logs[:, :4] += signs
    if kind == "sequences":
        shares = [[0.4, 0.2, 0.2, 0.2], [0.2, 0.2, 0.2, 0.4]]
        return np.array(["".join(rng.choice(list("ACGT"), 20, p=shares[k])) for k in LABELS])
    if kind == "reads":
        return np.array(
            ["".join(rng.choice(list("ACGT"), rng.poisson(12 + 9 * k))) for k in LABELS]
        )
    if kind == "distances":
        return hdlss.pairwise_distances(logs, logs[:N_TRAIN], "manhattan")
    waves = np.sin(np.linspace(0, 6, WIDTH) * (1 + signs / 4) + rng.normal(0, 0.4, (shape[0], 1)))
    return {
        "table": logs,
        "taxa": rng.poisson(2**logs) * (rng.random(shape) < 0.5),
        "proteins": np.where(logs < 3, np.nan, 2**logs),
        "spectra": 3 + waves + rng.normal(0, 0.05, shape),
        "series": waves + rng.normal(0, 0.3, shape),
    }[kind].round(3)


def fitted(estimator, X):
    return estimator.fit(X, Y)


def with_plan(rule, X, transform="auto", **options):
    plan = choose_preparation(X, transform, **options)
    preparation, ready = plan.fit(X)
    steps = (*rule.fit(ready, Y).predictor_.steps, Temperature(0.1))
    features = [f"feature {number}" for number in range(WIDTH)]
    predictor = Predictor(steps, rule.classes_)
    return build_model(predictor, Inputs(X, [], features), None, plan, preparation)


def panel_of(X):
    return hdlss.analyze(X, Y, method="diagonal-lda", panel=3, repeats=1, n_permutations=19).model


def scorecard_of(X):
    plan = choose_preparation(X, panel=True)
    rule = Scorecard(3).fit(plan.fit(X)[1], Y)
    inputs = Inputs(X, [], [f"feature {number}" for number in range(WIDTH)])
    predictor = replace(rule.predictor_, steps=(*rule.predictor_.steps, Temperature(0.05)))
    return build_model(predictor, inputs, LABELS[:N_TRAIN], plan, plan.fit(X)[0])


def adapted_across_sites(X):
    labels, sites = np.unique(Y, return_inverse=True)[1], np.arange(N_TRAIN) // 6
    X = X * (1 + sites[:, None])
    rule = learn_across_sites(
        hdlss.AutoClassifier(), Summaries(X), np.unique(Y), labels, None, sites
    )
    features = [f"feature {number}" for number in range(WIDTH)]
    model = build_model(rule.predictor_, Inputs(X, [], features), labels)
    scores = rule.predictor_.scores(X)
    model = with_baseline(model, X, labels, scores[None], sites)
    wider = pd.DataFrame(simulate("table", seed=1), columns=features)
    return adapted(model, wider.iloc[:, :-5], [*Y[:4], *[None] * N_TRAIN]).model


def voting_on(kind, metric, X):
    predictor = hdlss.AutoClassifier(metric).fit(X, Y).predictor_
    return build_model(predictor, Inputs(X, [f"s{row}" for row in range(len(X))], [], kind))


def with_covariates(X):
    known = {name: values[:N_TRAIN] for name, values in COVARIATES.items()}
    return hdlss.analyze(X, Y, covariates=known, sensitivity=0.8, method="fair", cv=3).model


def of_two_tables(X):
    tables = {"first": X[:, :40], "second": X[:, 40:].copy()}
    tables["second"][0] = np.nan
    return hdlss.analyze(tables, Y, cv=3, repeats=1).model


def pipeline(*estimators):
    return partial(fitted, make_pipeline(*estimators))


COVARIATES = {"age": [40 + row * 7 % 31 for row in range(99)], "sex": [*"FMM" * 33]}

#: Each name's kind of data, and what makes a model of it.
CASES = {
    "auto-table": ("table", partial(with_plan, hdlss.AutoClassifier())),
    "auto-spectra": ("spectra", partial(with_plan, hdlss.AutoClassifier(), assay="spectra")),
    "auto-distances": ("distances", partial(voting_on, "distances", "precomputed")),
    "auto-sequences": ("sequences", partial(voting_on, "sequences", "auto")),
    "auto-reads": ("reads", partial(voting_on, "sequences", "auto")),
    "auto-series": ("series", partial(voting_on, "series", "series")),
    "taxa": ("taxa", partial(with_plan, hdlss.DiagonalQDA(), transform="clr", assay="composition")),
    "proteins": ("proteins", partial(with_plan, hdlss.ShrinkageLDA(), transform="pqn,log")),
    "blanked": ("proteins", pipeline(preprocessing.Imputer("mean", 0.2), hdlss.FAIR())),
    "derivative": ("spectra", pipeline(preprocessing.SavitzkyGolay(), hdlss.FisherLDA())),
    "selected": ("table", pipeline(hdlss.SelectModeratedF(5), hdlss.CanonicalLDA())),
    "embedded": ("sequences", pipeline(hdlss.PseudoEuclideanEmbedding("edit"), hdlss.DBDA())),
    "dissimilarity": ("table", partial(fitted, hdlss.DissimilarityNN("manhattan", 3, True))),
    "madd": ("series", partial(fitted, hdlss.MADD("dtw", metric_params={"window": 5}))),
    "gqda": ("table", partial(fitted, hdlss.GQDA())),
    "gqda-distances": ("distances", partial(fitted, hdlss.GQDA("precomputed"))),
    "scorecard": ("proteins", scorecard_of),
    "panel": ("taxa", panel_of),
    "auto-taxa": ("taxa", partial(with_plan, hdlss.AutoClassifier())),
    "covariates": ("table", with_covariates),
    "adapted": ("table", adapted_across_sites),
    "tables": ("table", of_two_tables),
    "shrunken": ("table", partial(fitted, hdlss.ShrunkenCentroids(0.5))),
}


def main():
    warnings.filterwarnings("ignore", ".*holds training samples")
    for name, (kind, make) in CASES.items():
        path = FOLDER / f"{name}.hdlss"
        if any(FOLDER.parent.glob(f"*/{path.name}")):
            continue
        X = simulate(kind, seed=0)
        model, new = make(X[:N_TRAIN]), X[N_TRAIN:]
        new = new[:, : model.n_features] if model.kind == "table" else new
        known = {name: values[: len(new)] for name, values in COVARIATES.items()}
        given = {"covariates": known} if model.covariates else {}
        result = model.classify(new, **given)
        answers = {"predicted": result.predicted, "probabilities": result.probabilities}
        hdlss.save(model, path)
        record = {key: value.tolist() for key, value in {"samples": new, **answers}.items()}
        path.with_suffix(".json").write_text(json.dumps(record | given) + "\n")
        print(f"stored {name}")


if __name__ == "__main__":
    main()
