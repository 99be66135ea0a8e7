"""Transformers that prepare measurements for the rules."""
