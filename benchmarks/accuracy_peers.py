"""Other tools' held-out predictions. Each weighs the classes equally.

A peer takes a table, its labels and repeats x n test folds, and returns repeats x n predictions.
"""

import numpy as np
from r_peers import run_r
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SCRIPT = """
suppressMessages(library({package})); set.seed(0)
values <- matrix(readBin(commandArgs(TRUE)[1], "double", {cells}), {n})
labels <- factor(values[, 1]); table <- values[, -(1:(1 + {repeats}))]
for (r in 1:{repeats}) {{
  fold_of <- values[, 1 + r]; predicted <- character({n})
  for (fold in unique(fold_of)) {{
    test <- fold_of == fold; varied <- apply(table[!test, ], 2, sd) > 0
    X <- table[!test, varied]; y <- labels[!test]; new <- table[test, varied, drop = FALSE]
    predicted[test] <- as.character({{ {call} }})
  }}
  cat(predicted, "\\n")
}}
"""
GLMNET = """
inner <- integer(length(y)); inner[order(y, runif(length(y)))] <- rep_len(1:5, length(y))
family <- if (nlevels(y) == 2) "binomial" else "multinomial"
fit <- cv.glmnet(X, y, family = family, alpha = 0.5, foldid = inner, weights = 1 / tabulate(y)[y])
predict(fit, new, s = "lambda.min", type = "class")
"""
SDA = "predict(sda(X, y, lambda.freqs = 1, verbose = FALSE), new, verbose = FALSE)$class"


def ridge(X, labels, repeats):
    model = RidgeClassifierCV(np.logspace(-2, 5, 15), class_weight="balanced")
    model = make_pipeline(StandardScaler(), model)
    return np.array([cross_val_predict(model, X, labels, cv=PredefinedSplit(f)) for f in repeats])


def in_r(package, call):
    def peer(X, labels, repeats):
        values = np.vstack([labels, repeats, X.T])
        sizes = {"cells": values.size, "n": len(X), "repeats": len(repeats)}
        printed = run_r(SCRIPT.format(package=package, call=call, **sizes), values)
        return np.loadtxt(printed.splitlines(), dtype=int, ndmin=2)

    return peer


PEERS = {"ridge": ridge, "glmnet": in_r("glmnet", GLMNET), "sda": in_r("sda", SDA)}
