"""Refusing a table that a format could hold only by cutting a text."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from surveys.core.errors import InputError
from surveys.core.labels import shorten


def refuse_long_texts(
    rows: pa.Table,
    measure: Callable[[pa.ChunkedArray], pa.ChunkedArray],
    most: int,
    unit: str,
    program: str,
) -> None:
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if column.type != pa.string():
            continue
        lengths = measure(column)
        if (longest := pc.max(lengths).as_py() or 0) > most:
            row = rows.slice(pc.index(lengths, longest).as_py(), 1).to_pylist()[0]
            whose = f" of response {row['response_id']}" if "response_id" in row else ""
            raise InputError(
                f"A text{whose} in the column “{shorten(name)}” has {longest:,} {unit}, and does "
                f"not fit in a cell: {program} holds at most {most:,}. Nothing was exported. "
                "Choose CSV, JSON or Parquet, which keep every text whole."
            )
