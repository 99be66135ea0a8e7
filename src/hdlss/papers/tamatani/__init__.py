"""The conference abstract of Tamatani, Koch and Naito: the canonical-correlation rule."""
