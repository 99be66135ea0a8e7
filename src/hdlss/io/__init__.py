"""Readers of scientists' files, model files and output folders."""
