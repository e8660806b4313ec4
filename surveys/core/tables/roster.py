"""Who is who in a file of people, so that each result can be joined to its own row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from surveys.core.tables.columns import find_column, names_in
from surveys.core.tables.source import Source
from surveys.core.tables.user_file import UserFile


@dataclass(frozen=True)
class Roster:
    # Each person's row. The first below the header is 1, and blank rows are counted.
    rows: Sequence[int]
    # Empty unless an ID column was named.
    ids: Sequence[str] = ()


def roster_of(source: Source, id_column: str = "") -> Roster:
    table = source.cells
    ids = table[find_column(table, id_column)].tolist() if id_column else ()
    return Roster((table.index - source.rows_above_data).tolist(), ids)


def read_column(file: UserFile, column: str, id_column: str = "") -> tuple[list[str], list[str]]:
    r"""A column's cells and their IDs, if asked for. A blank row keeps its place, as "".

    >>> read_column(UserFile(b"who,text\n007,Hello\n\n9,Bye\n", "new.csv"), "text", "who")
    (['Hello', '', 'Bye'], ['007', '', '9'])
    """
    source = file.source([column, *names_in(id_column)])
    roster = roster_of(source, id_column)

    def in_place(cells: Sequence[str]) -> list[str]:
        by_row = dict(zip(roster.rows, cells, strict=True))
        return [by_row.get(row, "") for row in range(1, roster.rows[-1] + 1)]

    cells = source.cells[find_column(source.cells, column)].tolist()
    return in_place(cells), in_place(roster.ids) if id_column else []


def with_ids(
    header: Sequence[str], results: Sequence[Sequence[Any]], ids: Sequence[str]
) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
    """Add the column `id`, if there are IDs. Everyone has equally many results, in their order.

    >>> header, rows = with_ids(["label"], [["E"], ["N"], ["E"], ["N"]], ["a", "b"])
    >>> header, list(rows)
    (['label', 'id'], [['E', 'a'], ['N', 'a'], ['E', 'b'], ['N', 'b']])
    """
    if not ids:
        return header, results
    each = len(results) // len(ids)
    return [*header, "id"], ([*row, ids[at // each]] for at, row in enumerate(results))
