"""The pictures of a report, each drawn beside the words that say how to read it."""
