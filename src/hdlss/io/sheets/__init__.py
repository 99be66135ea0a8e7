"""Tables that describe the samples or the features, and matching them by id."""
