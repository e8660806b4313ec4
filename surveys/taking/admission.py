"""Whether a study accepts participants. Dates are checked here too, as the worker may lag."""

from datetime import timedelta
from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from surveys.models import Response, Study
from surveys.studies import responses
from surveys.taking.snapshots import ResponseSnapshot

# Under a target, someone part-way holds a place for this long after reaching a new page.
PLACE_HELD_FOR = timedelta(minutes=30)
# People who come back later than that may take the study past its target by one place in this many.
PLACES_PER_SPARE = 10


class Refusal(StrEnum):
    NOT_OPEN = "not_open"
    PAUSED = "paused"
    PLACES_HELD = "places_held"
    FULL = "full"
    CLOSED = "closed"


def entry_refusal(study: Study) -> Refusal | None:
    if has_ended(study):
        return Refusal.CLOSED
    if study.state == Study.State.DRAFT or (study.opens_at and study.opens_at > timezone.now()):
        return Refusal.NOT_OPEN
    if study.state == Study.State.CLOSED:
        return Refusal.FULL
    if study.target_completes and _places_taken(study) >= study.target_completes:
        return Refusal.FULL if is_full(study) else Refusal.PLACES_HELD
    return Refusal.PAUSED if study.state == Study.State.PAUSED else None


def has_ended(study: Study | ResponseSnapshot) -> bool:
    """Closed by hand or by date, which stops even the people part-way."""
    if study.closes_at and study.closes_at <= timezone.now():
        return True
    return study.state == Study.State.CLOSED and not study.closed_at_target


def answer_refusal(snapshot: ResponseSnapshot) -> Refusal | None:
    """Why someone who has started may not go on. It takes no query unless their place lapsed."""
    if snapshot.is_test:
        return None
    if has_ended(snapshot):
        return Refusal.CLOSED
    shown_at, target = snapshot.page_shown_at, snapshot.target_completes
    if target and shown_at and shown_at < timezone.now() - PLACE_HELD_FOR:
        study = Study.objects.get(pk=snapshot.study_id)
        if _places_taken(study) >= most_completes(target):
            return Refusal.FULL
    return None


def most_completes(target: int) -> int:
    """The target and its spare places, of which there is at least one."""
    return target + max(target // PLACES_PER_SPARE, 1)


def is_full(study: Study) -> bool:
    return bool(study.target_completes and valid_completes(study).count() >= study.target_completes)


def valid_completes(study: Study) -> QuerySet[Response]:
    """Real people who finished and are analysed."""
    return responses.included(study).exclude(source=Response.Source.SIMULATED)


def holding_places(study: Study) -> QuerySet[Response]:
    return responses.counted(study).filter(
        status=Response.Status.PARTIAL, page_shown_at__gte=timezone.now() - PLACE_HELD_FOR
    )


def _places_taken(study: Study) -> int:
    # In this order, someone who finishes between the two counts is counted twice and never missed.
    return holding_places(study).count() + valid_completes(study).count()
