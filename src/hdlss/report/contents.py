"""The names in a folder of results.

They are yielded lazily: naming the figures loads the whole library, which a new folder
need not wait for.
"""

from collections.abc import Iterator

VALIDATION_FOLDER = "validation"
_REPORT_FILES = ("report.html", "summary.json", "predictions.csv")


def study_files(
    validated: bool = False, neighbours: bool = False, panel: bool = False
) -> Iterator[str]:
    """The names that a study needs free in its folder."""
    from hdlss.report.figures import STUDY_PLOTS

    yield from (*_REPORT_FILES, "features.csv", "model.hdlss", *map(figure_file, STUDY_PLOTS))
    if neighbours:
        yield "neighbours.csv"
    if panel:
        yield "scorecard.csv"
    if validated:
        yield from (f"{VALIDATION_FOLDER}/{name}" for name in validation_files())


def validation_files() -> Iterator[str]:
    """The names that a scored cohort needs free in its folder."""
    from hdlss.report.figures import VALIDATION_PLOTS

    yield from (*_REPORT_FILES, *map(figure_file, VALIDATION_PLOTS))


def figure_file(name: str) -> str:
    """Where the picture of this name goes."""
    return f"figures/{name}.svg"
