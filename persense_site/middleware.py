from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from surveys.core.limits import MAX_FILE_BYTES, MEGABYTE

Handler = Callable[[HttpRequest], HttpResponse]

PARTICIPANT_PATHS = ("/r/", "/s/")
# The form's other fields travel with the file.
MAX_REQUEST_BYTES = MAX_FILE_BYTES + MEGABYTE
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # Pages hold people's answers, and the computer may be shared.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def refuse_oversized(get_response: Handler) -> Handler:
    """Answer from the headers alone, before the CSRF check reads the whole upload."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if str(length).isdecimal() and int(length) > MAX_REQUEST_BYTES:
            page = render_to_string("413.html", {"megabytes": MAX_FILE_BYTES // MEGABYTE})
            return HttpResponse(page, status=413)
        return get_response(request)

    return middleware
