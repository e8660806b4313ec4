"""The one table reader, for every file that users bring."""

from surveys.core.tables.reading import find_column, read_table, select_columns

__all__ = ["find_column", "read_table", "select_columns"]
