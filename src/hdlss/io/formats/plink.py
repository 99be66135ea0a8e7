"""PLINK's allele counts, and its codes for a missing phenotype."""

from collections.abc import Sequence

from hdlss.errors import InputError
from hdlss.io.cells.grid import Grid
from hdlss.io.cells.text import TextFile
from hdlss.io.layout.arrange import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft

#: The columns of a ``.fam`` file, which has no header, and the first of a ``.raw`` file.
PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_VARIANT = ["chr", "snp", "cm", "pos", "counted", "alt"]


def allele_counts(
    grid: Grid, titles: list[str], options: Options, sheet: Sheet | None
) -> Draft | None:
    """Read a ``.raw`` file, or its transpose ``.traw``."""
    counts = list(range(len(PEDIGREE), grid.values.shape[1]))
    if titles[: len(_VARIANT)] == _VARIANT:
        layout = Layout("PLINK", "columns", 0, 1, sample_lines=counts)
        return arrange(grid, layout, options, sheet)
    if [title.upper() for title in titles[: len(PEDIGREE)]] != PEDIGREE:
        return None
    id_line = None if options.id_column else PEDIGREE.index("IID")
    draft = arrange(grid, Layout("PLINK", "rows", id_line, 0, feature_lines=counts), options, sheet)
    draft.no_label = {title: {"-9", "0"} for title in grid.rows[0][4:6]}
    return draft


def read_pedigree(name: str, file: TextFile, options: Options) -> Sheet:
    """Read a ``.fam`` file as a sheet."""
    rows = [line.split() for _, line in file.lines() if line.strip()]
    if {*map(len, rows)} != {len(PEDIGREE)}:
        raise InputError(f"Each line of a .fam file must hold {', '.join(PEDIGREE)}.")
    columns = dict(zip(PEDIGREE, map(list, zip(*rows, strict=True)), strict=True))
    return Sheet(name, columns, id_column=options.id_column or "IID")


def missing_phenotypes(columns: dict[str, list[str]]) -> dict[str, set[str]]:
    """Return the codes for no label in each column of a sheet, if it is one of PLINK's."""

    def codes(texts: Sequence[str]) -> set[str]:
        # Beside 1 alone, 0 is the control of a file written for PLINK's option --1.
        return {"-9", "0"} if "2" in texts and {*texts} <= {"-9", "0", "1", "2", "NA"} else {"-9"}

    titles = [title.lstrip("#") for title in columns]
    if titles[:2] != PEDIGREE[:2] and titles[:1] != ["IID"]:
        return {}
    return {title: codes(columns[title]) for title in list(columns)[titles.index("IID") + 1 :]}
