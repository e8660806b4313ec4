"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from surveys.core.errors import InputError
from surveys.core.limits import MAX_UNPACKED_BYTES, MEGABYTE, check_shape, check_size
from surveys.core.tables.headers import count_expected, find_header, first_rows
from surveys.core.tables.source import Source, build_source, columns_from_rows
from surveys.core.tables.spelling import fold

FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,9})([0-9]{1,12})["'][^<>/]*>""")
DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def read_workbook(content: bytes, name: str, expected: Sequence[str], sheet: str | None) -> Source:
    """Read the named sheet, or the first with the expected columns, or else the largest."""
    try:
        _check_limits(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [
            about.name
            for about in book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible
        ]
        wanted = [title for title in titles if not sheet or fold(title) == fold(sheet)]
        if not wanted:
            raise InputError(f"{name} has no sheet {sheet!r}. It has: {', '.join(titles)}.")
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted)
        best = max(sheets, key=lambda each: _promise(each, expected))
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not an .xlsx workbook ({error}).") from error
    header = find_header(first_rows(_rows(best)), expected)
    rows = (row for place, row in enumerate(_rows(best)) if place >= header.rows_above_data)
    source = build_source(header, columns_from_rows(rows, len(header.names)))
    if len(wanted) == 1:
        return source
    return replace(source, notes=(f"Of {len(titles)} sheets, “{best.name}” was read.",))


def cell_text(cell: Any) -> str:
    """As a spreadsheet shows it: 4 for 4.0, and without the noise in a float's last digits."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(cell)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.height:
        yield from ([cell_text(cell) for cell in row] for row in sheet.iter_rows())


def _promise(sheet: CalamineSheet, expected: Sequence[str]) -> tuple[int, int]:
    hits = max((count_expected(row, expected) for row in first_rows(_rows(sheet))), default=0)
    return hits, 0 if hits else sheet.height * sheet.width


def _check_limits(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        check_size(f"Unpacked, {name}", sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name} is not an .xlsx workbook. Unpack it, or save it as one.")
        for part in parts:
            with archive.open(part) as stream:
                _check_extent(stream)


def _check_extent(stream: IO[bytes]) -> None:
    """One stray cell in a far corner would have the whole rectangle held in memory."""
    rows = columns = 0
    tail = b""
    while block := stream.read(MEGABYTE):
        if cells := FILLED_CELL.findall(tail + block):
            letters, numbers = zip(*cells, strict=True)
            columns = max(columns, *map(_column_number, set(letters)))
            rows = max(rows, *map(int, set(numbers)))
            check_shape(rows - 1, columns)
        tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
