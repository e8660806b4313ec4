"""SPSS .sav files, with their variable and value labels."""

import io
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyreadstat

from surveys.core.errors import InputError
from surveys.core.limits import MAX_CELLS, MAX_ROWS, check_shape
from surveys.core.tables.headers import Header
from surveys.core.tables.source import Source, build_source
from surveys.core.tables.spelling import canonical, clean
from surveys.core.tables.workbooks import cell_text

DAMAGE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)


def read_spss(content: bytes, name: str) -> Source:
    """Values that the file declares missing become empty cells."""
    try:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns or 0)
        if not about.number_columns:
            raise InputError(f"{name} has no variables.")
        # Some programs do not state how many rows they wrote.
        most = min(MAX_ROWS, MAX_CELLS // about.number_columns) + 1
        frame, about = pyreadstat.read_sav(io.BytesIO(content), row_limit=most)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{name} is a damaged SPSS file ({error}).") from error
    names = [clean(column or "") for column in about.column_names]
    header = Header(names, 0, [clean(label or "") for label in about.column_labels], "SPSS")
    source = build_source(header, [_as_text(column) for _, column in frame.items()])
    labels = {
        column: {canonical(cell_text(value)): clean(label) for value, label in labelled.items()}
        for column, labelled in about.variable_value_labels.items()
    }
    return replace(source, value_labels=labels)


def _as_text(column: pd.Series) -> pa.ChunkedArray:
    codes, values = pd.factorize(column)
    cells = pa.array(["", *map(cell_text, values)], pa.string())
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes + 1, cells)])
