"""From bytes to a grid of cells: text, records, header, numbers, in that order."""
