"""Excel's older .xls format.

The .xlsx library reads it too, but lays out every sheet in full before its size can be checked.
"""

import io
import struct
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import xlrd
from xlrd.compdoc import CompDocError

from surveys.core.errors import InputError
from surveys.core.tables.extent import Extent
from surveys.core.tables.source import Source
from surveys.core.tables.workbooks import Sheet, read_best_sheet

# xlrd trusts the file, so damage shows as whatever fails first.
DAMAGE = (
    xlrd.XLRDError,
    CompDocError,
    struct.error,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def read_xls(content: bytes, name: str, expected: Sequence[str], wanted: str | None) -> Source:
    try:
        book = xlrd.open_workbook(
            file_contents=content, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        sheets = zip(book.sheet_names(), book._sheet_visibility, strict=True)
        loaders = {
            title: partial(_load, book, title, name) for title, hidden in sheets if not hidden
        }
        return read_best_sheet(loaders, name, expected, wanted)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{name} has a password, is damaged, or is not an .xls workbook ({error}). "
            "Save it as CSV, or as XLSX without a password."
        ) from error


def _load(book: xlrd.Book, title: str, name: str) -> Sheet:
    sheet, extent = book.sheet_by_name(title), Extent()
    book.unload_sheet(title)
    for row in range(sheet.nrows):
        if columns := [column for column, kind in enumerate(sheet.row_types(row)) if kind]:
            extent.add([row], columns, len(columns))
    extent.check(name)

    def cells() -> Iterator[list[Any]]:
        for row in range(sheet.nrows):
            values = [_value(cell, book.datemode) for cell in sheet.row(row)]
            yield values + [""] * (sheet.ncols - len(values))

    return Sheet(title, sheet.nrows * sheet.ncols, cells)


def _value(cell: xlrd.sheet.Cell, date_mode: int) -> Any:
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, date_mode)
        if cell.value < 1:
            return moment.time()
        return moment.date() if cell.value % 1 == 0 else moment
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value
