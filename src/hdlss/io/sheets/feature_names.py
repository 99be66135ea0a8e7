"""Readable names for features, from a table that lists them by id."""

from hdlss.data.labels import MISSING
from hdlss.data.names import without_version
from hdlss.errors import InputError, listed
from hdlss.io import vocabulary
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft


def name_features(draft: Draft, table: Sheet, required: bool = True) -> None:
    """Look each feature up in a table; unless `required`, one that does not fit is passed over."""
    ids = [without_version(name) for name in draft.features.names]
    wanted = set(ids)
    keys = {title: list(map(without_version, texts)) for title, texts in table.columns.items()}
    found = {title: len(wanted.intersection(texts)) for title, texts in keys.items()}
    id_title = max(found, key=found.__getitem__)
    others = [title for title in table.columns if title != id_title]
    title = vocabulary.readable_title(others) or (others[0] if len(others) == 1 else None)
    if not required and (title is None or 2 * found[id_title] < len(wanted)):
        return
    if not found[id_title]:
        raise InputError(
            f"No column of {table.name} holds the feature ids ({listed(draft.features.names, 3)})."
        )
    if title is None:
        raise InputError(
            f"No column of {table.name} is clearly the features' names: {listed(others, 10)}. "
            "Title one 'symbol' or 'name'."
        )
    pairs = zip(keys[id_title], table.columns[title], strict=True)
    names = {key: name for key, name in reversed(list(pairs)) if name not in MISSING}
    draft.features.annotations = {title: [names.get(name, "") for name in ids]}
    count = sum(name in names for name in ids)
    draft.notes.append(f"Named {count:,} of {len(ids):,} features by {title!r} in {table.name}.")
