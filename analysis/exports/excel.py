"""Excel workbooks in bounded memory.

XlsxWriter takes a Python call for each cell. So it writes the workbook with only its headers,
and we put in the rows, spelled a column at a time.
"""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from analysis.exports.table import Table

ROWS_PER_SHEET = 1_048_575
LONGEST_CELL = 32_767
# What XML cannot hold, and an underscore that Excel would take for the start of its escape.
NEEDS_ESCAPING = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write_xlsx(table: Table) -> Iterator[bytes]:
    first = next(table.chunks)
    with (
        tempfile.TemporaryDirectory(prefix="persense-export-") as folder,
        tempfile.TemporaryFile(dir=folder) as file,
    ):
        rows = _spool(chain([first], table.chunks), Path(folder))
        sheets = max(-(-rows // ROWS_PER_SHEET), 1)
        with (
            zipfile.ZipFile(_headers_only(table.name, first.column_names, sheets)) as empty,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
        ):
            for name in empty.namelist():
                _copy_part(name, empty.read(name), Path(folder, Path(name).name), workbook)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _headers_only(name: str, header: list[str], sheets: int) -> io.BytesIO:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for number in range(1, sheets + 1):
            sheet = workbook.add_worksheet(name if number == 1 else f"{name} {number}")
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(header):
                sheet.write_string(0, column, title, bold)
    return content


def _copy_part(name: str, content: bytes, rows: Path, workbook: zipfile.ZipFile) -> None:
    if not rows.exists():
        workbook.writestr(name, content)
        return
    # The stated size is optional, and is the header's alone.
    start, closing, end = re.sub(b"<dimension [^>]*>", b"", content).partition(b"</sheetData>")
    is_huge = rows.stat().st_size > zipfile.ZIP64_LIMIT // 2
    with workbook.open(name, "w", force_zip64=is_huge) as sheet, rows.open("rb") as spooled:
        sheet.write(start)
        copyfileobj(spooled, sheet)
        sheet.write(closing + end)


def _spool(chunks: Iterator[pa.Table], folder: Path) -> int:
    """Write each sheet's rows to a file of its name, and count them all."""
    written = 0
    for chunk in chunks:
        while len(chunk):
            sheet, above = divmod(written, ROWS_PER_SHEET)
            part, chunk = chunk[: ROWS_PER_SHEET - above], chunk[ROWS_PER_SHEET - above :]
            with (folder / f"sheet{sheet + 1}.xml").open("ab") as file:
                file.write(_rows(part, first=above + 2))
            written += len(part)
    return written


def _rows(part: pa.Table, first: int) -> bytes:
    numbers = pa.array(np.arange(first, first + len(part))).cast(pa.string())
    cells = [
        _joined(f'<c r="{xl_col_to_name(at)}', numbers, *_cell_ends(column.combine_chunks()))
        for at, column in enumerate(part.columns)
    ]
    rows = _joined('<row r="', numbers, '">', *(cell.fill_null("") for cell in cells), "</row>")
    return "".join(rows.to_pylist()).encode()


def _cell_ends(column: pa.Array) -> tuple[str, pa.Array, str]:
    """Text is marked as text, so "=1+1" is never a formula."""
    if pa.types.is_boolean(column.type):
        return '" t="b"><v>', column.cast(pa.int8()).cast(pa.string()), "</v></c>"
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        finite = pc.if_else(pc.is_finite(column), column, None)
        return '"><v>', finite.cast(pa.string()), "</v></c>"
    coded = column.cast(pa.string()).dictionary_encode()
    texts = pa.array(map(_escaped, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    return '" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"


def _escaped(text: str) -> str:
    return escape(NEEDS_ESCAPING.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:LONGEST_CELL]))


def _joined(*pieces: str | pa.Array) -> pa.Array:
    """Row by row. A missing value leaves its whole cell out."""
    return pc.binary_join_element_wise(*pieces, "")
