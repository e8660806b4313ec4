"""Takes participants' requests straight to their views.

They have no session, sign-in or CSRF token, and Django's signals and middleware would cost more
than saving an answer does. Their views give the same replies through Django's own handler, which
gets every request that is refused or redirected.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from io import BytesIO
from typing import Any, Literal, cast
from urllib.parse import parse_qs
from uuid import UUID

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import connection
from django.http import HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.security import SecurityMiddleware
from django.urls import ResolverMatch, is_valid_path
from django.urls.converters import UUIDConverter
from django.utils.datastructures import MultiValueDict

from persense_site.middleware import PARTICIPANT_PATHS, Handler, protective_headers

Environ = dict[str, Any]
# What decides whether a request is let in, and which protective headers its reply gets.
ORIGIN = ("HTTP_HOST", "SERVER_NAME", "SERVER_PORT", "wsgi.url_scheme", "HTTP_X_FORWARDED_PROTO")
# Paths are cached, so none may be long.
LONGEST_PATH = 200
PRIVATE_LINK, ANYONES_LINK = re.compile(f"/r/({UUIDConverter.regex})/"), f"/r/{UUID(int=0)}/"


class ParticipantRequest(WSGIRequest):
    @cached_property
    def POST(self) -> Any:  # type: ignore[override]
        """Without building a `QueryDict`, which takes longer than the parsing."""
        if self.content_type != "application/x-www-form-urlencoded":
            return super().POST
        text, most = self.body.decode(errors="replace"), settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
        if text.count("&") >= most:
            return super().POST  # which refuses it
        return MultiValueDict(parse_qs(text, keep_blank_values=True))


class ShortcutHandler(WSGIHandler):
    def __init__(self) -> None:
        super().__init__()
        self.view_at = lru_cache(maxsize=4096)(_view_at)
        self.headers_for = lru_cache(maxsize=16)(_headers_for)

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Any:
        path = environ["PATH_INFO"]
        if path.startswith(PARTICIPANT_PATHS) and len(path) <= LONGEST_PATH:
            view, headers = self.view_at(path), self.headers_for(*map(environ.get, ORIGIN))
            if view and headers:
                return _respond(view, headers, environ, start_response)
        return super().__call__(environ, start_response)


def _view_at(path: str) -> Handler | None:
    """Private links differ only in their tokens, so one search of the routes serves everyone."""
    link = PRIVATE_LINK.match(path)
    match = _route_of(ANYONES_LINK + path[link.end() :] if link else path)
    if not match:
        return None
    arguments = match.kwargs | ({"token": UUID(link[1])} if link else {})
    return cast(Handler, convert_exception_to_response(partial(match.func, **arguments)))


@lru_cache(maxsize=1024)
def _route_of(path: str) -> ResolverMatch | Literal[False]:
    return path.isascii() and is_valid_path(path)


def _headers_for(*origin: str | None) -> dict[str, str] | None:
    """What the middleware adds to a reply, or None if it would turn the request away."""
    stated = {name: value for name, value in zip(ORIGIN, origin, strict=True) if value is not None}
    request = WSGIRequest(stated | {"REQUEST_METHOD": "GET", "wsgi.input": BytesIO()})
    try:
        request.get_host()
    except DisallowedHost:
        return None
    empty = protective_headers(lambda request: HttpResponse())
    reply = cast(HttpResponse, SecurityMiddleware(XFrameOptionsMiddleware(empty))(request))
    return dict(reply.items()) if reply.status_code == 200 else None


def _respond(
    view: Handler, protective: dict[str, str], environ: Environ, start_response: Callable[..., Any]
) -> Iterable[bytes]:
    try:
        reply = view(ParticipantRequest(environ))
    finally:
        # On PostgreSQL this hands the connection back to the pool.
        connection.close_if_unusable_or_obsolete()
    content = reply.content
    headers = protective | dict(reply.items()) | {"Content-Length": str(len(content))}
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in reply.cookies.values()]
    start_response(f"{reply.status_code} {reply.reason_phrase}", [*headers.items(), *cookies])
    return [content]
