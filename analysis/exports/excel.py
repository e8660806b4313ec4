"""Excel workbooks, written a row at a time in XlsxWriter's constant-memory mode."""

import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from analysis.exports.streaming import stream_temporary_file
from analysis.exports.table import Table

# Excel's limits. The header takes one more row.
ROWS_PER_SHEET = 1_048_575
LONGEST_CELL = 32_767


def write_xlsx(table: Table) -> Iterator[bytes]:
    return stream_temporary_file(lambda path: _write_workbook(table, path))


def _write_workbook(table: Table, path: Path) -> None:
    first = next(table.chunks)
    rows = (
        row
        for chunk in chain([first], table.chunks)
        for row in zip(*(column.to_pylist() for column in chunk.columns), strict=True)
    )
    # XlsxWriter's own working files go beside the workbook, so that they are deleted with it.
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = _add_sheet(workbook, table.name, first.column_names)
        for number, row in enumerate(rows):
            full_sheets, rows_above = divmod(number, ROWS_PER_SHEET)
            if full_sheets and not rows_above:
                sheet = _add_sheet(workbook, f"{table.name} {full_sheets + 1}", first.column_names)
            _write_row(sheet, rows_above + 1, row)


def _add_sheet(workbook: xlsxwriter.Workbook, name: str, header: list[str]) -> Worksheet:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, title in enumerate(header):
        sheet.write_string(0, column, title, bold)
    return sheet


def _write_row(sheet: Worksheet, row: int, values: tuple[Any, ...]) -> None:
    """Write each cell by its type, because `sheet.write` would turn "=1+1" into a formula."""
    for column, value in enumerate(values):
        if isinstance(value, str):
            sheet.write_string(row, column, value[:LONGEST_CELL])
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif value is not None and math.isfinite(value):
            sheet.write_number(row, column, value)
