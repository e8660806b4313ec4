"""A participant's only cookie: the token of the response that this browser last began.

The survey works without it. On a personal device it lets the entry link offer to resume. On a
shared computer it blocks earlier people's pages, which the browser's history would otherwise open.
"""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from surveys.taking.snapshots import ResponseSnapshot

NOBODY = "nobody"
KEPT_FOR = timedelta(days=90)


def set_token_cookie(page: HttpResponse, study_id: int, token: UUID | None) -> HttpResponse:
    page.set_cookie(
        _name(study_id),
        token.hex if token else NOBODY,
        max_age=KEPT_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return page


def token_from_cookie(request: HttpRequest, study_id: int) -> UUID | None:
    return parse_uuid(request.COOKIES.get(_name(study_id), ""))


def computer_was_cleared(request: HttpRequest, snapshot: ResponseSnapshot) -> bool:
    """Whether this is a shared computer that was cleared for someone else after this person."""
    if not snapshot.shared_computers or snapshot.is_test:
        return False
    return request.COOKIES.get(_name(snapshot.study_id), snapshot.token.hex) != snapshot.token.hex


def parse_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def _name(study_id: int) -> str:
    return f"survey{study_id}"
