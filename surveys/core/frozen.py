"""The base of the immutable, validated values that a study is made of."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from surveys.core.codes import MAX_CODE

Code = Annotated[int, Field(ge=1, le=MAX_CODE)]

Key = Annotated[str, Field(min_length=1, max_length=500)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def replace(self, **changes: Any) -> Self:
        """Copy with changes, validated again."""
        return type(self)(**self.field_values() | changes)

    def field_values(self) -> dict[str, Any]:
        """Unlike `dict`, without what it has cached."""
        return {name: getattr(self, name) for name in type(self).model_fields}

    def as_stored(self) -> dict[str, Any]:
        """For a JSON column."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def holds_nul(self) -> bool:
        """PostgreSQL can store it neither in text nor in JSON."""
        return bool(re.search(r"(?<!\\)(\\\\)*\\u0000", self.model_dump_json()))


Part = TypeVar("Part", bound=Frozen)


def unchecked(part: Part, **changes: Any) -> Part:
    """As `replace`, for changes that cannot make it invalid."""
    return part.model_construct(**part.field_values() | changes)


def first_repeated(values: Iterable[Any]) -> Any:
    return next((value for value, count in Counter(values).items() if count > 1), None)


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    field = ".".join(str(part) for part in first["loc"])
    message = first["msg"].removeprefix("Value error, ")
    message = message[0].upper() + message[1:]
    return f"`{field}`: {message}." if field else f"{message}."
