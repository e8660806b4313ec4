"""A table as read from a file, and building one column by column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surveys.core.errors import InputError, Note
from surveys.core.labels import shorten
from surveys.core.limits import check_shape
from surveys.core.tables.headers import Header, unique_names
from surveys.core.tables.spelling import clean

MAY_NEED_CLEANING = r"^[ ']| $|[^ -~]"
CELLS_PER_BATCH = 2_000_000
ROWS_PER_BATCH = 50_000
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
BYTE_CODED_TEXT = pa.dictionary(pa.uint8(), pa.string())
# A column, in batches of rows.
Chunks = list[pa.DictionaryArray]


@dataclass(frozen=True)
class Source:
    """`cells` holds categorical text, so that work is done once per distinct value.

    Its index is the row number that a spreadsheet would show.
    """

    cells: pd.DataFrame
    # By column: the question as it was asked, and the labels of its values.
    wording: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # The tool that wrote the file, where its header rows tell.
    tool: str = ""
    time_zone: str = ""
    notes: tuple[Note, ...] = ()
    # The rows of the header and of any title above it.
    rows_above_data: int = 0


def compact(chunk: pa.DictionaryArray) -> pa.DictionaryArray:
    """With one byte for each cell in place of four, if its values are few enough."""
    if len(chunk.dictionary) > 256:
        return chunk
    return _byte_coded(chunk.indices.to_numpy().astype(np.uint8), chunk.dictionary)


def coded(cells: pa.StringArray) -> pa.DictionaryArray:
    """Answers are mostly one digit, and bytes are told apart far quicker than texts.

    >>> coded(pa.array(["4", "", "x", "4"])).dictionary.to_pylist()
    ['4', '', 'x']
    """
    _, offsets, characters = cells.buffers()
    ends = np.frombuffer(offsets, np.int32)[cells.offset :][: len(cells) + 1]
    lengths = np.diff(ends)
    if lengths.max(initial=0) != 1:
        return compact(cells.dictionary_encode())
    # A byte for each cell, with 0 for an empty one.
    each = np.zeros(len(cells), np.uint8)
    each[lengths == 1] = np.frombuffer(characters, np.uint8)[ends[0] : ends[-1]]
    text, possible = each.tobytes(), range(each.min(), each.max() + 1)
    found = bytes(sorted(filter(text.__contains__, possible), key=text.find))
    codes = text.translate(bytes.maketrans(found, bytes(range(len(found)))))
    return _byte_coded(codes, pa.array([chr(byte) if byte else "" for byte in found]))


def _byte_coded(codes: bytes | np.ndarray, values: pa.Array) -> pa.DictionaryArray:
    buffers = [None, pa.py_buffer(codes)]
    return pa.DictionaryArray.from_buffers(BYTE_CODED_TEXT, len(codes), buffers, values)


def places_matching(cells: Sequence[str] | pa.Array, pattern: str) -> list[int]:
    """Finds the few cells that need a closer look, far quicker than a loop over all."""
    found = pc.match_substring_regex(pa.array(cells, pa.string()), pattern)
    return pc.indices_nonzero(found).to_pylist()


def columns_from_rows(rows: Iterable[Sequence[str]], width: int) -> list[Chunks]:
    """Turn rows into coded columns, a batch at a time. Short rows are filled with ""."""
    chunks: list[Chunks] = [[] for _ in range(width)]
    remaining, count = iter(rows), 0
    while batch := list(islice(remaining, min(CELLS_PER_BATCH // width, ROWS_PER_BATCH))):
        count += len(batch)
        check_shape(count, width)
        columns = zip_longest(*batch, fillvalue="")
        for column in chunks:
            cells = next(columns, None) or [""] * len(batch)
            column.append(compact(pa.array(cells, pa.string()).dictionary_encode()))
    return chunks


def build_source(header: Header, columns: Sequence[Chunks]) -> Source:
    """Clean the cells, and drop empty rows and the empty columns that have no name."""
    check_shape(rows := sum(map(len, columns[0])), len(columns))
    used = np.zeros(rows, dtype=bool)
    cells, wording = {}, {}
    for place, (name, column) in enumerate(zip(unique_names(header.names), columns, strict=True)):
        codes, spellings = _cleaned(column)
        if header.names[place] or codes.any():
            used |= codes != 0
            categories = pd.Index(spellings, dtype=object)
            cells[name] = pd.Categorical.from_codes(codes, categories, validate=False)
            if place < len(header.wording) and header.wording[place]:
                wording[name] = header.wording[place]
    if not used.any():
        names = shorten(", ".join(filter(None, header.names)))
        raise InputError(f"There are no rows below the header ({names}).")
    first = header.rows_above_data + 1
    table = pd.DataFrame(cells, index=np.arange(first, first + len(used)), copy=False)
    return Source(
        table if used.all() else table[used],
        wording,
        tool=header.tool,
        time_zone=header.time_zone,
        notes=header.notes,
        rows_above_data=header.rows_above_data,
    )


def _cleaned(column: Chunks) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the column's cleaned values, and those values. The first is ""."""
    if not column:
        return np.empty(0, np.int8), [""]
    values = [pa.array([""]), *(chunk.dictionary for chunk in column)]
    written = pa.concat_arrays(values).dictionary_encode()
    # The code of every value of every chunk, one chunk after another.
    places, cells = written.indices.to_numpy()[1:], written.dictionary.to_pylist()
    if doubtful := places_matching(written.dictionary, MAY_NEED_CLEANING):
        for place in doubtful:
            cells[place] = clean(cells[place])
        spellings: dict[str, int] = {}
        merged = [spellings.setdefault(cell, len(spellings)) for cell in cells]
        places, cells = np.take(merged, places), list(spellings)
    places = places.astype(np.min_scalar_type(-len(cells)))
    starts = accumulate((len(chunk.dictionary) for chunk in column), initial=0)
    codes = [
        places[at:].take(one.indices.to_numpy()) for one, at in zip(column, starts, strict=False)
    ]
    return np.concatenate(codes), cells
