"""What a browser remembers, across all studies: the responses begun in it, and those cleared.

The survey works without cookies. The first list lets the entry link recognise someone who comes
back. The second shuts earlier people's pages, which the browser's history would otherwise open.
"""

from collections.abc import Collection, Iterator
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from surveys.taking.snapshots import ResponseSnapshot, find_response

BEGUN, CLEARED = "begun", "cleared"
# Browsers drop a cookie of more than 4 kB.
MOST_ENTRIES = {BEGUN: 20, CLEARED: 300}
KEPT_FOR = timedelta(days=90)


def tokens_begun(request: HttpRequest) -> list[UUID]:
    """Newest first."""
    return [token for entry in _read(request, BEGUN) if (token := parse_uuid(entry))]


def responses_begun(request: HttpRequest) -> Iterator[ResponseSnapshot]:
    return filter(None, map(find_response, tokens_begun(request)))


def was_cleared(request: HttpRequest, token: UUID) -> bool:
    return CLEARED in request.COOKIES and _mark(token) in _read(request, CLEARED)


def update(
    request: HttpRequest,
    reply: HttpResponse,
    *,
    begin: UUID | None = None,
    clear: Collection[UUID] = (),
) -> HttpResponse:
    begun = [token for token in (begin, *tokens_begun(request)) if token and token not in clear]
    _write(reply, BEGUN, [token.hex for token in begun])
    if clear:
        _write(reply, CLEARED, [*map(_mark, clear), *_read(request, CLEARED)])
    return reply


def parse_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def _mark(token: UUID) -> str:
    """Enough of a token to recognise it, and too little to open it."""
    return token.hex[:8]


def _read(request: HttpRequest, name: str) -> list[str]:
    entries = request.COOKIES.get(name, "").split(".")
    return [entry for entry in entries[: MOST_ENTRIES[name]] if entry.isalnum()]


def _write(reply: HttpResponse, name: str, entries: list[str]) -> None:
    reply.set_cookie(
        name,
        ".".join(list(dict.fromkeys(entries))[: MOST_ENTRIES[name]]),
        max_age=KEPT_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
