"""The periodic look round: queue work for changed studies, and rescue lost jobs."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, PositiveBigIntegerField
from django.db.models.functions import Coalesce
from django.utils import timezone

from analysis.models import Job, Lane, Watermark
from analysis.models.imports import Upload
from analysis.services import jobs, pacing
from analysis.services.broker import wake
from surveys.models import Study
from surveys.services.lifecycle import apply_schedules

EVERY_SECONDS = 1
KEEP_ENDED_JOBS = timedelta(days=7)
PULSE_EVERY_TURNS = 5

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
    for lane in Lane:
        queue = Job.objects.filter(lane=lane)
        # Busy workers read no messages, so more of them would only pile up.
        is_idle = not queue.filter(state=Job.State.RUNNING).exists()
        if turn % PULSE_EVERY_TURNS == 0 or (is_idle and jobs.claimable(queue).exists()):
            wake(lane)
    ended = Job.objects.filter(finished_at__lt=timezone.now() - KEEP_ENDED_JOBS)
    if ended.exists():
        ended.delete()
    if Upload.expired().exists():
        Upload.expired().delete()


def queue_changed_studies() -> None:
    queued_for = Coalesce(F("watermark__revision"), 0, output_field=PositiveBigIntegerField())
    for study in Study.objects.alias(queued_for=queued_for).filter(revision__gt=F("queued_for")):
        with transaction.atomic():
            Watermark.objects.get_or_create(study=study)
            # Several machines may sweep at once; one of them moves the mark.
            behind = Watermark.objects.filter(study=study, revision__lt=study.revision)
            if behind.update(revision=study.revision):
                for handler, lane, least in AFTER_A_CHANGE:
                    delay = max(least, pacing.seconds_of_rest(study, handler))
                    jobs.enqueue(handler, subject=study.slug, study=study, lane=lane, delay=delay)
