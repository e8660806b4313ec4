"""What all routes share: the token, and the shape of errors."""

from http import HTTPStatus
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Field, Path, Schema
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic_core import from_json

from surveys.accounts.tokens import user_with_token
from surveys.studies.services import SLUG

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


class StrictJson(Parser):
    """Unlike the json module, it refuses half a surrogate pair, which no database can store."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body)


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return user_with_token(token)


def replies(body: Any, status: int = 200) -> dict[Any, Any]:
    return {status: body, ERRORS: Problem}
