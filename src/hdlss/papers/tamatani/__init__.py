"""Tamatani, Koch and Naito (2012): the canonical-correlation rule."""
