"""The periodic sweep: queue work for changed studies, and rescue lost jobs."""

from contextlib import suppress
from copy import copy
from datetime import timedelta

from django.db import transaction
from django.db.models import F, PositiveBigIntegerField, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.jobs import debounce, kinds, runner
from analysis.jobs.blocks import delete_unused
from analysis.jobs.broker import wake
from analysis.jobs.kinds import JOB_KINDS
from analysis.jobs.state import has_later_twin
from analysis.models import Job, Lane, Watermark
from analysis.models.imports import Upload
from analysis.models.praise import CorpusFile
from analysis.models.text import TextBatch
from analysis.models.viewers import KeptReport
from surveys.fieldwork.lifecycle import apply_schedules
from surveys.models import Study
from surveys.studies import erasure, staging
from surveys.studies.retention import apply_retention
from surveys.studies.revisions import lock_study
from surveys.web.sent_forms import forget_old_forms

EVERY_SECONDS = 1
KEEP_ENDED_JOBS = timedelta(days=7)
KEEP_REPEATED_JOBS = timedelta(minutes=10)
PULSE_EVERY_TURNS = 5
TIDY_EVERY_TURNS = 60
FLUSH_ANYWAY_EVERY_TURNS = 600


def sweep(turn: int = 0) -> None:
    apply_schedules()
    queue_changed_studies()
    runner.requeue_abandoned()
    is_pulse = turn % PULSE_EVERY_TURNS == 0
    active = set(Job.objects.filter(state__in=Job.ACTIVE).values_list("lane", "state").distinct())
    busy = {lane for lane, state in active if state == Job.State.RUNNING}
    for lane in Lane:
        # Busy workers read no messages, so more of them would only pile up.
        waits = lane not in busy and (lane, Job.State.QUEUED) in active
        if is_pulse or (waits and runner.claimable(Job.objects.filter(lane=lane)).exists()):
            wake(lane)
    if is_tidy := turn % TIDY_EVERY_TURNS == 0:
        tidy()
    if turn % FLUSH_ANYWAY_EVERY_TURNS == 0:
        # For other deletions, such as uploads, and a crash between an erasure and its reminder.
        erasure.leave_reminder()
    if is_tidy or (is_pulse and not active):
        transaction.on_commit(finish_erasures)


def finish_erasures() -> None:
    """Empty SQLite's log after an erasure, and again until the jobs that follow it are done."""
    if not erasure.take_reminder():
        return
    has_work = _changed_studies().exists() or Job.objects.filter(state__in=Job.ACTIVE).exists()
    if not erasure.empty_log() or has_work:
        erasure.leave_reminder()


def tidy() -> None:
    now = timezone.now()
    # Pages need only the latest job of each kind, and a busy study adds several a second.
    Job.objects.filter(has_later_twin(), finished_at__lt=now - KEEP_REPEATED_JOBS).delete()
    # A study keeps these, or `job_state` would forget that its training was cancelled or failed.
    kept = Job.objects.filter(
        Q(subject=F("study__slug")) | Q(state=Job.State.CANCELLED), study__isnull=False
    )
    Job.objects.filter(finished_at__lt=now - KEEP_ENDED_JOBS).exclude(pk__in=kept).delete()
    Upload.expired().delete()
    TextBatch.expired().only("pk").delete()
    delete_unused()
    if (outdated := KeptReport.with_erased()).exists():
        outdated.delete()
    forget_old_forms()
    apply_retention()
    # The corpora of a deleted account.
    if CorpusFile.objects.filter(corpus=None).exclude(state=CorpusFile.State.ARRIVING).exists():
        runner.enqueue(kinds.CLEAR_CORPUS, subject="")
    if staging.awaits_clearing():
        runner.enqueue(kinds.CLEAR_LEFTOVERS, subject="")
    drop_erased_from_failed_jobs()


def _changed_studies() -> QuerySet[Study]:
    queued_for = Coalesce(F("watermark__revision"), 0, output_field=PositiveBigIntegerField())
    return Study.objects.alias(queued_for=queued_for).filter(revision__gt=F("queued_for"))


def queue_changed_studies() -> bool:
    """Returns whether any had changed."""
    for study in (changed := _changed_studies()):
        # Worked out before the lock, which participants need too.
        work = [
            (kind, debounce.delay_of(kind, study))
            for kind in JOB_KINDS.values()
            if kind.after_change is not None
        ]
        with suppress(Study.DoesNotExist), transaction.atomic():
            lock_study(copy(study))
            Watermark.objects.get_or_create(study=study)
            # Several machines may sweep at once; one of them moves the mark.
            behind = Watermark.objects.filter(study=study, revision__lt=study.revision)
            if behind.update(revision=study.revision):
                for kind, delay in work:
                    runner.enqueue(kind, subject=study.slug, study=study, delay=delay)
    return bool(changed)


def drop_erased_from_failed_jobs() -> None:
    """A failed job will not replace its results, so those that include an erased person go."""
    for kind in JOB_KINDS.values():
        if not (kind.on_erasure and kind.results):
            continue
        failed = Job.objects.filter(state=Job.State.FAILED, handler__in=kind.with_planners)
        stuck = Study.objects.filter(
            pk__in=failed.values("study"), watermark__revision__gte=F("erased_in")
        )
        for study in stuck.exclude(jobs__state__in=Job.ACTIVE):
            if kind.results(study).filter(revision__lt=study.erased_in).exists():
                with suppress(Study.DoesNotExist), transaction.atomic():
                    lock_study(study)
                    import_string(kind.on_erasure)(study)
