"""Tables with one header: those of known pipelines, and all others."""

from collections.abc import Callable

from hdlss.errors import InputError
from hdlss.io.cells.grid import Grid
from hdlss.io.cells.parsing import read_grid
from hdlss.io.cells.records import Records
from hdlss.io.draft import Draft
from hdlss.io.formats import microbiome, proteomics
from hdlss.io.layout.arrange import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.vocabulary import squeezed

_TITLES_TRIED = 3000
#: Given a grid and its first titles, squeezed, a reader returns None unless the table is its own.
Reader = Callable[[Grid, list[str], Options, Sheet | None], Draft | None]


def read(records: Records, options: Options, sheet: Sheet | None, name: str = "table") -> Draft:
    """Read delimited text or a worksheet."""
    grid = read_grid(records, options, ragged=options.kind == "series")
    return read_any(grid, options, sheet, name)


def read_any(grid: Grid, options: Options, sheet: Sheet | None, name: str) -> Draft:
    """Read a grid as its pipeline meant it, or else as a plain table."""
    titles = [squeezed(title) for title in grid.rows[0][:_TITLES_TRIED]]
    if options.kind in (None, "table"):
        for reader in _PIPELINES:
            if (draft := reader(grid, titles, options, sheet)) is not None:
                return draft
    for option in "rank", "quantity":
        if getattr(options, option):
            raise InputError(f"--{option} has no meaning for a table of this format.")
    return arrange(grid, Layout(name), options, sheet)


def _feature_counts(
    grid: Grid, titles: list[str], options: Options, sheet: Sheet | None
) -> Draft | None:
    if not {"geneid", "chr", "start", "end", "strand", "length"} <= {*titles}:
        return None
    layout = Layout("featureCounts", "columns", 0, titles.index("geneid"), assay="counts")
    return arrange(grid, layout, options, sheet)


def _htseq(grid: Grid, titles: list[str], options: Options, sheet: Sheet | None) -> Draft | None:
    names = grid.columns[int(grid.words[-1].argmax())]  # the first that ends in a word
    if not {"__no_feature", "N_noFeature", "no_feature"}.intersection(names[:8] + names[-8:]):
        return None
    return arrange(grid, Layout("HTSeq", "columns", assay="counts"), options, sheet)


_PIPELINES: list[Reader] = [
    _feature_counts,
    _htseq,
    proteomics.dia_nn,
    proteomics.max_quant,
    microbiome.mothur,
    microbiome.taxa,
]
