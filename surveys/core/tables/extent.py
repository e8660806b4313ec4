"""How far a sheet's cells reach. A sheet is held as one rectangle, so empty cells cost memory."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from surveys.core.errors import InputError
from surveys.core.limits import (
    EMPTY_CELLS_PER_FILLED,
    MAX_SHEET_CELLS,
    MAX_STRAY_CELLS,
    MEGABYTE,
    check_shape,
)

CELL_WITH_CONTENT = re.compile(rb"<c(?:\s[^>]*+)?(?<!/)>(?!</c>)")
# A cell as Excel and nearly every other program writes it.
USUAL_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"(?: [st]="\w*+")*+>(?!</c>)')


@dataclass
class Extent:
    """The rows and columns that hold something, counted from 0."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    filled: int = 0

    def add(self, rows: Iterable[int], columns: Iterable[int], cells: int) -> None:
        self.rows.update(rows)
        self.columns.update(columns)
        self.filled += cells
        check_shape(len(self.rows) - 1, len(self.columns))

    def check(self, name: str) -> None:
        if not self.filled:
            return
        height, width = max(self.rows) + 1, max(self.columns) + 1
        area, corner = height * width, xl_rowcol_to_cell(height - 1, width - 1)
        worth_holding = min(
            len(self.rows) * len(self.columns), self.filled * (1 + EMPTY_CELLS_PER_FILLED)
        )
        if area - worth_holding > MAX_STRAY_CELLS:
            raise InputError(
                f"A sheet of {name} reaches as far as cell {corner}, but only {self.filled:,} of "
                "its cells hold anything. Delete any stray cell in that row or column, or save "
                "the sheet as CSV."
            )
        check_shape(height - 1, width)
        if area > MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet of {name} has more than {MAX_SHEET_CELLS:,} cells, which is the limit "
                "for a workbook. Save it as CSV."
            )


def xml_extent(open_part: Callable[[], IO[bytes]]) -> Extent:
    """Measure a part of an .xlsx file. Parsing is slow, so the usual cells are only matched."""
    with open_part() as stream:
        if not any(b"sheetData" in block for block in iter(lambda: stream.read(MEGABYTE), b"")):
            return Extent()
    with open_part() as stream:
        if extent := _matched_extent(stream):
            return extent
    with open_part() as stream:
        return _parsed_extent(stream)


def _matched_extent(stream: IO[bytes]) -> Extent | None:
    """None if the part has a cell that is written in an unusual way."""
    extent, rest = Extent(), b""
    while block := stream.read(MEGABYTE):
        text, row_end, rest = (rest + block).rpartition(b"</row>")
        cells = USUAL_CELL.findall(text + row_end)
        if len(cells) != len(CELL_WITH_CONTENT.findall(text)) or re.search(rb":c[\s>]", text):
            return None
        if len(rest) > MEGABYTE:
            return None
        if cells:
            letters, numbers = map(set, zip(*cells, strict=True))
            columns = (xl_cell_to_rowcol(f"{each.decode()}1")[1] for each in letters)
            extent.add((int(number) - 1 for number in numbers), columns, len(cells))
    return None if re.search(rb"[<:]c[\s>]", rest) else extent


def _parsed_extent(stream: IO[bytes]) -> Extent:
    """A row or cell that does not state its place follows the one before."""
    extent, row, column = Extent(), -1, -1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        tag, place = tag.rpartition(":")[2], attributes.get("r")
        if tag == "row":
            row, column = int(place) - 1 if place else row + 1, -1
        elif tag == "c" and place:
            if not re.fullmatch(r"[A-Za-z]{1,3}[0-9]{1,9}", place):
                raise ValueError(f"there is no cell {place[:20]}")
            row, column = xl_cell_to_rowcol(place.upper())
        elif tag == "c":
            column += 1
        elif tag in ("v", "is") and column >= 0:
            extent.add([row], [column], 1)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(stream)
    return extent
