"""CSV and its relatives. Arrow parses regular files; the csv module explains the others."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from surveys.core.errors import InputError
from surveys.core.limits import MAX_CELLS, MAX_ROW_BYTES, MAX_ROWS, MEGABYTE, check_shape
from surveys.core.tables.headers import (
    count_expected,
    find_header,
    first_rows,
    header_place,
)
from surveys.core.tables.lookalikes import DECIMAL_COMMA
from surveys.core.tables.row_kinds import Rows
from surveys.core.tables.source import (
    CODED_TEXT,
    Chunks,
    Source,
    build_source,
    coded,
    columns_from_rows,
    compact,
)

# Where two fit equally well the earlier wins, because commas also occur in numbers and prose.
SEPARATORS = "\t;,|"
ONE_COLUMN = "\x1f"
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


def read_delimited(text: bytes, expected: Sequence[str]) -> Source:
    r"""Read UTF-8 with \n line ends."""
    separator = _find_separator(text, expected)
    head = first_rows(_rows(io.BytesIO(text), separator))
    header = find_header(head, expected)
    width = len(header.names)
    check_shape(0, width)
    stream = io.BytesIO(text)
    for _ in islice(_rows(stream, separator), header.rows_above_data):
        pass
    # Bounds, since a copy of the rows would take as much memory again.
    body = slice(stream.tell(), _end_of_data(text, stream.tell(), separator))
    _check_length(text, body, width)
    columns = _regular_columns(text, body, separator, width, head[header.rows_above_data :])
    if columns is None:
        # Some tools leave the same last cells off every row.
        named = max(place for place, name in enumerate(header.names, 1) if name)
        least = min(named, _usual_width(head[header.rows_above_data :]))
        rows = _rows(io.BytesIO(text[body]), separator, header.rows_above_data + 1, (least, width))
        columns = columns_from_rows(rows, width)
    source = build_source(header, columns)
    # Arrow would keep this memory for its own next use, which an import does not make.
    del columns
    pa.default_memory_pool().release_unused()
    if separator == ";":
        source.cells.attrs[DECIMAL_COMMA] = True
    return source


def _find_separator(text: bytes, expected: Sequence[str]) -> str:
    """The separator that shows most expected names, and then gives the most even rows."""
    sample = text[:MAX_ROW_BYTES].decode(errors="ignore")
    fits = {}
    for separator in filter(sample.__contains__, SEPARATORS):
        lines = io.StringIO(sample)
        head = first_rows(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        if not any(head):
            continue
        place = header_place(head, expected)
        names, rows = head[place], [row for row in head[place:] if row]
        hits = count_expected(names, expected)
        if len(names) > 1 and (hits or not _is_prose(head, sample, separator)):
            usual = _usual_width(rows)
            even = sum(len(row) == usual > 1 for row in rows) / sum(map(bool, head))
            fits[separator] = (hits, even)
    whole_lines = [[line.strip('" ')] for line in sample.split("\n", 10)[:10]]
    if any(count_expected(line, expected) for line in whole_lines):
        fits[ONE_COLUMN] = (1, 0)
    return max(fits, key=fits.__getitem__, default=ONE_COLUMN)


def _is_prose(head: Rows, sample: str, separator: str) -> bool:
    """Whether a lone first cell heads a column of sentences, and is not a table's title."""
    widths = [len(row) for row in head if row]
    if widths[0] > 1:
        return False
    lower = widths[len(widths) // 2 :]
    uneven = 1 in lower[:-1] or len(widths) < 3
    spaced = sample.count(separator) == sample.count(f"{separator} ")
    return uneven or (spaced and bool(head[1]))


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if row)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _end_of_data(text: bytes, start: int, separator: str) -> int:
    """A spreadsheet may write a million rows of bare separators below the data."""
    last_cell = start
    for at in reversed(range(start, len(text), MEGABYTE)):
        if filled := text[at : at + MEGABYTE].rstrip(f" \n{separator}".encode()):
            last_cell = at + len(filled)
            break
    return text.find(b"\n", last_cell) + 1 or len(text)


