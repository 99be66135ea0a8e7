"""The experiments of the two founding papers."""
