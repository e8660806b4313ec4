"""SPSS files in bounded memory.

pyreadstat writes a whole DataFrame at once. An uncompressed .sav is a dictionary followed by
fixed-width cases, so we write one file per chunk and join their cases under one dictionary.
"""

import struct
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from analysis.exports.table import Table, variable_names

SLOTS_PER_CASE_AT, CASE_COUNT_AT = 68, 80
# The start of the extension record that repeats the case count in 64 bits.
LONG_CASE_COUNT = struct.pack("<4iq", 7, 16, 8, 2, 1)
MAX_VARIABLE_LABEL, MAX_VALUE_LABEL, MAX_STRING = 250, 120, 32_000


def write_sav(table: Table) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory(prefix="persense-export-") as folder:
        spool, part = Path(folder, "chunks.arrow"), Path(folder, "part.sav")
        cases, widest = _spool(table, spool)
        with pa.ipc.open_stream(spool) as reader:
            for number, batch in enumerate(reader if cases else [reader.read_all()]):
                dictionary, case_bytes = _write_part(table, pa.table(batch), widest, part)
                if number == 0:
                    yield _with_case_count(dictionary, cases)
                yield case_bytes


def _spool(table: Table, path: Path) -> tuple[int, dict[str, int]]:
    """The dictionary needs the number of cases and each string's width before any case."""
    first = next(table.chunks)
    widest = {field.name: 1 for field in first.schema if field.type == pa.string()}
    cases = 0
    with pa.ipc.new_stream(path, first.schema) as writer:
        for chunk in chain([first], table.chunks):
            writer.write_table(chunk.combine_chunks())
            cases += len(chunk)
            for name, width in widest.items():
                widest[name] = max(width, pc.max(pc.binary_length(chunk[name])).as_py() or 0)
    return cases, widest


def _write_part(
    table: Table, chunk: pa.Table, widest: dict[str, int], path: Path
) -> tuple[bytes, bytes]:
    names = dict(zip(chunk.column_names, variable_names(chunk.column_names), strict=True))
    columns: dict[str, Any] = {}
    for name, variable in names.items():
        # A last, discarded case makes every part's strings equally wide.
        if name in widest:
            cells = [_clip(cell or "", MAX_STRING) for cell in chunk[name].to_pylist()]
            columns[variable] = pa.array([*cells, "x" * min(widest[name], MAX_STRING)])
        else:
            numbers = chunk[name].cast(pa.float64())
            columns[variable] = pa.chunked_array([*numbers.chunks, [0.0]], pa.float64())
    pyreadstat.write_sav(
        pa.table(columns).to_pandas(),
        path,
        column_labels=[_clip(table.column_labels.get(n, n), MAX_VARIABLE_LABEL) for n in names],
        variable_value_labels={
            names[name]: {
                float(code): _clip(text, MAX_VALUE_LABEL) for code, text in labels.items()
            }
            for name, labels in table.value_labels.items()
            if labels and name not in widest
        },
        variable_format={
            names[field.name]: "F10.0"
            for field in chunk.schema
            if pa.types.is_integer(field.type) or pa.types.is_boolean(field.type)
        },
    )
    content = path.read_bytes()
    case_size = 8 * struct.unpack_from("<i", content, SLOTS_PER_CASE_AT)[0]
    start = len(content) - case_size * (len(chunk) + 1)
    return content[:start], content[start:-case_size]


def _with_case_count(dictionary: bytes, cases: int) -> bytes:
    patched = bytearray(dictionary)
    struct.pack_into("<i", patched, CASE_COUNT_AT, cases)
    struct.pack_into("<q", patched, patched.rindex(LONG_CASE_COUNT) + len(LONG_CASE_COUNT), cases)
    return bytes(patched)


def _clip(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
