"""Inserting and deleting very many rows, for which the ORM would build as many instances."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from django.db import connection, models
from django.db.backends.utils import CursorWrapper

if TYPE_CHECKING:
    import numpy as np

SQLITE_VARIABLES = 999


def stored_moments(moments: Iterable[datetime | None]) -> list[str | None]:
    """As text that both databases take. Django keeps their connections in UTC."""
    in_utc = (None if at is None else at.astimezone(UTC).isoformat(" ") for at in moments)
    return [text and text.removesuffix("+00:00") for text in in_utc]


def stored_json(values: Iterable[Any]) -> list[str]:
    return [json.dumps(value) for value in values]


def stored_rows(matrix: "np.ndarray") -> list[bytearray]:
    # SQLite's driver binds a bytearray directly, but looks for an adapter for each bytes.
    whole, width = bytearray(matrix.tobytes()), matrix.shape[1] * matrix.itemsize
    return [whole[row * width : (row + 1) * width] for row in range(len(matrix))]


def delete_rows(rows: models.QuerySet) -> None:
    """Call in a transaction. Every foreign key to these rows must be one that cascades."""
    meta, quote = rows.model._meta, connection.ops.quote_name
    for relation in meta.related_objects:
        dependents = relation.related_model._base_manager
        dependents.filter(**{f"{relation.field.name}__in": rows}).delete()
    ids, parameters = rows.values("pk").query.sql_with_params()
    table, key = quote(meta.db_table), quote(meta.pk.column)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE {key} IN ({ids})", parameters)


def part_of(columns: Mapping[str, Sequence[Any]], rows: slice) -> dict[str, Sequence[Any]]:
    return {name: values[rows] for name, values in columns.items()}


def insert_rows(
    model: type[models.Model], columns: Mapping[str, Sequence[Any]], **constants: Any
) -> None:
    """Insert in order. Fields in neither `columns` nor `constants` get their default, once.

    `columns` go to the driver as they are, so dates and JSON need the functions above.
    """
    if not all(columns.values()):
        return
    template = model(**constants)
    same = {
        field.attname: field.get_db_prep_save(getattr(template, field.attname), connection)
        for field in model._meta.concrete_fields
        if not field.primary_key and field.attname not in columns
    }
    # A value that every row shares is sent once. The first column always counts the rows.
    for name, values in islice(columns.items(), 1, None):
        if values.count(values[0]) == len(values):
            same[name] = values[0]
    varying = [name for name in columns if name not in same]
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, [*same, *varying]))})"
    rows = zip(*(columns[name] for name in varying), strict=True)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            _copy(cursor, table, tuple(same.values()), rows)
        else:
            _insert(cursor, table, tuple(same.values()), rows, len(varying))


def _copy(cursor: CursorWrapper, table: str, same: tuple, rows: Iterator[tuple]) -> None:
    with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(same + row)


def _insert(
    cursor: CursorWrapper, table: str, same: tuple, rows: Iterator[tuple], width: int
) -> None:
    one_row = f"({', '.join(['%s'] * width)})"
    while batch := list(islice(rows, (SQLITE_VARIABLES - len(same)) // width)):
        values = ", ".join([one_row] * len(batch))
        statement = f"INSERT INTO {table} SELECT {'%s, ' * len(same)}* FROM (VALUES {values})"
        cursor.execute(statement, [*same, *chain.from_iterable(batch)])
