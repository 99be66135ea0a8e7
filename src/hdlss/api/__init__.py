"""`analyze` and `validate` as users call them, above both the study and its report."""
