"""What the features' API routes share: the shapes of names and of errors."""

from http import HTTPStatus
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Field, Path, Schema

from surveys.models.studies import SLUG

SLUG_PATTERN = f"^{SLUG.pattern}$"
# PostgreSQL cannot store NUL.
PLAIN_TEXT = r"^[^\x00]*$"
Slug = Annotated[str, Path(pattern=SLUG_PATTERN)]
Name = Annotated[str, Field(min_length=1, max_length=500, pattern=PLAIN_TEXT)]
ERRORS = frozenset(
    status.value
    for status in (
        HTTPStatus.BAD_REQUEST,
        HTTPStatus.UNAUTHORIZED,
        HTTPStatus.FORBIDDEN,
        HTTPStatus.NOT_FOUND,
    )
)


class ApiRequest(HttpRequest):
    auth: User


class Problem(Schema):
    detail: str


def replies(body: Any, status: int = 200) -> dict[Any, Any]:
    return {status: body, ERRORS: Problem}
