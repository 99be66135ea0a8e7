"""A study as a page, a terminal summary and tables."""
