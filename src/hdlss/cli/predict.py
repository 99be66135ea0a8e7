"""``hdlss predict``: classify new samples with a saved model."""

import argparse

from hdlss.cli.reading import add_reading_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("model", metavar="MODEL", help="the model.hdlss of an analysis")
    add_reading_arguments(parser)
