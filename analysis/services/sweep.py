"""The periodic look round: queue work for changed studies, and rescue lost jobs."""

from contextlib import suppress
from copy import copy
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, PositiveBigIntegerField
from django.db.models.functions import Coalesce
from django.utils import timezone

from analysis.models import Job, Lane, Watermark
from analysis.models.imports import Upload
from analysis.services import forgetting, jobs, pacing
from analysis.services.broker import wake
from surveys.fieldwork.lifecycle import apply_schedules
from surveys.models import Study
from surveys.studies.erasure import flush_erased
from surveys.studies.revisions import lock_study

EVERY_SECONDS = 1
KEEP_ENDED_JOBS = timedelta(days=7)
KEEP_REPEATED_JOBS = timedelta(minutes=10)
PULSE_EVERY_TURNS = 5
TIDY_EVERY_TURNS = 60

# What runs after a study changes: handler, lane, and seconds to wait for more changes.
AFTER_A_CHANGE: tuple[tuple[str, Lane, float], ...] = (
    ("text_training.refresh_study", Lane.BULK, 10),
    ("assessments.assess", Lane.BULK, 0),
    ("live.train_live", Lane.QUICK, 0),
    ("explaining.explain_study", Lane.BULK, 3),
    ("summaries.refresh", Lane.BULK, 0),
    ("grid.after_change", Lane.BULK, 0),
    ("unfiltered.train_on_everyone", Lane.BULK, 10),
)


def sweep(turn: int = 0) -> None:
    apply_schedules()
    queue_changed_studies()
    jobs.requeue_abandoned()
    is_pulse = turn % PULSE_EVERY_TURNS == 0
    active = set(Job.objects.filter(state__in=Job.ACTIVE).values_list("lane", "state").distinct())
    busy = {lane for lane, state in active if state == Job.State.RUNNING}
    for lane in Lane:
        # Busy workers read no messages, so more of them would only pile up.
        waits = lane not in busy and (lane, Job.State.QUEUED) in active
        if is_pulse or (waits and jobs.claimable(Job.objects.filter(lane=lane)).exists()):
            wake(lane)
    if is_tidy := turn % TIDY_EVERY_TURNS == 0:
        tidy()
    if is_tidy or (is_pulse and not busy):
        transaction.on_commit(flush_erased)


def tidy() -> None:
    now = timezone.now()
    # Pages need only the latest job of each kind, and a busy study adds several a second.
    later_twin = Job.objects.filter(
        handler=OuterRef("handler"), subject=OuterRef("subject"), pk__gt=OuterRef("pk")
    )
    Job.objects.filter(Exists(later_twin), finished_at__lt=now - KEEP_REPEATED_JOBS).delete()
    Job.objects.filter(finished_at__lt=now - KEEP_ENDED_JOBS).delete()
    Upload.expired().delete()
    forgetting.drop_where_training_failed()


def queue_changed_studies() -> None:
    queued_for = Coalesce(F("watermark__revision"), 0, output_field=PositiveBigIntegerField())
    for study in Study.objects.alias(queued_for=queued_for).filter(revision__gt=F("queued_for")):
        # Worked out before the lock, which participants need too.
        work = [
            (handler, lane, pacing.delay_of(study, handler, least))
            for handler, lane, least in AFTER_A_CHANGE
        ]
        with suppress(Study.DoesNotExist), transaction.atomic():
            lock_study(copy(study))
            Watermark.objects.get_or_create(study=study)
            # Several machines may sweep at once; one of them moves the mark.
            behind = Watermark.objects.filter(study=study, revision__lt=study.revision)
            if behind.update(revision=study.revision):
                for handler, lane, delay in work:
                    jobs.enqueue(handler, subject=study.slug, study=study, lane=lane, delay=delay)
