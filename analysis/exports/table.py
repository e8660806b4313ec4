"""An exported table, independent of its file format, and the naming of its columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.exports.spss_codes import SpssCoding
from surveys.core.keys import R_AND_SPSS_WORDS

MAX_VARIABLE_LENGTH = 56
# No column has this character in its name.
SHOWN_MARK = "\0"


@dataclass(frozen=True)
class Choices:
    """What the user asked of a table. The defaults give raw codes and nothing that identifies."""

    long: bool = False
    labels: bool = False
    fused: bool = False
    included_only: bool = False
    identified: bool = False
    texts: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    # The rows come in chunks to save memory. There is at least one, and all have the same schema.
    chunks: Iterator[pa.Table]
    column_labels: dict[str, str] = field(default_factory=dict)
    spss_codings: dict[str, SpssCoding] = field(default_factory=dict)
    # For a format that can tell "not shown" from "skipped", these take the place of `chunks`.
    # They also have, under SHOWN_MARK and each column's name, whether its question was shown.
    marked_chunks: Iterator[pa.Table] | None = None

    def marked(self) -> "Table":
        return replace(self, chunks=self.marked_chunks or self.chunks)

    def of_responses(self, ids: Sequence[int]) -> "Table":
        wanted = pa.array(ids, pa.int64())
        chunks = (chunk.filter(pc.is_in(chunk["response_id"], wanted)) for chunk in self.chunks)
        return replace(self, chunks=chunks)

    def above_floor(self, floor: int) -> "Table":
        """Without the figures of any row whose `n` is below `floor`."""
        if not floor:
            return self
        return replace(self, chunks=(_above_floor(chunk, floor) for chunk in self.chunks))


def _above_floor(chunk: pa.Table, floor: int) -> pa.Table:
    if "n" not in chunk.column_names:
        return chunk
    enough = pc.greater_equal(chunk["n"], floor)
    columns = [
        pc.if_else(enough, column, None) if pa.types.is_floating(column.type) else column
        for column in chunk.columns
    ]
    return pa.table(columns, schema=chunk.schema)


def number_array(values: np.ndarray) -> pa.Array:
    """NaN is empty. `pa.array` would load `numpy.ma`, which takes as long as a small export.

    >>> number_array(np.array([[1.5, 0], [np.nan, 0]], np.float32)[:, 0]).to_pylist()
    [1.5, None]
    """
    is_given = None
    if values.dtype.kind == "f":
        values = values.astype(np.float64)
        is_given = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little"))
    buffers = [is_given, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def unique_names(
    wanted: Iterable[str], taken: Iterable[str] = (), *, any_case: bool = False
) -> list[str]:
    """Number a name that is already taken.

    >>> unique_names(["status", "q", "q"], taken=["status"])
    ['status_2', 'q', 'q_2']
    """
    fold = str.lower if any_case else str
    seen, names = set(map(fold, taken)), []
    for name in wanted:
        candidate, number = name, 1
        while fold(candidate) in seen:
            number += 1
            candidate = f"{name}_{number}"
        seen.add(fold(candidate))
        names.append(candidate)
    return names


def variable_names(columns: Sequence[str]) -> list[str]:
    """Names that are legal and unique in both SPSS and R.

    >>> variable_names(["Hiphop, Rap", "1st", "by", "Q", "q"])
    ['Hiphop_Rap', 'v_1st', 'v_by', 'Q', 'q_2']
    """
    return unique_names(map(_legal_name, columns), any_case=True)


def _legal_name(column: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]+", "_", column)[:MAX_VARIABLE_LENGTH].strip("_")
    if name[:1].isalpha() and name.lower() not in R_AND_SPSS_WORDS:
        return name
    return f"v_{name}".rstrip("_")
