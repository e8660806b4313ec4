"""How large a file may be. Each limit is checked before the memory that it guards is spent."""

from surveys.core.errors import InputError

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ROW_BYTES = 4 * MEGABYTE
MAX_PICTURE_BYTES = 10 * MEGABYTE
# Of one study.
MAX_PICTURES, MAX_PICTURES_BYTES = 2_000, 150 * MEGABYTE
MAX_ROWS = 1_000_000
MAX_SIMULATED_PEOPLE = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 120_000_000
# The library that reads workbooks takes no larger sheet.
MAX_SHEET_CELLS = 100_000_000
# A sheet may span this many cells more than its filled ones account for.
MAX_STRAY_CELLS = 2_000_000
EMPTY_CELLS_PER_FILLED = 20


def check_size(name: str, size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name} is larger than the limit of {limit / MEGABYTE:,.4g} MB. "
            "Split it into smaller files."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than {limit:,} {unit}, which is the limit. "
                "Split it, or delete what you do not need."
            )
