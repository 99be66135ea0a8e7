"""Fitted models as plain steps, which need only NumPy to run."""
