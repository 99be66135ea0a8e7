"""The folder of results."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from hdlss.errors import InputError
from hdlss.io.model_file import write_model
from hdlss.io.output import PathLike, new_folder, write_csv
from hdlss.report import figures, tables
from hdlss.report.document import report_html
from hdlss.report.summary import summary_json
from hdlss.study.result import Study, Validation

VALIDATION_FOLDER = "validation"


def write_study(study: Study, folder: PathLike, overwrite: bool = False) -> None:
    """Write a study's report, model, tables and summary: all of them, or nothing."""
    with new_folder(folder, overwrite, replaces=_study_files()) as scratch:
        _write_report(study, scratch)
        for name, columns in {
            "features.csv": tables.features(study) or tables.prototypes(study),
            "neighbours.csv": tables.neighbours(study),
        }.items():
            if columns is not None:
                write_csv(scratch / name, columns)
        if study.validation is not None:
            _write_report(study.validation, scratch / VALIDATION_FOLDER)
        try:
            write_model(study.model, scratch / "model.hdlss")
        except InputError as refusal:
            # A model that holds the user's own code has no file, but its report is still good.
            warnings.warn(f"model.hdlss was not written: {refusal}", stacklevel=3)


def write_validation(validation: Validation, folder: PathLike, overwrite: bool = False) -> None:
    """Write the report, the predictions and the summary for a separate cohort."""
    replaces = _figure_files(figures.VALIDATION_PLOTS)
    with new_folder(folder, overwrite, replaces=replaces) as scratch:
        _write_report(validation, scratch)


def _write_report(result: Study | Validation, folder: Path) -> None:
    exhibits = figures.exhibits(result)
    texts = {
        "report.html": report_html(result, exhibits),
        "summary.json": summary_json(result),
        **dict(zip(_figure_files(exhibits), (e.svg for e in exhibits.values()), strict=True)),
    }
    (folder / "figures").mkdir(parents=True)
    for name, text in texts.items():
        # A file name that is not valid Unicode must not cost the user the whole analysis.
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    write_csv(folder / "predictions.csv", tables.predictions(result))


def _figure_files(names: Iterable[str]) -> list[str]:
    return [f"figures/{name}.svg" for name in names]


def _study_files() -> list[str]:
    """What an earlier study may have left, and this one may not write again."""
    report = ["report.html", "summary.json", "predictions.csv"]
    report += _figure_files(figures.VALIDATION_PLOTS)
    return [
        *("features.csv", "neighbours.csv", "model.hdlss"),
        *_figure_files(figures.STUDY_PLOTS),
        *(f"{VALIDATION_FOLDER}/{name}" for name in report),
    ]
