"""What all participant views share: finding the person, their language, and refusals."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.views.decorators.csrf import csrf_exempt

from surveys.core.questionnaire import Questionnaire
from surveys.taking import cookies
from surveys.taking.answering import WriteConflict
from surveys.taking.snapshots import ResponseSnapshot, find_response
from surveys.web.languages import in_browsers_language, in_language_of

View = Callable[..., HttpResponse]
READ = ("GET", "HEAD")
READ_AND_WRITE = (*READ, "POST")
RIGHT_TO_LEFT = {*settings.LANGUAGES_BIDI, "dv", "ps", "sd", "yi"}


def public_view(methods: tuple[str, ...]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            if request.method not in methods:
                return HttpResponseNotAllowed(methods)
            size = request.META.get("CONTENT_LENGTH", "")
            if size.isdecimal() and int(size) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                with in_browsers_language(request):
                    return notice("too_large", status=413)
            return view(request, **kwargs)

        return login_not_required(csrf_exempt(checked))

    return decorate


def private_view(
    methods: tuple[str, ...] = READ, *, allow_limited: bool = False
) -> Callable[[View], View]:
    """Turn `token` into a `ResponseSnapshot`, and run the view in the questionnaire's language."""

    def decorate(view: View) -> View:
        @public_view(methods)
        @wraps(view)
        def found(request: HttpRequest, token: UUID, **kwargs: Any) -> HttpResponse:
            while snapshot := find_response(token):
                questionnaire = snapshot.layout.questionnaire
                with in_language_of(questionnaire):
                    if cookies.was_cleared(request, token):
                        return notice(
                            "computer_cleared", questionnaire, status=403, slug=snapshot.slug
                        )
                    if snapshot.is_limited and not allow_limited:
                        return notice("limited", questionnaire, status=403, snapshot=snapshot)
                    try:
                        return view(request, snapshot, **kwargs)
                    except WriteConflict:
                        continue
            raise Http404

        return found

    return decorate


def render_html(template: str, questionnaire: Questionnaire | None, **context: Any) -> str:
    language = questionnaire.language if questionnaire else str(get_language())
    direction = "rtl" if language.split("-")[0].lower() in RIGHT_TO_LEFT else "ltr"
    context |= {"questionnaire": questionnaire, "language": language, "direction": direction}
    return render_to_string(template, context)


def show(template: str, snapshot: ResponseSnapshot, **context: Any) -> HttpResponse:
    context |= {"snapshot": snapshot, "is_test": snapshot.is_test}
    return HttpResponse(render_html(template, snapshot.layout.questionnaire, **context))


def notice(
    reason: str, questionnaire: Questionnaire | None = None, *, status: int, **context: Any
) -> HttpResponse:
    """A page that says why the participant cannot go on. The wording is in taking/notice.html."""
    html = render_html("taking/notice.html", questionnaire, reason=reason, **context)
    return HttpResponse(html, status=status)


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
