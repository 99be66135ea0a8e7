"""The folder of results."""

import warnings
from pathlib import Path

from hdlss.errors import InputError
from hdlss.io.folder import ResultFolder
from hdlss.io.model_file import write_model
from hdlss.io.output import PathLike, write_csv
from hdlss.report import figures, tables
from hdlss.report.contents import VALIDATION_FOLDER, figure_file, study_files, validation_files
from hdlss.report.document import report_html
from hdlss.report.summary import summary_json
from hdlss.study.results import StudyResult, ValidationResult


def write_study(study: StudyResult, folder: PathLike, overwrite: bool = False) -> None:
    """Write a study as ``hdlss analyze`` does."""
    names = study_files(
        study.validation is not None, study.neighbours is not None, bool(study.panel)
    )
    inputs = study.provenance.sources
    fill_with_study(ResultFolder(folder, "analyze", names, overwrite, inputs), study)


def write_validation(
    validation: ValidationResult, folder: PathLike, overwrite: bool = False
) -> None:
    """Write a scored cohort as ``hdlss predict`` does."""
    names, inputs = validation_files(), validation.provenance.sources
    with ResultFolder(folder, "predict", names, overwrite, inputs).writing() as scratch:
        write_report(validation, scratch)


def fill_with_study(folder: ResultFolder, study: StudyResult) -> None:
    """Write a study's report, model, tables and summary: all of them, or nothing."""
    with folder.writing() as scratch:
        write_report(study, scratch)
        for name, columns in {
            "features.csv": tables.features(study) or tables.prototypes(study),
            "neighbours.csv": tables.neighbours(study),
            "scorecard.csv": tables.scorecard(study),
        }.items():
            if columns is not None:
                write_csv(scratch / name, columns)
        if study.validation is not None:
            write_report(study.validation, scratch / VALIDATION_FOLDER)
        try:
            write_model(study.model, scratch / "model.hdlss")
        except InputError as refusal:
            # A model that holds the user's own code has no file, but its report is still good.
            warnings.warn(f"model.hdlss was not written: {refusal}", stacklevel=4)


def write_report(result: StudyResult | ValidationResult, folder: Path) -> None:
    """Write the page, its figures, the summary and the predictions."""
    exhibits = figures.exhibits(result)
    texts = {
        "report.html": report_html(result, exhibits),
        "summary.json": summary_json(result),
        **{figure_file(name): exhibit.svg for name, exhibit in exhibits.items()},
    }
    (folder / "figures").mkdir(parents=True)
    for name, text in texts.items():
        # A file name that is not valid Unicode must not cost the user the whole analysis.
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    write_csv(folder / "predictions.csv", tables.predictions(result))
