"""Files that hold one sample: the output of a quantifier or a classifier, or two columns."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, dropwhile, islice, takewhile
from typing import cast

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange
from hdlss.data.dataset import Assay
from hdlss.data.names import squeezed
from hdlss.errors import InputError, listed
from hdlss.io import vocabulary
from hdlss.io.cells.grid import Grid
from hdlss.io.cells.records import CELL, Records, cells, joined
from hdlss.io.cells.text import Lines
from hdlss.io.formats import microbiome
from hdlss.io.layout.arrange import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft


@dataclass(frozen=True)
class _Format:
    name: str
    assay: Assay | None
    #: The titles of the features' names, and of the quantities, the usual one first.
    ids: str
    quantities: list[str]


_STRANDS = ["unstranded", "forward", "reverse"]
_FORMATS = [
    _Format("STAR", "counts", "gene_id", _STRANDS),
    _Format("STAR", "counts", "gene_id", ["unstranded", "stranded_first", "stranded_second"]),
    _Format("Salmon", "counts", "Name", ["NumReads", "TPM"]),
    _Format("kallisto", "counts", "target_id", ["est_counts", "tpm"]),
    _Format("RSEM", "counts", "transcript_id", ["expected_count", "TPM", "FPKM"]),
    _Format("RSEM", "counts", "gene_id", ["expected_count", "TPM", "FPKM"]),
    _Format("Bracken", "composition", "name", ["new_est_reads", "fraction_total_reads"]),
    _Format("Kraken", "composition", "name", ["clade_reads", "percent", "direct_reads"]),
    _Format("MetaPhlAn", "composition", "clade_name", ["relative_abundance"]),
]


def with_header(records: Records) -> Records:
    """Give STAR's counts and Kraken's report the header that they lack."""
    for number, record in islice(records, 5):
        row = cells(record[:500].rstrip(CELL))
        if row[0] == "N_unmapped" and len(row) == 4 and (number == 1 or len({*row[1:]}) == 1):
            titles = ["gene_id", *_STRANDS]
        elif (
            len(row) in (6, 8)
            and row[-3] in ("U", "R", "-")
            and row[-1] in ("unclassified", "root")
        ):
            extra = ["minimizers", "distinct"][: len(row) - 6]
            titles = ["percent", "clade_reads", "direct_reads", *extra, "rank", "taxid", "name"]
        else:
            continue
        rest = records.starting_at(number)
        return replace(records, read=partial(chain, [(0, joined(titles))], rest))
    return records


def rcc_counts(records: Records) -> Records:
    """Return the table in one of NanoString's RCC files."""

    def read() -> Lines:
        lines = dropwhile(lambda line: cells(line[1])[0] != "<Code_Summary>", records)
        return takewhile(lambda line: not line[1].startswith("</"), islice(lines, 1, None))

    return replace(records, read=read)


def quantified(
    grid: Grid, titles: list[str], options: Options, sheet: Sheet | None
) -> Draft | None:
    """Read one of the columns in which a program reports its sample."""
    present = set(titles)
    fits = (f for f in _FORMATS if present.issuperset(map(squeezed, [f.ids, *f.quantities])))
    if (found := next(fits, None)) is None or grid.values.shape[1] > 20:
        return None
    wanted = options.quantity or found.quantities[0]
    if squeezed(wanted) not in titles:
        raise InputError(f"{option('quantity')} must be one of {listed(found.quantities)}.")
    column, rows = titles.index(squeezed(wanted)), [*range(1, len(grid.values))]
    is_rate = found.assay == "counts" and squeezed(wanted).startswith(("tpm", "fpkm"))
    assay = None if is_rate else found.assay
    layout = Layout(
        found.name, "columns", 0, titles.index(squeezed(found.ids)), [column], rows, assay
    )
    draft = arrange(grid, layout, options, None)
    draft.notes, draft.is_one_sample = list(grid.notes), True
    if not options.quantity and len(found.quantities) > 1:
        others = f"{option('quantity')} picks {' or '.join(found.quantities[1:])}"
        draft.notes.append(DataChange(f"Took {found.name}'s {wanted!r} as the sample; {others}."))
    if found.name == "Kraken" and "rank" in titles:
        codes = grid.columns[titles.index("rank")][1:]
        microbiome.keep_rank(draft, options.rank, [code.lower() for code in codes])
    elif found.name == "MetaPhlAn":
        microbiome.keep_rank(draft, options.rank)
        microbiome.name_taxa(draft)
    elif options.rank:
        raise InputError(f"{option('rank')} has no meaning for {found.name}'s output.")
    return draft


def two_columns(
    grid: Grid, titles: list[str], options: Options, sheet: Sheet | None
) -> Draft | None:
    """Read names or an axis, and one value for each, as HTSeq and spectrometers write them."""
    height, width = grid.values.shape
    if width != 2 or height < 10 or options.samples_in == "rows" or options.quantity:
        return None
    names, headed = grid.columns[0], bool(grid.words[0, 1]) or not grid.rows[0][0]
    if (
        (
            headed
            and (vocabulary.titles_samples(names[0]) or vocabulary.describes_samples(titles[1]))
        )
        or (sheet and sheet.agreement(names))
        or 2 * len(set(names)) < height
        or grid.words[1:, 1].any()
        or 2 * np.isnan(grid.values[:, 1]).sum() > height
    ):
        return None
    is_counts = "__no_feature" in names[-8:] or "no_feature" in names[-8:]
    name, assay = ("HTSeq", "counts") if is_counts else ("two columns", None)
    headed = headed or vocabulary.titles_ids(names[0])
    rows = [*range(headed, height)]
    draft = arrange(
        grid, Layout(name, "columns", 0, 0, [1], rows, cast(Assay, assay)), options, None
    )
    draft.notes = list(grid.notes)
    # A title such as "Intensity" is no sample's name.
    draft.is_one_sample = not headed or vocabulary.is_plain_word(titles[1])
    if any(map(microbiome.is_lineage, names[:5])):
        draft.assay = "composition"
        microbiome.keep_rank(draft, options.rank)
    return draft
