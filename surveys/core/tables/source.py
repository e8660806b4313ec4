"""A table as read from a file, and building one column by column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa

from surveys.core.errors import InputError, Note
from surveys.core.labels import shorten
from surveys.core.limits import check_shape
from surveys.core.tables.headers import Header, unique_names
from surveys.core.tables.spelling import clean

CELLS_PER_BATCH = 2_000_000
ROWS_PER_BATCH = 50_000
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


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


def columns_from_rows(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Turn rows into coded columns, a batch at a time. Short rows are filled with ""."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    remaining, count = iter(rows), 0
    while batch := list(islice(remaining, min(CELLS_PER_BATCH // width, ROWS_PER_BATCH))):
        count += len(batch)
        check_shape(count, width)
        columns = zip_longest(*batch, fillvalue="")
        for column in chunks:
            cells = next(columns, None) or [""] * len(batch)
            column.append(pa.array(cells, pa.string()).dictionary_encode())
    return [pa.chunked_array(column, CODED_TEXT) for column in chunks]


def build_source(header: Header, columns: Sequence[pa.ChunkedArray]) -> Source:
    """Clean the cells, and drop empty rows and the empty columns that have no name."""
    check_shape(len(columns[0]), len(columns))
    used = np.zeros(len(columns[0]), dtype=bool)
    cells, wording = {}, {}
    for place, (name, column) in enumerate(zip(unique_names(header.names), columns, strict=True)):
        coded = column.combine_chunks()
        spellings: dict[str, int] = {"": 0}
        merged = [
            spellings.setdefault(clean(cell), len(spellings))
            for cell in coded.dictionary.to_pylist()
        ]
        codes = np.array(merged, dtype=np.int32)[coded.indices.to_numpy()]
        if header.names[place] or codes.any():
            used |= codes != 0
            categories = pd.Index(list(spellings), dtype=object)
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
