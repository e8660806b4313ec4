"""The one table reader, for every file that users bring.

It loads on first use, so that importing `spelling` or `files` does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surveys.core.tables.columns import find_column as find_column
    from surveys.core.tables.columns import select_columns as select_columns
    from surveys.core.tables.files import decode_text as decode_text
    from surveys.core.tables.files import read_file as read_file
    from surveys.core.tables.reading import read_source as read_source
    from surveys.core.tables.reading import read_table as read_table
    from surveys.core.tables.source import Source as Source

_MODULE_OF = {
    "Source": "source",
    "decode_text": "files",
    "find_column": "columns",
    "read_file": "files",
    "read_source": "reading",
    "read_table": "reading",
    "select_columns": "columns",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
