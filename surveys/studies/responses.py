"""Querysets for the standard groups of responses, such as those that are analysed."""

from datetime import datetime

from django.db.models import Min, QuerySet

from surveys.models import Identity, Response, Study
from surveys.models.responses import STAGED_IDS


def identities(study: Study) -> QuerySet[Identity]:
    return study.identities.exclude(response__id__range=STAGED_IDS)


def counted(study: Study) -> QuerySet[Response]:
    """Everyone who started, apart from test-link runs."""
    return Response.in_sight().filter(study=study).exclude(source=Response.Source.TEST)


def with_answers(study: Study) -> QuerySet[Response]:
    return counted(study).exclude(status=Response.Status.WITHDRAWN)


def finished(study: Study) -> QuerySet[Response]:
    return counted(study).filter(status=Response.Status.COMPLETE)


def included(study: Study) -> QuerySet[Response]:
    return finished(study).filter(included=True)


def real(study: Study) -> QuerySet[Response]:
    return with_answers(study).exclude(source=Response.Source.SIMULATED)


def first_arrival(study: Study) -> datetime | None:
    """When the study first held answers. Imported and simulated people carry earlier times."""
    surveyed = with_answers(study).filter(source=Response.Source.SURVEY)
    moments = [surveyed.aggregate(first=Min("started_at"))["first"]]
    for action in ("import", "simulate") if study.has_simulated else ("import",):
        moments.append(study.events.filter(action=action).aggregate(first=Min("at"))["first"])
    return min(filter(None, moments), default=None)
