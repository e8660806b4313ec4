"""SPSS files. pyreadstat writes a whole DataFrame at once, so the table is held in memory."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from analysis.exports.answers import FIXED_COLUMNS
from analysis.exports.long_texts import refuse_long_texts
from analysis.exports.spss_codes import MOST_MISSING_VALUES, SpssCoding, below_all
from analysis.exports.streaming import stream_temporary_file
from analysis.exports.table import SHOWN_MARK, Table, variable_names

# SPSS's limits, in bytes.
MAX_VARIABLE_LABEL, MAX_VALUE_LABEL, MAX_STRING, MAX_DOCUMENT_LINE = 255, 120, 32_767, 80
SEE_DOCUMENTS = "… [see DISPLAY DOCUMENTS]"


class Documents:
    """The file's notes. They hold in full whatever is too long for a label or a name."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, heading: str, text: str) -> None:
        # Lines are measured in bytes, so they are shorter where the characters are wider.
        for paragraph in (f"{heading}:", text):
            widest = max(len(character.encode()) for character in paragraph)
            self.lines += textwrap.wrap(paragraph, MAX_DOCUMENT_LINE // widest)

    def fitted(self, heading: str, label: str, most_bytes: int) -> str:
        """The label, or its start and a pointer to the rest."""
        if len(label.encode()) <= most_bytes:
            return label
        self.add(heading, label)
        start = label.encode()[: most_bytes - len(SEE_DOCUMENTS.encode())]
        return start.decode(errors="ignore") + SEE_DOCUMENTS


def write_sav(table: Table) -> Iterator[bytes]:
    return stream_temporary_file(lambda path: _write_file(table, path))


def _write_file(table: Table, path: Path) -> None:
    whole = pa.concat_tables(table.chunks)
    refuse_long_texts(whole, pc.binary_length, MAX_STRING, "bytes", "SPSS")
    documents = Documents()
    columns, labels, value_labels, missing, formats = {}, [], {}, {}, {}
    names = [name for name in whole.column_names if not name.startswith(SHOWN_MARK)]
    marks = {name[1:]: whole[name] for name in whole.column_names if name.startswith(SHOWN_MARK)}
    # Questions are named before our own columns, so that they match the codebook.
    first = [name for name in (*FIXED_COLUMNS, *table.column_labels) if name in names]
    by_priority = list(dict.fromkeys([*first, *names]))
    variables = dict(zip(by_priority, variable_names(by_priority), strict=True))
    for name in names:
        variable, column, label = variables[name], whole[name], table.column_labels.get(name, name)
        if name not in (variable, label):
            documents.add(f"Column of {variable}", name)
        labels.append(documents.fitted(f"Label of {variable}", label, MAX_VARIABLE_LABEL))
        is_whole = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
        if coding := table.spss_codings.get(name):
            column, is_whole = _coded(column, coding), all(code % 1 == 0 for code in coding.labels)
            value_labels[variable] = {
                code: documents.fitted(f"Label of {variable} = {code:g}", text, MAX_VALUE_LABEL)
                for code, text in coding.labels.items()
            }
            if coding.missing:
                missing[variable] = _declared(coding.missing)
        if name in marks and (code := _not_shown_code(column, marks[name], coding)):
            column = pc.if_else(marks[name].fill_null(True), column.cast(pa.float64()), code)
            value_labels[variable] = value_labels.get(variable, {}) | {code: "Not shown"}
            missing[variable] = [*_declared(coding.missing if coding else [], spare=1), code]
        if is_whole:
            formats[variable] = "F10.0"
        columns[variable] = _spss_column(column)
    pyreadstat.write_sav(
        pd.DataFrame(columns, copy=False),
        path,
        column_labels=list(labels),
        variable_value_labels=value_labels,
        missing_ranges=missing,
        variable_format=formats,
        note=documents.lines or None,
    )


def _coded(column: pa.ChunkedArray, coding: SpssCoding) -> pa.ChunkedArray:
    values = pa.array(coding.codes.keys(), pa.string()).cast(column.type)
    return pc.take(pa.array(coding.codes.values(), pa.float64()), pc.index_in(column, values))


def _not_shown_code(
    column: pa.ChunkedArray, shown: pa.ChunkedArray, coding: SpssCoding | None
) -> float | None:
    """-999, or lower than every value. None where it is not needed, or cannot be declared."""
    if column.type == pa.string() or pc.all(shown, min_count=0).as_py():
        return None
    codes, missing = (list(coding.labels), coding.missing) if coding else ([], [])
    # Three others would have to be declared as a range, which may hold no real answer.
    needs_range = len(missing) == MOST_MISSING_VALUES
    if needs_range and any(missing[0] < code < missing[-1] for code in {*codes} - {*missing}):
        return None
    return below_all([*codes, pc.min(column).as_py() or 0], first=-999)


def _declared(missing: list[float], spare: int = 0) -> list[Any]:
    if len(missing) + spare <= MOST_MISSING_VALUES:
        return missing
    return [{"lo": missing[0], "hi": missing[-1]}]


def _spss_column(column: pa.ChunkedArray) -> pd.Series:
    """SPSS has two types: text, which is empty when missing, and floating-point numbers."""
    if column.type == pa.string():
        return pd.Series(column.fill_null("").to_pylist(), dtype=str)
    return column.cast(pa.float64()).to_pandas()
