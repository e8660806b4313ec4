"""A table as bytes that load at once, so that an upload is parsed only one time."""

import json

import pandas as pd
import pyarrow as pa

from surveys.core.tables.source import Source

ROW_NUMBERS = "rows"


def pack_source(source: Source) -> bytes:
    """An Arrow stream of each cell's code, with all text beside it. Notes become plain text.

    >>> from surveys.core.tables import read_source
    >>> source = read_source(b"Wave 1\\n\\na,b\\n007,x\\n\\n7,\\n", "a.csv")
    >>> unpack_source(pack_source(source)).cells.to_dict("index")
    {4: {'a': '007', 'b': 'x'}, 6: {'a': '7', 'b': ''}}
    """
    cells = source.cells
    about = vars(source) | {
        "cells": {name: cells[name].cat.categories.tolist() for name in cells.columns},
        "attrs": cells.attrs,
        "notes": list(map(str, source.notes)),
    }
    codes = {str(place): cells[name].array.codes for place, name in enumerate(cells.columns)}
    table = pa.table(codes | {ROW_NUMBERS: cells.index}, metadata={"about": json.dumps(about)})
    sink = pa.BufferOutputStream()
    # Storing each megabyte, and later overwriting it, costs more than compressing it.
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpack_source(packed: bytes) -> Source:
    table = pa.ipc.open_stream(packed).read_all()
    about = json.loads(table.schema.metadata[b"about"])
    columns = {
        name: pd.Categorical.from_codes(
            table[place].to_numpy(), pd.Index(values, dtype=object), validate=False
        )
        for place, (name, values) in enumerate(about.pop("cells").items())
    }
    cells = pd.DataFrame(columns, index=table[ROW_NUMBERS].to_numpy(), copy=False)
    cells.attrs = about.pop("attrs", {})
    return Source(cells, **about | {"notes": tuple(about["notes"])})
