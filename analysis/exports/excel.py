"""Excel workbooks, written a row at a time in XlsxWriter's constant-memory mode."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from analysis.exports.long_texts import refuse_long_texts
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
        for row in zip(*_checked_columns(chunk), strict=True)
    )
    # XlsxWriter's own working files go beside the workbook, so that they are deleted with it.
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = _add_sheet(workbook, table.name, first.column_names)
        for number, row in enumerate(rows):
            full_sheets, rows_above = divmod(number, ROWS_PER_SHEET)
            if full_sheets and not rows_above:
                sheet = _add_sheet(workbook, f"{table.name} {full_sheets + 1}", first.column_names)
            sheet.write_row(rows_above + 1, 0, row)


def _add_sheet(workbook: xlsxwriter.Workbook, name: str, header: list[str]) -> Worksheet:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    # Left to itself, XlsxWriter would turn "=1+1" into a formula and an address into a link.
    sheet.add_write_handler(str, Worksheet.write_string)
    sheet.write_row(0, 0, header, bold)
    return sheet


def _checked_columns(chunk: pa.Table) -> Iterator[list[Any]]:
    """Excel has no NaN or infinity, so those become empty cells."""
    refuse_long_texts(chunk, _length_in_excel, LONGEST_CELL, "characters", "Excel")
    for column in chunk.columns:
        if pa.types.is_floating(column.type):
            yield pc.if_else(pc.is_finite(column), column, None).to_pylist()
        else:
            yield column.to_pylist()


def _length_in_excel(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Excel counts an emoji, or any other character past U+FFFF, as two."""
    doubled = pc.count_substring_regex(texts, r"[\x{10000}-\x{10FFFF}]")
    return pc.add(pc.utf8_length(texts), doubled)
