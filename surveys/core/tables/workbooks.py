"""Excel workbooks: choosing a sheet, and reading .xlsx."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from surveys.core.errors import InputError
from surveys.core.limits import MAX_UNPACKED_BYTES, check_size
from surveys.core.tables.extent import xml_extent
from surveys.core.tables.headers import count_expected, find_header, first_rows
from surveys.core.tables.source import Source, build_source, columns_from_rows
from surveys.core.tables.spelling import fold

DAMAGE = (
    CalamineError,
    ExpatError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
# Their size cannot be checked beforehand, so they are not read.
OTHER_WORKBOOKS = {"content.xml": "an OpenDocument file", "xl/workbook.bin": "an .xlsb workbook"}


@dataclass(frozen=True)
class Sheet:
    title: str
    area: int
    # Gives every row from the top, each as wide as the sheet.
    cells: Callable[[], Iterable[Iterable[Any]]]

    def rows(self) -> Iterator[list[str]]:
        if self.area:
            yield from ([cell_text(cell) for cell in row] for row in self.cells())


def read_xlsx(content: bytes, name: str, expected: Sequence[str], wanted: str | None) -> Source:
    try:
        _check_limits(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        loaders = {
            about.name: partial(_load, book, about.name)
            for about in book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible
        }
        return read_best_sheet(loaders, name, expected, wanted)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{name} is damaged, or is not an .xlsx workbook ({error}).") from error


def read_best_sheet(
    loaders: Mapping[str, Callable[[], Sheet]],
    name: str,
    expected: Sequence[str],
    wanted: str | None,
) -> Source:
    """Read the wanted sheet, or the first with the expected columns, or else the largest."""
    titles = [title for title in loaders if not wanted or fold(title) == fold(wanted)]
    if not titles:
        raise InputError(f"{name} has no sheet {wanted!r}. It has: {', '.join(loaders)}.")
    best = max((loaders[title]() for title in titles), key=lambda each: _promise(each, expected))
    header = find_header(first_rows(best.rows()), expected)
    rows = (row for place, row in enumerate(best.rows()) if place >= header.rows_above_data)
    source = build_source(header, columns_from_rows(rows, len(header.names)))
    if len(titles) == 1:
        return source
    note = f"Of {len(loaders)} sheets, “{best.title}” was read."
    return replace(source, notes=(*source.notes, note))


def cell_text(cell: Any) -> str:
    """As a spreadsheet shows it: 4 for 4.0, and without the noise in a float's last digits."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(cell)


def _load(book: CalamineWorkbook, title: str) -> Sheet:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    return Sheet(title, sheet.height * sheet.width, sheet.iter_rows)


def _promise(sheet: Sheet, expected: Sequence[str]) -> tuple[int, int]:
    hits = max((count_expected(row, expected) for row in first_rows(sheet.rows())), default=0)
    return hits, 0 if hits else sheet.area


def _check_limits(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts, names = archive.infolist(), archive.namelist()
        check_size(f"Unpacked, {name}", sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        for mark, kind in OTHER_WORKBOOKS.items():
            if mark in names:
                raise InputError(f"{name} is {kind}. Save it as XLSX or CSV.")
        if "xl/workbook.xml" not in names:
            raise InputError(f"{name} is not an .xlsx workbook. Unpack it, or save it as one.")
        for part in parts:
            xml_extent(partial(archive.open, part)).check(name)
