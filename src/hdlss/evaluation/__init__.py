"""Error estimates, tests and diagnostics."""
