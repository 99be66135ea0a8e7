"""Tell what a path or an object holds, and hand it to its reader."""

import os
import re
from pathlib import Path
from typing import Any

from hdlss.errors import InputError
from hdlss.io.cells.records import delimited
from hdlss.io.cells.text import TextFile, unpacked
from hdlss.io.formats import arff, distances, fasta, gct, geo, plink, tables
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet, sheet_from_records
from hdlss.io.unfinished_dataset import Draft

_MAGIC = {
    b"PAR1": "parquet",
    b"\x93NUMPY": "npy",
    b"MATLAB ": "mat",
    b"\x89HDF\r\n": "hdf5",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PK\x03\x04": "zip",
    b"RDX": "r",
    b"X\n\0\0\0": "r",
}
_BIOM = "Convert it first: biom convert --to-tsv -i table.biom -o table.tsv"
_ADVICE = {
    "r": "This is an R data file. Save the table from R with write.csv.",
    "zip": "This is a zip archive. Unpack it, and give the table inside.",
    "qza": f"This is a QIIME 2 artifact. Unpack it with qiime tools export. {_BIOM}",
    "biom": f"This is a BIOM table. {_BIOM}",
}
#: How some kinds of text that hold no table begin.
_OTHER_TEXT = {
    r'\{\s*"': f"This is JSON, not a table. If it is a BIOM table: {_BIOM}",
    r"(?i)<(!doctype|html|\?xml)": (
        "This is a web page or XML, not a table. Download the file itself or, if it opens in a "
        "spreadsheet, save it as CSV."
    ),
    r"@\S.*\r?\n[A-Za-z.]+\r?\n\+": (
        "This is FASTQ, the reads of one sample. Give a FASTA file or a table."
    ),
    r"[-+]?[\d.]+( +\d+:[-+\d.eE]+){3}": (
        "This is LIBSVM's format. Load it with sklearn.datasets.load_svmlight_file, and give the "
        "arrays to hdlss.analyze or save them as a table."
    ),
}


def load_data(source: Any, options: Options, sheet: Sheet | None) -> tuple[Draft, Sheet | None]:
    """Read the measurements. The sheet returned is the one given, or one that came with them."""
    container = _container(source)
    if container == "text":
        return _read_text(_text_file(source, options), options, sheet), sheet
    from hdlss.io.formats import arrays, frames, h5ad, matlab, memory, workbook

    match container:
        case "workbook":
            return workbook.read(Path(source), options, sheet)
        case "parquet":
            draft = frames.read_frame(frames.parquet(Path(source)), options, sheet, "Parquet")
        case "npy" | "npz":
            draft = arrays.read_bundle(arrays.load_numpy(Path(source)), "NumPy", options, sheet)
        case "mat":
            draft = matlab.read(Path(source), options, sheet)
        case "hdf5":
            draft = h5ad.read(Path(source), options)
        case _:
            draft = memory.read(source, options, sheet)
    return draft, sheet


def _text_file(source: Any, options: Options) -> TextFile:
    file = TextFile(Path(source), options.encoding)
    for start, advice in _OTHER_TEXT.items():
        if re.match(start, file.start):
            raise InputError(advice)
    return file


def _read_text(file: TextFile, options: Options, sheet: Sheet | None) -> Draft:
    if arff.recognises(file):
        return arff.read(file, options, sheet)
    for module in geo, gct, fasta:
        if module.recognises(file):
            return module.read(file, options)
    may_be_distances = options.kind in (None, "distances") and distances.recognises(file)
    if may_be_distances and (draft := distances.read(file)):
        return draft
    return tables.read(delimited(file), options, sheet)


def load_sheet(source: Any, options: Options) -> Sheet:
    """Read a table of annotations."""
    sheet = _sheet(source, options)
    sheet.no_label = plink.missing_phenotypes(sheet.columns)
    return sheet


def _sheet(source: Any, options: Options) -> Sheet:
    container = _container(source)
    if container != "text":
        from hdlss.io.formats import arrays, frames, memory, workbook

        match container:
            case "workbook":
                return workbook.read_sheet(Path(source), options)
            case "parquet":
                source = frames.parquet(Path(source))
            case "npy":
                source = arrays.load_numpy(Path(source))["X"]
            case "npz" | "mat" | "hdf5":
                raise InputError("A sheet must be text, a workbook, Parquet or one NumPy vector.")
        return memory.read_sheet(source, options)
    path = Path(source)
    file = _text_file(path, options)
    if geo.recognises(file):
        return Sheet(path.name, geo.sample_annotations(file), id_column=options.id_column)
    if gct.is_cls(file):
        return gct.read_cls(file, options)
    if path.suffix == ".fam":
        return plink.read_pedigree(path.name, file, options)
    return sheet_from_records(path.name, delimited(file), options)


def _container(source: Any) -> str:
    if not isinstance(source, str | os.PathLike):
        return "memory"
    path = Path(source)
    if not path.is_file():
        problem = "is a folder or a pipe, not a file" if path.exists() else "does not exist"
        raise InputError(f"This {problem}. Check the path.")
    try:
        with unpacked(path) as (stream, stored):
            start, packed = stream.read(512), stream is not stored
    except OSError as error:
        raise InputError(f"The file cannot be opened ({error.strerror}).") from None
    kind = next((kind for magic, kind in _MAGIC.items() if start.startswith(magic)), "text")
    suffix = path.suffix.lower()
    if kind == "mat" and b"MAT-file" not in start:
        kind = "text"
    elif kind == "zip" and suffix != ".qza":
        from hdlss.io.formats.workbook import is_zipped

        kind = "npz" if b".npy" in start else "workbook" if is_zipped(path) else kind
    elif suffix in (".qza", ".biom") and kind != "text":
        kind = suffix[1:]
    if kind in _ADVICE:
        raise InputError(_ADVICE[kind])
    if packed and kind != "text":
        raise InputError("Only text is read while compressed. Unpack the file first.")
    return kind
