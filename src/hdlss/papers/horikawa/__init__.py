"""Horikawa (2005): nearest neighbours on dissimilarities."""
