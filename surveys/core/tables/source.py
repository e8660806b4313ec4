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
    narrow = pa.py_buffer(chunk.indices.to_numpy().astype(np.uint8))
    return pa.DictionaryArray.from_buffers(
        BYTE_CODED_TEXT, len(chunk), [None, narrow], chunk.dictionary
    )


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
    written = pa.concat_arrays([chunk.dictionary for chunk in column]).dictionary_encode()
    cells, spellings = written.dictionary.to_pylist(), {"": 0}
    for place in places_matching(written.dictionary, MAY_NEED_CLEANING):
        cells[place] = clean(cells[place])
    merged = [spellings.setdefault(cell, len(spellings)) for cell in cells]
    # The code of every value of every chunk, one chunk after another.
    places = np.array(merged, np.min_scalar_type(-len(spellings)))[written.indices.to_numpy()]
    starts = accumulate((len(chunk.dictionary) for chunk in column), initial=0)
    codes = [
        places[at:].take(one.indices.to_numpy()) for one, at in zip(column, starts, strict=False)
    ]
    return np.concatenate(codes), list(spellings)
