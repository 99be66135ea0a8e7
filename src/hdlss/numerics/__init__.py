"""Moments, Gram matrices, distances and blocking: arrays in, arrays out."""
