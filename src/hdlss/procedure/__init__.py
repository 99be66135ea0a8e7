"""All that learns from samples, put together once: for the folds and for the saved model."""
