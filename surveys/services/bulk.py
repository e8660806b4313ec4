"""Inserting very many rows. `bulk_create` spends most of its time building model instances."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models


def prepared(model: type[models.Model], name: str, values: Iterable[Any]) -> list[Any]:
    """Values as the database takes them, for fields that need converting: dates and JSON."""
    field = next(each for each in model._meta.concrete_fields if each.attname == name)
    database = connections[DEFAULT_DB_ALIAS]
    return [None if value is None else field.get_db_prep_save(value, database) for value in values]


def insert_rows(
    model: type[models.Model], columns: Mapping[str, Sequence[Any]], **constants: Any
) -> None:
    """Insert in order. Fields in neither `columns` nor `constants` get their default, once."""
    template = model(**constants)
    fixed = [
        field
        for field in model._meta.concrete_fields
        if not field.primary_key and field.attname not in columns
    ]
    same = tuple(
        field.get_db_prep_save(getattr(template, field.attname), connection) for field in fixed
    )
    rows = (row + same for row in zip(*columns.values(), strict=True))
    names = [*columns, *(field.attname for field in fixed)]
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, names))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(names))})", rows
            )
