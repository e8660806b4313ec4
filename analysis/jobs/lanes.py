"""Which lane a job takes, and whose turn it is, so that no study keeps the others waiting."""

from datetime import timedelta

from django.db.models import Exists, F, Max, Min, OuterRef, QuerySet
from django.utils import timezone

from analysis.jobs.kinds import JOB_KINDS, JobKind
from analysis.models import Job, Lane
from surveys.core.question import Role
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.queries import current_version

QUICK_UP_TO_SECONDS = 10
# The grid gives way to other jobs for this long at a time, or steady arrivals would starve it.
BACKLOG_GIVES_WAY_FOR = timedelta(seconds=15)


def lane_of(kind: JobKind, study: Study | None) -> Lane:
    if kind.lane == Lane.QUICK and kind.fits_live_model and study:
        return Lane.QUICK if _live_model_seconds(study) <= QUICK_UP_TO_SECONDS else Lane.BULK
    return kind.lane


def _live_model_seconds(study: Study) -> float:
    """A rough guess at CPU time: (questions / 60 + items / 350)² × (1 + people / 14,000).

    It was matched to runs with up to 300 questions, 1,200 items or 100,000 people.
    """
    if (version := current_version(study)) is None:
        return 0
    questions = len(version.questionnaire.with_role(Role.QUESTION))
    items = len(version.questionnaire.with_role(Role.ITEM))
    return (questions / 60 + items / 350) ** 2 * (1 + responses.included(study).count() / 14_000)


def within_fair_share(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """In a wide study each fit of the live model is long, so they share one bulk worker."""
    fits = [kind.name for kind in JOB_KINDS.values() if kind.fits_live_model]
    fitting = Job.objects.filter(
        study=OuterRef("study"), handler__in=fits, lane=Lane.BULK, state=Job.State.RUNNING
    )
    return jobs.exclude(Exists(fitting), handler__in=fits, lane=Lane.BULK)


def next_in_turn(waiting: QuerySet[Job]) -> Job | None:
    """Studies take turns, and each one's jobs run in order."""
    waiting = waiting.order_by("-backlog" if _backlog_is_starved() else "backlog", "due_at", "id")
    oldest = waiting.first()
    if oldest is None or oldest.study_id is None:
        return oldest
    rivals = Job.objects.filter(
        study__in=waiting.filter(backlog=oldest.backlog).values("study"), lane=oldest.lane
    )
    served = rivals.values("study").annotate(last=Max("alive_at"), earliest=Min("id"))
    turn = served.order_by(F("last").asc(nulls_first=True), "earliest").values("study")[:1]
    return waiting.filter(study__in=turn).first() or oldest


def _backlog_is_starved() -> bool:
    backlog, since = Job.objects.filter(backlog=True), timezone.now() - BACKLOG_GIVES_WAY_FOR
    has_waited = backlog.filter(state=Job.State.QUEUED, due_at__lt=since).exists()
    return has_waited and not backlog.filter(alive_at__gt=since).exists()
