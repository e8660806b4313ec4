"""The pages for a request that failed."""

import sys
from contextlib import AbstractContextManager, nullcontext

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from persense_site.middleware import PARTICIPANT_PATHS
from surveys.web.languages import in_browsers_language


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    with _language(request):
        return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    with _language(request):
        if isinstance(sys.exception(), OperationalError | InterfaceError):
            return HttpResponse(
                render_to_string("503.html"), status=503, headers={"Retry-After": "10"}
            )
        return defaults.server_error(request)


def _language(request: HttpRequest) -> AbstractContextManager[None]:
    is_participant = request.path_info.startswith(PARTICIPANT_PATHS)
    return in_browsers_language(request) if is_participant else nullcontext()
