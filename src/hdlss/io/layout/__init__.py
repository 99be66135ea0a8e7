"""From a grid to samples and features: which way up it is, what names it, what is measured."""
