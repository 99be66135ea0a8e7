"""The words that ``--transform`` takes. The command's help imports this, so it needs no NumPy."""

TRANSFORMS = {
    "auto": "choose from the values",
    "none": "leave the values as they are",
    "counts": "scale each sample to a common total, then log",
    "clr": "centred log-ratio",
    "log": "log2, with an offset",
    "total": "scale each sample to a common total",
    "median": "median normalisation",
    "pqn": "probabilistic-quotient normalisation",
    "snv": "standard normal variate",
    "smooth": "Savitzky-Golay smoothing",
    "derivative": "Savitzky-Golay first derivative",
    "derivative2": "Savitzky-Golay second derivative",
    "impute-low": "fill missing values with a low value of the feature",
    "impute-mean": "fill missing values with the feature's mean",
}
