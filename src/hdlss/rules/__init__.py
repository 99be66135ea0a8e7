"""The classifiers: each a score function and a thin scikit-learn estimator."""
