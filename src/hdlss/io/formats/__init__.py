"""One short description of each format."""
