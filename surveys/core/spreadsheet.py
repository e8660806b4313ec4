"""Writing CSV in which text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

FORMULA_START = re.compile(r" *[-=+@\t\r\n]")
NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Writable(Protocol):
    def write(self, text: str, /) -> Any: ...


def as_text(cell: Any) -> Any:
    """Put an apostrophe before anything that a spreadsheet would run as a formula.

    >>> [as_text(cell) for cell in ("=1+1", "-2.5", "-x", -3)]
    ["'=1+1", '-2.5', "'-x", -3]
    """
    if not isinstance(cell, str) or NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    return f"'{cell}" if FORMULA_START.match(cell) else cell


def write_csv(output: Writable, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """None becomes an empty cell."""
    writer = csv.writer(output, lineterminator="\r\n")
    writer.writerow(map(as_text, header))
    writer.writerows(map(as_text, row) for row in rows)
