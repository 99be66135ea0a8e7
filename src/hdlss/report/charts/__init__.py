"""Charts as plain values, and their two forms: SVG for the page, Matplotlib for Python."""
