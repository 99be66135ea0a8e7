"""Tables of taxa: mothur's shared files, QIIME's OTU tables and MetaPhlAn's merged profiles."""

import re
from collections import Counter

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
    counts = [at for at, title in enumerate(titles) if title in ("numotus", "numasvs")]
    if not counts or not {"label", "group"} <= {*titles}:
        return None
    label, group = titles.index("label"), titles.index("group")
    labels = grid.columns[label]
    cut_offs = [text for text, _ in Counter(labels[1:]).most_common()]
    chosen = options.rank or next(iter(cut_offs), "")
    if chosen not in cut_offs and cut_offs:
        raise InputError(f"--rank must be one of this file's labels: {listed(cut_offs)}.")
    rows = [at for at, text in enumerate(labels) if at and text == chosen]
    # A coarser cut-off has fewer OTUs than the header.
    width = max((grid.widths[row] for row in rows), default=0) if len(cut_offs) > 1 else None
    columns = [
        at
        for at, title in enumerate(grid.rows[0][:width])
        if at not in (label, group, counts[0]) and title and not grid.words[rows, at].all()
    ]
    draft = arrange(
        grid, Layout("mothur", "rows", group, 0, rows, columns, "composition"), options, sheet
    )
    for title in labels[0], grid.rows[0][counts[0]]:
        draft.samples.annotations.pop(title, None)
    if len(cut_offs) > 1:
        draft.notes.append(f"Took label {chosen} of {listed(cut_offs)}; --rank picks another.")
    return draft


def taxa(grid: Grid, titles: list[str], options: Options, sheet: Sheet | None) -> Draft | None:
    """Read a table whose features are OTUs or lineages, in either orientation."""
    if "relativeabundance" in titles and titles[0] == "cladename":
        raise InputError(
            "This is the profile of one sample. Join the profiles with merge_metaphlan_tables.py."
        )
    id_titles = [at for at, title in enumerate(titles) if title in ("otuid", "asvid", "cladename")]
    in_rows = any(map(_LINEAGE.match, grid.columns[0][1:6]))
    if in_rows or id_titles:
        layout = Layout("QIIME", "columns", name_line=[*id_titles, 0][0], assay="composition")
    elif any(map(_LINEAGE.match, grid.rows[0][1:40])):
        layout = Layout("QIIME", "rows", name_line=0, assay="composition")
    else:
        return None
    draft = arrange(grid, layout, options, sheet)
    features = draft.features
    if layout.samples_in == "rows":
        _keep_lineages(draft)
    barred = any("|" in name and _LINEAGE.match(name) for name in features.names[:50])
    if barred or "cladename" in titles:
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
    draft.drop(features, others, "naming no taxon")


def _keep_rank(draft: Draft, rank: str | None) -> None:
    """Each rank repeats the abundance of those below it, so only one is kept."""
    levels = [re.split("[|;]", name)[-1].partition("__")[0] for name in draft.features.names]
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