def _check_length(text: bytes, body: slice, width: int) -> None:
    """Count rows before parsing them. A line end between quotation marks starts no row."""
    most = min(MAX_ROWS, MAX_CELLS // width)
    # Several times quicker than `text.count`.
    pieces = np.array_split(np.frombuffer(text, np.uint8)[body], len(text) // MEGABYTE + 1)
    if sum(np.count_nonzero(piece == ord("\n")) for piece in pieces) < most:
        return
    quotes = accumulate(line.count(b'"') for line in io.BytesIO(text[body]))
    row_ends = (1 for so_far in quotes if so_far % 2 == 0)
    check_shape(sum(islice(row_ends, most + 1)), width)


def _regular_columns(
    text: bytes, body: slice, separator: str, width: int, sample: Rows
) -> list[Chunks] | None:
    """None unless every row has `width` cells, each of them bare or wholly in quotes."""
    rows = pa.py_buffer(text)[body]
    if quoted := text.find(b'"', body.start) >= 0:
        cell = f'(?:"(?:[^"]|"")*"|[^"{separator}\n]*)'
        regular = f"^{cell}(?:[{separator}\n]{cell})*$"
        ends = pa.array([0, rows.size], pa.int32()).buffers()[1]
        as_one_cell = pa.Array.from_buffers(pa.binary(), 1, [None, ends, rows])
        if not pyarrow.compute.match_substring_regex(as_one_cell, regular)[0].as_py():
            return None
    names = [str(place) for place in range(width)]
    # Arrow codes longer cells as it parses them, and `coded` is quicker for single characters.
    longer = {str(place) for row in sample for place, cell in enumerate(row) if len(cell) > 1}
    types = {name: CODED_TEXT if name in longer else pa.string() for name in names}
    # Small blocks stay in the processor's cache, but each one costs an array for every column.
    block = max(4 * MEGABYTE, 4096 * width)
    columns: list[Chunks] = [[] for _ in names]
    with suppress(pa.ArrowInvalid):
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(rows),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        ):
            for chunks, chunk in zip(columns, batch.columns, strict=True):
                chunks.append(compact(chunk) if chunk.type == CODED_TEXT else coded(chunk))
        return columns
    return None


def _rows(
    stream: io.BytesIO, separator: str, first: int = 1, widths: tuple[int, int] | None = None
) -> Iterator[list[str]]:
    """Rows, numbered from `first`. `widths` is the fewest and most cells that one may have."""
    number = first
    record: list[str] = []

    def lines() -> Iterator[str]:
        size = 0
        while line := stream.readline(MAX_ROW_BYTES + 1):
            size = size + len(line) if record else len(line)
            if size > MAX_ROW_BYTES:
                raise InputError(
                    f"Row {number} is longer than the limit of {MAX_ROW_BYTES // MEGABYTE} MB. "
                    "Look there for a quotation mark that is never closed."
                )
            record.append(line.decode())
            yield record[-1]

    for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        if len(record) > 1 or (row and row[-1].endswith("\n")):
            _check_quotes(record, separator, number)
        if widths and not widths[0] <= len(row) <= widths[1]:
            _check_width(row, *widths, number)
        yield row[: widths[1]] if widths else row
        record.clear()
        number += 1


def _check_quotes(record: Sequence[str], separator: str, number: int) -> None:
    """A stray quotation mark would swallow the rows below it."""
    lines = [line.replace(f'" {separator}', f'"{separator}').rstrip() + "\n" for line in record]
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f'Row {number} opens a quotation mark (") that is not closed where its cell ends. '
            "Close it or remove it."
        ) from None


def _check_width(row: Sequence[str], least: int, most: int, number: int) -> None:
    if "".join(row[most:]).strip():
        raise InputError(
            f"Row {number} has {len(row):,} cells, but the header names {most:,} columns. "
            "Put quotation marks around any cell that holds the separator."
        )
    if len(row) < least and "".join(row).strip():
        raise InputError(
            f"Row {number} has only {len(row):,} of {least:,} cells, so it is unclear which are "
            "missing. Add a separator for each empty cell, or delete the row if it is not data."
        )
