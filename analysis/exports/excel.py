"""Excel workbooks, written row by row."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import Any

import xlsxwriter

from analysis.exports.table import Table

ROWS_PER_SHEET = 1_048_575
OPTIONS = {"constant_memory": True, "use_zip64": True}


def write_xlsx(table: Table) -> Iterator[bytes]:
    with (
        tempfile.TemporaryDirectory(prefix="persense-export-") as folder,
        tempfile.TemporaryFile(dir=folder) as file,
    ):
        with xlsxwriter.Workbook(file, OPTIONS | {"tmpdir": folder}) as workbook:
            _fill(workbook, table)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _fill(workbook: xlsxwriter.Workbook, table: Table) -> None:
    """A table longer than Excel allows continues on further sheets."""
    first = next(table.chunks)
    sheet, row = _add_sheet(workbook, table.name, first.column_names), 0
    for chunk in chain([first], table.chunks):
        for cells in zip(*(column.to_pylist() for column in chunk.columns), strict=True):
            if row == ROWS_PER_SHEET:
                sheet, row = _add_sheet(workbook, table.name, first.column_names), 0
            row += 1
            for column, cell in enumerate(cells):
                # Never the general write(), which takes "=1+1" for a formula.
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif cell is not None:
                    sheet.write_number(row, column, cell)


def _add_sheet(workbook: xlsxwriter.Workbook, name: str, header: list[str]) -> Any:
    number = len(workbook.worksheets()) + 1
    sheet = workbook.add_worksheet(name if number == 1 else f"{name} {number}")
    sheet.freeze_panes(1, 0)
    bold = workbook.add_format({"bold": True})
    for column, title in enumerate(header):
        sheet.write_string(0, column, title, bold)
    return sheet
