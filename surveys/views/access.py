"""Who may open a study's pages. Signing in is required everywhere by default."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from surveys.models import MemberRole, Study
from surveys.queries.studies import study_for

View = Callable[..., HttpResponseBase]


class ResearcherRequest(HttpRequest):
    user: User


class StudyRequest(ResearcherRequest):
    study: Study
    role: MemberRole
    # Set by a page whose figures lack the newest people.
    figures_from: datetime


def study_view(read: MemberRole, write: MemberRole | None = None) -> Callable[[View], View]:
    """Turn `slug` into `study` for members: GET needs `read`, and other methods `write`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: StudyRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            needed = read if request.method in ("GET", "HEAD") else write or read
            request.study, request.role = study_for(request.user, slug, needed)
            return view(request, request.study, **kwargs)

        return guarded

    return decorate


def study_context(request: HttpRequest) -> dict[str, Any]:
    if not (role := getattr(request, "role", None)):
        return {}
    return {
        "study": getattr(request, "study", None),
        "can_analyse": role >= MemberRole.ANALYST,
        "is_owner": role >= MemberRole.OWNER,
    }
