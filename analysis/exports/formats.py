"""Writers: each turns a Table into a stream of bytes."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.exports.table import Table
from surveys.core.spreadsheet import FORMULA_START, NEGATIVE_NUMBER, write_csv


class Pipe(io.RawIOBase):
    """A file for libraries to write to, from which we pass on what has arrived so far."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        arrived, self.pieces = b"".join(self.pieces), []
        return arrived


def write_plain_csv(table: Table) -> Iterator[bytes]:
    options = pyarrow.csv.WriteOptions(include_header=False, eol="\r\n")
    for number, chunk in enumerate(_with_iso_times(table).chunks):
        if number == 0:
            header = io.StringIO()
            write_csv(header, chunk.column_names, [])
            yield header.getvalue().encode()
        body = io.BytesIO()
        pyarrow.csv.write_csv(_map_columns(chunk, _guard_formulas), body, options)
        yield body.getvalue()


def write_marked_csv(table: Table) -> Iterator[bytes]:
    """Write CSV that starts with the byte-order mark by which Excel recognises UTF-8."""
    return chain([codecs.BOM_UTF8], write_plain_csv(table))


def write_json(table: Table) -> Iterator[bytes]:
    separator = "[\n"
    for chunk in _with_iso_times(table).chunks:
        for batch in chunk.to_batches(1000):
            if rows := [json.dumps(row, ensure_ascii=False) for row in batch.to_pylist()]:
                yield (separator + ",\n".join(rows)).encode()
                separator = ",\n"
    yield b"[]\n" if separator == "[\n" else b"\n]\n"


def write_parquet(table: Table) -> Iterator[bytes]:
    import pyarrow.parquet

    first, pipe = next(table.chunks), Pipe()
    with pyarrow.parquet.ParquetWriter(pipe, first.schema) as writer:
        for chunk in chain([first], table.chunks):
            writer.write_table(chunk)
            yield pipe.drain()
    yield pipe.drain()


def write_xlsx(table: Table) -> Iterator[bytes]:
    from analysis.exports import excel

    return excel.write_xlsx(_with_iso_times(table))


def write_sav(table: Table) -> Iterator[bytes]:
    from analysis.exports import spss

    return spss.write_sav(_with_iso_times(table))


def _map_columns(chunk: pa.Table, change: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> pa.Table:
    return pa.table([change(column) for column in chunk.columns], names=chunk.column_names)


def _with_iso_times(table: Table) -> Table:
    def write_time(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_timestamp(column.type):
            return column
        in_utc = column.cast(pa.timestamp("s"), safe=False).cast(pa.string())
        return pc.binary_join_element_wise(pc.replace_substring(in_utc, " ", "T"), "+00:00", "")

    return replace(table, chunks=(_map_columns(chunk, write_time) for chunk in table.chunks))


def _guard_formulas(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before text that looks like a formula, as `spreadsheet.as_text` does."""
    if column.type != pa.string():
        return column
    risky = pc.match_substring_regex(column, f"^{FORMULA_START.pattern}")
    if not pc.any(risky).as_py():
        return column
    is_number = pc.match_substring_regex(column, f"^{NEGATIVE_NUMBER.pattern}$")
    guarded = pc.binary_join_element_wise("'", column, "")
    return pc.if_else(pc.and_not(risky, is_number), guarded, column)
