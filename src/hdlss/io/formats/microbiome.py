"""Tables of taxa: mothur's shared files, QIIME's OTU tables and MetaPhlAn's merged profiles."""

import re

from hdlss.errors import InputError, listed
from hdlss.io.draft import Draft
from hdlss.io.grid import Grid
from hdlss.io.layout import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.sheet import Sheet

RANKS = {
    "kingdom": "kd",
    "phylum": "p",
    "class": "c",
    "order": "o",
    "family": "f",
    "genus": "g",
    "species": "s",
    "strain": "t",
}
_LINEAGE = re.compile(r"([kd]|D_0)__\w")


def mothur(grid: Grid, titles: list[str], options: Options, sheet: Sheet | None) -> Draft | None:
    """Read a shared or relabund file, which may repeat the samples at several cut-offs."""
    if titles[:2] != ["label", "group"] or not "".join(titles[2:3]).startswith("num"):
        return None
    cut_offs = list(dict.fromkeys(grid.columns[0][1:]))
    chosen = options.rank or next(iter(cut_offs), "")
    if chosen not in cut_offs and cut_offs:
        raise InputError(f"--rank must be one of this file's labels: {listed(cut_offs)}.")
    rows = [at for at, label in enumerate(grid.columns[0]) if at and label == chosen]
    # A coarser cut-off has fewer OTUs than the header.
    width = max((grid.widths[row] for row in rows), default=0) if len(cut_offs) > 1 else None
    columns = [at for at, title in enumerate(grid.rows[0][:width]) if at > 2 and title]
    draft = arrange(
        grid, Layout("mothur", "rows", 1, 0, rows, columns, "composition"), options, sheet
    )
    draft.samples.annotations.clear()
    if len(cut_offs) > 1:
        draft.notes.append(f"Took label {chosen} of {listed(cut_offs)}; --rank picks another.")
    return draft


def taxa(grid: Grid, titles: list[str], options: Options, sheet: Sheet | None) -> Draft | None:
    """Read a table whose features are OTUs or lineages, in either orientation."""
    if "relativeabundance" in titles and titles[0] == "cladename":
        raise InputError(
            "This is the profile of one sample. Join the profiles with merge_metaphlan_tables.py."
        )
    in_rows = any(map(_LINEAGE.match, grid.columns[0][1:6]))
    if in_rows or titles[0] in ("otuid", "asvid", "cladename"):
        layout = Layout("QIIME", "columns", name_line=0, assay="composition")
    elif any(map(_LINEAGE.match, grid.rows[0][1:40])):
        layout = Layout("QIIME", "rows", name_line=0, assay="composition")
    else:
        return None
    draft = arrange(grid, layout, options, sheet)
    features = draft.features
    if not in_rows and layout.samples_in == "rows":
        _keep_lineages(draft)
    if any("|" in name and _LINEAGE.match(name) for name in features.names[:50]):
        draft.format = "MetaPhlAn"
        _keep_rank(draft, options.rank)
    elif options.rank:
        raise InputError("--rank needs a table that lists every rank, as MetaPhlAn's does.")
    if not features.annotations and any(map(_LINEAGE.match, features.names[:50])):
        features.annotations["taxon"] = list(map(_lowest_name, features.names))
    return draft


def _keep_lineages(draft: Draft) -> None:
    """QIIME 2's bar plots export the numeric columns of the sample sheet after the taxa."""
    features, samples = draft.features, draft.samples
    others = [
        not re.search(r"__|^un(assigned|classified|known)", name, re.I) for name in features.names
    ]
    places = [at for at, other in zip(features.places.tolist(), others, strict=True) if other]
    assert draft.grid is not None
    for texts in draft.grid.columns.many(places).values():
        samples.annotations[texts[0]] = [texts[row] for row in samples.places]
    draft.drop(features, others, "that are not taxa")


def _keep_rank(draft: Draft, rank: str | None) -> None:
    """Each rank repeats the abundance of those below it, so only one is kept."""
    levels = [name.rpartition("|")[2].partition("__")[0] for name in draft.features.names]
    present = [name for name, letters in RANKS.items() if set(letters).intersection(levels)]
    if not present:
        return
    chosen = rank.lower() if rank else "species" if "species" in present else present[-1]
    if chosen not in present:
        raise InputError(f"--rank must be one of this file's ranks: {listed(present, 8)}.")
    mask = [level in set(RANKS[chosen]) for level in levels]
    draft.features.keep(mask)
    if not all(mask):
        draft.notes.append(
            f"Kept the {sum(mask):,} taxa of rank {chosen} and left out {len(mask) - sum(mask):,} "
            "others; --rank picks another."
        )


def _lowest_name(lineage: str) -> str:
    names = [part.rpartition("__")[2].strip() for part in re.split(r"[|;]", lineage)]
    return next((name for name in reversed(names) if name), "")
