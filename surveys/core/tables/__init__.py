"""The one table reader, for every file that users bring."""

from surveys.core.tables.columns import find_column, select_columns
from surveys.core.tables.files import decode_text, read_file
from surveys.core.tables.reading import read_source, read_table
from surveys.core.tables.source import Source

__all__ = [
    "Source",
    "decode_text",
    "find_column",
    "read_file",
    "read_source",
    "read_table",
    "select_columns",
]
