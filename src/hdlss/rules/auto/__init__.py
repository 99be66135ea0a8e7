"""The default classifier: a weighted vote of cheap members."""
