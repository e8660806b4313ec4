"""Who may open a study's pages. Signing in is required everywhere by default."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from surveys.models import MemberRole, Study
from surveys.web.floor import ResultsHeld, floor_of, is_below_floor, showing_results

View = Callable[..., HttpResponseBase]


class ResearcherRequest(HttpRequest):
    user: User


class StudyRequest(ResearcherRequest):
    study: Study
    role: MemberRole
    # The fewest people that a figure on the page may describe.
    floor: int
    # Set by a page whose figures lack the newest people.
    figures_from: datetime


def study_view(
    read: MemberRole, write: MemberRole | None = None, *, checks_floor_itself: bool = False
) -> Callable[[View], View]:
    """Turn `slug` into `study` for members: GET needs `read`, and other methods `write`.

    Pages outside `surveys` show what people answered, so they stay shut below the role's floor,
    and between a viewer's steps.
    """

    def decorate(view: View) -> View:
        shows_answers = not (checks_floor_itself or view.__module__.startswith("surveys."))

        @wraps(view)
        def guarded(request: StudyRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            needed = read if request.method in ("GET", "HEAD") else write or read
            study, role = study_for(request.user, slug, needed)
            request.study, request.role, request.floor = study, role, floor_of(role)
            if shows_answers and is_below_floor(study, role):
                return render(request, "studies/too_few.html")
            try:
                with showing_results(study, role) if shows_answers else nullcontext():
                    return view(request, study, **kwargs)
            except ResultsHeld as held:
                return _held_page(request, held)
            except Study.DoesNotExist as error:
                raise Http404 from error  # It was deleted during the request.

        return guarded

    return decorate


def _held_page(request: HttpRequest, held: ResultsHeld) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    return render(request, "viewers/held.html", {"held": held})


def study_context(request: HttpRequest) -> dict[str, Any]:
    if not (role := getattr(request, "role", None)):
        return {}
    return {
        "study": getattr(request, "study", None),
        "floor": floor_of(role),
        "can_analyse": role >= MemberRole.ANALYST,
        "is_owner": role >= MemberRole.OWNER,
    }


def visible_studies(user: User, at_least: MemberRole = MemberRole.VIEWER) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(memberships__user=user, memberships__role__gte=at_least)


def study_for(user: User, slug: str, at_least: MemberRole) -> tuple[Study, MemberRole]:
    """Another team's study is a 404, so that its name does not leak. Too low a role is a 403."""
    study = get_object_or_404(visible_studies(user), slug=slug)
    role = MemberRole.OWNER
    if not user.is_superuser:
        role = MemberRole(study.memberships.get(user=user).role)
    if role < at_least:
        raise PermissionDenied(_("This needs the role “%s” in the study.") % at_least.label)
    return study, role
