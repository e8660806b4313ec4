"""The API's own URL table, loaded on its first call so that survey pages stay light."""

from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import Resolver404, path, resolve, set_urlconf
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic_core import from_json

from surveys.accounts.tokens import user_with_token
from surveys.core.errors import InputError
from surveys.core.limits import MEGABYTE
from surveys.models import Study

FEATURE_ROUTES = (
    "surveys.studies.api",
    "analysis.exports.api",
    "analysis.statistics.api",
    "analysis.training.api",
    "analysis.fusion.api",
    "analysis.prediction.api",
    "analysis.text.api",
    "analysis.praise.api",
)


class StrictJson(Parser):
    """Unlike the json module, it refuses half a surrogate pair, which no database can store."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body)


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return user_with_token(token)


api = NinjaAPI(
    title="PerSense",
    version=version("persense"),
    description="Send a token as `Authorization: Bearer TOKEN`. Roles are those of the pages.",
    auth=Token(),
    parser=StrictJson(),
    docs_url=None,
)
for module in FEATURE_ROUTES:
    api.add_router("", f"{module}.router")


def problem(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(InputError)
def bad_input(request: HttpRequest, error: Any) -> HttpResponse:
    # The text alone: the API has none of the options that an error may advise.
    return problem(request, 400, error.message.text)


@api.exception_handler(RequestDataTooBig)
def too_large(request: HttpRequest, error: Exception) -> HttpResponse:
    most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / MEGABYTE
    return problem(request, 400, f"A request's body may have up to {most:g} MB. Send it in parts.")


@api.exception_handler(ValidationError)
def bad_shape(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors[:5])
    return problem(request, 400, "; ".join(faults))


@api.exception_handler(PermissionDenied)
def not_allowed(request: HttpRequest, error: Exception) -> HttpResponse:
    return problem(request, 403, str(error))


@api.exception_handler(Study.DoesNotExist)
@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Exception) -> HttpResponse:
    return problem(request, 404, "There is no such thing, or it is not shared with you.")


urlpatterns = [path("api/", api.urls)]


def dispatch(request: HttpRequest) -> HttpResponseBase:
    try:
        match = resolve(request.path_info, __name__)
    except Resolver404:
        return problem(request, 404, "There is no such route. /api/openapi.json lists them.")
    set_urlconf(__name__)
    try:
        return match.func(request, *match.args, **match.kwargs)
    finally:
        set_urlconf(None)
