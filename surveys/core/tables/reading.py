import io
from collections.abc import Sequence

import pandas as pd

from surveys.core.errors import InputError


def read_table(content: bytes, name: str, *, expected: Sequence[str] = ()) -> pd.DataFrame:
    """Read a file into stripped strings, "" where empty, indexed by row number in the file.

    `expected` names columns that the caller needs, which helps to find the header.
    """
    header = content.partition(b"\n")[0]
    separator = max(",\t;", key=lambda candidate: header.count(candidate.encode()))
    try:
        table = pd.read_csv(io.BytesIO(content), sep=separator, dtype=str, na_filter=False)
    except ValueError as error:
        raise InputError(f"{name} is not a table: {error}") from error
    table.index += 2
    return table.apply(lambda column: column.str.strip())


def find_column(table: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column name."""
    for column in table.columns:
        if column.casefold() == name.strip().casefold():
            return column
    raise InputError(f"There is no column {name!r}. The file has: {', '.join(table.columns[:20])}.")


def select_columns(table: pd.DataFrame, selection: str) -> list[str]:
    """Expand a comma-separated list of names and FIRST:LAST ranges."""
    columns, chosen = list(table.columns), []
    for part in selection.split(","):
        first, _, last = part.partition(":")
        start, stop = (columns.index(find_column(table, end)) for end in (first, last or first))
        chosen += columns[start : stop + 1]
    return chosen
