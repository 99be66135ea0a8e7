"""The whole analysis, from a data set to a verdict."""
