"""The largest input that is read."""

from hdlss.errors import InputError

MAX_CELLS = 1_200_000_000  # 1,000 samples by a million features, and their annotations
MAX_UNPACKED_BYTES = 32 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9
MAX_WORKBOOK_CELLS = 100_000_000
MAX_LINE_CHARACTERS = 200_000_000


def check_cells(rows: int, columns: int, limit: int = MAX_CELLS) -> None:
    """Refuse a table that is too large, before room is made for it."""
    if rows * columns > limit:
        raise InputError(
            f"The table has about {rows:,} rows by {columns:,} columns, past the limit of "
            f"{limit:,} cells. Keep fewer samples or features."
        )


def check_unpacked(size: float, limit: int = MAX_UNPACKED_BYTES) -> None:
    """Refuse a file that is too large once unpacked."""
    if size > limit:
        raise InputError(
            f"The file holds about {size / 1e9:,.1f} GB unpacked, past the limit of "
            f"{limit / 1e9:,.0f} GB. Keep fewer samples or features."
        )
