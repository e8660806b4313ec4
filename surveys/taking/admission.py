"""Whether a study accepts participants. Dates are checked here too, as the worker may lag."""

from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from surveys.models import Response, Study
from surveys.studies import responses
from surveys.taking.snapshots import ResponseSnapshot


class Refusal(StrEnum):
    NOT_OPEN = "not_open"
    PAUSED = "paused"
    FULL = "full"
    CLOSED = "closed"


def entry_refusal(study: Study) -> Refusal | None:
    now = timezone.now()
    if is_full(study):
        return Refusal.FULL
    if study.state == Study.State.CLOSED or (study.closes_at and study.closes_at <= now):
        return Refusal.CLOSED
    if study.state == Study.State.DRAFT or (study.opens_at and study.opens_at > now):
        return Refusal.NOT_OPEN
    return Refusal.PAUSED if study.state == Study.State.PAUSED else None


def is_full(study: Study) -> bool:
    return bool(study.target_completes and valid_completes(study).count() >= study.target_completes)


def valid_completes(study: Study) -> QuerySet[Response]:
    """Real people who finished and are analysed."""
    return responses.included(study).exclude(source=Response.Source.SIMULATED)


def may_answer(snapshot: ResponseSnapshot) -> bool:
    """People part-way may finish a study that was paused or filled up, but not one that ended."""
    if snapshot.is_test:
        return True
    if snapshot.closes_at and snapshot.closes_at <= timezone.now():
        return False
    if snapshot.state != Study.State.CLOSED:
        return True
    study = Study.objects.get(pk=snapshot.study_id)
    return study.closed_at_target or is_full(study)
