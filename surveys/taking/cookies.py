"""The one cookie, which nothing depends on: whose response this browser last began.

On a personal device it lets the entry link resume. On a shared computer it shuts the pages of
earlier people, which the browser's history would otherwise open.
"""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from surveys.taking.snapshots import ResponseSnapshot

NOBODY = "nobody"
KEPT_FOR = timedelta(days=90)


def remember(page: HttpResponse, study_id: int, token: UUID | None) -> HttpResponse:
    page.set_cookie(
        _name(study_id),
        token.hex if token else NOBODY,
        max_age=KEPT_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return page


def remembered(request: HttpRequest, study_id: int) -> UUID | None:
    return parse_uuid(request.COOKIES.get(_name(study_id), ""))


def has_left_seat(request: HttpRequest, snapshot: ResponseSnapshot) -> bool:
    """Whether this is a shared computer that has been handed on since this person used it."""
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
