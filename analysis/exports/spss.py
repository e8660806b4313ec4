"""SPSS files. pyreadstat writes a whole DataFrame at once, so the table is held in memory."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyreadstat

from analysis.exports.streaming import stream_temporary_file
from analysis.exports.table import Table, variable_names

# In bytes, within SPSS's limits.
MAX_VARIABLE_LABEL, MAX_VALUE_LABEL, MAX_STRING = 250, 120, 32_000


def write_sav(table: Table) -> Iterator[bytes]:
    return stream_temporary_file(lambda path: _write_file(table, path))


def _write_file(table: Table, path: Path) -> None:
    whole = pa.concat_tables(table.chunks)
    names = dict(zip(whole.column_names, variable_names(whole.column_names), strict=True))
    pyreadstat.write_sav(
        pd.DataFrame({names[name]: _spss_column(whole[name]) for name in names}, copy=False),
        path,
        column_labels=[_clip(table.column_labels.get(n, n), MAX_VARIABLE_LABEL) for n in names],
        variable_value_labels={
            names[name]: {
                float(code): _clip(text, MAX_VALUE_LABEL) for code, text in labels.items()
            }
            for name, labels in table.value_labels.items()
            if labels and whole[name].type != pa.string()
        },
        variable_format={
            names[field.name]: "F10.0"
            for field in whole.schema
            if pa.types.is_integer(field.type) or pa.types.is_boolean(field.type)
        },
    )


def _spss_column(column: pa.ChunkedArray) -> pd.Series:
    """SPSS has two types: text, which is empty when missing, and floating-point numbers."""
    if column.type == pa.string():
        return pd.Series([_clip(cell or "", MAX_STRING) for cell in column.to_pylist()], dtype=str)
    return column.cast(pa.float64()).to_pandas()


def _clip(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
