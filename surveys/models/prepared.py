"""Queries that the ORM compiles once, for participants' pages.

Building and compiling a query costs several times what running it does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from django.utils.functional import cached_property

Found = TypeVar("Found", bound=Model)


class PreparedQuery(Generic[Found]):
    """Decorates a function that makes a queryset from whole numbers and texts.

    The function is called once, with placeholders, so it may only compare columns with them.
    """

    def __init__(self, build: Callable[..., QuerySet[Found, Any]]) -> None:
        self.build = build

    def first(self, *arguments: int | str) -> Found | None:
        """As a model, with those that `select_related` reaches by required foreign keys."""
        row, statement = self.first_row(*arguments), self._statement
        return None if row is None else statement.instance(row, statement.compiler.klass_info)

    def first_row(self, *arguments: int | str) -> Sequence[Any] | None:
        """For a queryset of `values_list`."""
        return self._statement.run(arguments)

    @cached_property
    def _statement(self) -> "_Statement":
        places = range(len(signature(self.build).parameters))
        placeholders = (RawSQL("%s", [_Argument(place)]) for place in places)
        return _Statement(self.build(*placeholders)[:1])


@dataclass(frozen=True)
class _Argument:
    place: int


class _Statement:
    """Reads a row as Django's `ModelIterable` does."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self.compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        self.columns = [column for column, _, _ in self.compiler.select]
        self.converters = self.compiler.get_converters(self.columns)

    def run(self, arguments: Sequence[int | str]) -> Sequence[Any] | None:
        values = [
            arguments[one.place] if isinstance(one, _Argument) else one for one in self.parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, values)
            rows = cursor.fetchall()
        return next(self.compiler.apply_converters(rows, self.converters), None)

    def instance(self, row: Sequence[Any], selected: dict[str, Any]) -> Any:
        """`selected` says which of the row's columns belong to a model, and to its related ones."""
        places = selected["select_fields"]
        names = [self.columns[at].target.attname for at in places]
        instance = selected["model"].from_db(DEFAULT_DB_ALIAS, names, [row[at] for at in places])
        for related in selected.get("related_klass_infos", ()):
            related["field"].set_cached_value(instance, self.instance(row, related))
        return instance
