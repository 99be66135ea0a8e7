"""Folds, permuted labels and batched held-out scores."""
