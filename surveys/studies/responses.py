"""Querysets for the standard groups of responses, such as those that are analysed."""

from datetime import datetime

from django.db.models import Min, QuerySet
from django.db.models.expressions import RawSQL

from surveys.models import Response, Study

# The range of IDs of an import that is not yet whole, read in the same query as the responses.
STAGED_IDS = tuple(
    RawSQL(f"SELECT COALESCE(MAX({end}), 0) FROM surveys_stagedimport", ())
    for end in ("first_id", "last_id")
)


def stored() -> QuerySet[Response]:
    return Response.objects.exclude(pk__range=STAGED_IDS)


def counted(study: Study) -> QuerySet[Response]:
    """Everyone who started, apart from test-link runs."""
    return stored().filter(study=study).exclude(source=Response.Source.TEST)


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
