"""FASTA: DNA, RNA or protein sequences, each under a ``>`` line."""

import re

from hdlss.data.changes import DataChange
from hdlss.errors import InputError
from hdlss.io.cells.text import TextFile
from hdlss.io.distances_and_objects import objects
from hdlss.io.options import Options
from hdlss.io.unfinished_dataset import Axis, Draft


def recognises(file: TextFile) -> bool:
    return next((line for line in file.first_lines() if line[0] not in ";#"), "").startswith(">")


def read(file: TextFile, options: Options) -> Draft:
    headers: list[str] = []
    parts: list[list[str]] = []
    for number, line in file.lines():
        line = line.strip()
        if line.startswith(">"):
            headers.append(line[1:].strip())
            parts.append([])
        elif line and line[0] not in ";#":
            line = "".join(line.split())
            if stray := re.search(r"[^A-Za-z*.?~-]", line):
                raise InputError(f"Line {number} has {stray[0]!r} in a sequence. Remove it.")
            parts[-1].append(line)
    written = ["".join(lines) for lines in parts]
    sequences = [sequence.upper() for sequence in written]
    notes = list(file.notes)
    if sequences != written:
        notes.append(DataChange("Read lower-case letters in the sequences as upper case."))
    return Draft(
        "FASTA",
        objects(sequences),
        _samples(headers),
        Axis.of("feature", 0),
        "sequences",
        notes=notes,
    )


def _samples(headers: list[str]) -> Axis:
    """Name each record by its first word, and offer the rest of its header as annotations."""
    words = [[*header.split(None, 1), "", ""] for header in headers]
    ids = [first for first, *_ in words]
    if 2 * len(set(ids)) <= len(set(headers)):  # as in ">sample 1"
        ids = headers
    samples = Axis.of("sample", len(ids), [name or f"(row {at})" for at, name in enumerate(ids, 1)])
    fields = [name.split("|") for name in ids]
    if len({len(row) for row in fields}) == 1 and len(fields[0]) > 1:
        for place, texts in enumerate(zip(*fields, strict=True), 1):
            samples.annotations[f"field{place}"] = [text.strip() for text in texts]
    if ids != headers:
        samples.annotations["description"] = [rest for _, rest, *_ in words]
        samples.annotations["header"] = headers
    return samples
