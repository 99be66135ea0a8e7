"""R's classifiers as peers. R times itself, leaving out its start-up and reading the data."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from timing import Seconds

CALLS = {
    "pamr": ("pamr", "pamr.predict(pamr.train(pam, threshold = 1), pam$x, 1)"),
    "pamr.cv": (
        "pamr",
        "f <- pamr.train(pam); pamr.cv(f, pam, nfold = 5); pamr.predict(f, pam$x, 1)",
    ),
    "sda": ("sda", "predict(sda(X, y, verbose = FALSE), X, verbose = FALSE)"),
    "sda.ranking": ("sda", "sda.ranking(X, y, fdr = FALSE, verbose = FALSE)"),
    "cv.glmnet": (
        "glmnet",
        "predict(cv.glmnet(X, y, alpha = 0.5, nfolds = 5, "
        "family = if (nlevels(y) == 2) 'binomial' else 'multinomial'), X)",
    ),
}
WALL_CLOCK, CPU_CLOCK = "as.numeric(Sys.time())", "sum(proc.time()[1:2])"
SCRIPT = """
suppressMessages(library({package}))
n <- {n}; d <- {d}
values <- readBin(commandArgs(TRUE)[1], "double", n * (d + 1))
y <- factor(values[1:n]); X <- matrix(values[-(1:n)], n); rm(values)
if ("{package}" == "pamr") pam <- list(x = t(X), y = y)
times <- c()
while (sum(times) < 0.4) {{
  start <- {clock}; capture.output(invisible({{ {call} }}))
  times <- c(times, {clock} - start)
}}
cat(min(times))
"""


@cache
def installed(package):
    command = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def run_r(script, values):
    """Return what a script prints; its argument is a file of the values as doubles."""
    with tempfile.TemporaryDirectory() as folder:
        table, program = Path(folder, "data"), Path(folder, "peer.R")
        values.astype(np.float64, copy=False).tofile(table)
        program.write_text(script)
        command = ["Rscript", program, table]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def r_peers(names, data, clock=WALL_CLOCK):
    """Return the named calls whose package is installed; `data()` gives X and y."""

    def timed(package, call):
        X, y = data()
        script = SCRIPT.format(package=package, call=call, n=len(X), d=X.shape[1], clock=clock)
        return Seconds(run_r(script, np.vstack([y, np.asarray(X).T])))

    return {
        f"R {name}": lambda name=name: timed(*CALLS[name])
        for name in names
        if installed(CALLS[name][0])
    }
