"""SPSS .sav and Stata .dta files, with their variable and value labels."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from surveys.core.errors import InputError
from surveys.core.limits import MAX_CELLS, MAX_ROWS, check_shape
from surveys.core.tables.headers import Header
from surveys.core.tables.lookalikes import options_form
from surveys.core.tables.source import Chunks, Source, build_source, compact
from surveys.core.tables.spelling import clean
from surveys.core.tables.workbooks import cell_text

READERS: dict[str, Callable[..., Any]] = {"SPSS": pyreadstat.read_sav, "Stata": pyreadstat.read_dta}
DAMAGE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)


def read_labelled(content: bytes, name: str, program: str) -> Source:
    """Values that the file declares missing become empty cells."""
    read = READERS[program]
    try:
        _, about = read(io.BytesIO(content), metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns or 0)
        if not about.number_columns:
            raise InputError(f"{name} has no variables.")
        # Some programs do not state how many rows they wrote.
        most = min(MAX_ROWS, MAX_CELLS // about.number_columns) + 1
        frame, about = read(io.BytesIO(content), row_limit=most)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{name} is a damaged {program} file ({error}).") from error
    names = [clean(column or "") for column in about.column_names]
    header = Header(names, 0, [clean(label or "") for label in about.column_labels], program)
    types = about.readstat_variable_types
    columns = [_as_text(column, types.get(key) == "float") for key, column in frame.items()]
    labels = {column: _labels(each) for column, each in about.variable_value_labels.items()}
    return replace(build_source(header, columns), value_labels=labels)


def _labels(labelled: Mapping[Any, str]) -> dict[str, str]:
    by_cell = {clean(cell_text(value)): clean(label) for value, label in labelled.items()}
    form = options_form(by_cell)
    return {form(cell): label for cell, label in by_cell.items()}


def _as_text(column: pd.Series, single_precision: bool) -> Chunks:
    codes, values = pd.factorize(column)
    cells = list(values)
    if single_precision and column.dtype.kind == "f":
        # Stata's usual type holds 1.1 as 1.10000002.
        cells = [float(str(value)) for value in values.to_numpy("float32")]
    texts = pa.array(["", *map(cell_text, cells)], pa.string())
    return [compact(pa.DictionaryArray.from_arrays(codes + 1, texts))]
