"""The job runner. A handler takes its Job, computes, and writes inside `finishing(job)`."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.models import Job, Lane
from analysis.services.broker import wake
from surveys.core.errors import InputError
from surveys.models import Study

HEARTBEAT_SECONDS = 3
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
MAX_ATTEMPTS = 5
logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled or given to another worker, so its results must not be stored."""


def enqueue(
    handler: str,
    *,
    subject: str,
    study: Study | None = None,
    lane: Lane = Lane.BULK,
    arguments: dict[str, Any] | None = None,
    delay: float = 0,
    backlog: bool = False,
) -> Job:
    """Queue `analysis.services.<handler>`, unless the same work is already waiting."""
    due_at = timezone.now() + timedelta(seconds=delay)
    with transaction.atomic():
        waiting = Job.objects.filter(handler=handler, subject=subject, state=Job.State.QUEUED)
        job = waiting.select_for_update().first() or Job(
            handler=handler, subject=subject, study=study, due_at=due_at, backlog=backlog
        )
        job.backlog &= backlog
        job.lane, job.arguments, job.due_at = lane, arguments or {}, min(job.due_at, due_at)
        job.save()
        if not delay:
            transaction.on_commit(partial(wake, lane))
    return job


def cancel(jobs: QuerySet[Job]) -> int:
    active = jobs.filter(state__in=Job.ACTIVE)
    return active.update(state=Job.State.CANCELLED, finished_at=timezone.now())


def report(job: Job, progress: float, message: str = "") -> None:
    """Show progress from 0 to 1. A cancelled job stops here."""
    if not _still_ours(job).update(progress=progress, message=message):
        raise Superseded


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """Store results and mark the job done in one transaction, if this attempt still owns it."""
    with transaction.atomic():
        if not _end(job, Job.State.DONE):
            raise Superseded
        yield


def claimable(jobs: QuerySet[Job]) -> QuerySet[Job]:
    twin_running = Job.objects.filter(
        handler=OuterRef("handler"), subject=OuterRef("subject"), state=Job.State.RUNNING
    )
    return jobs.filter(~Exists(twin_running), state=Job.State.QUEUED, due_at__lte=timezone.now())


def drain(jobs: QuerySet[Job]) -> None:
    """Run jobs from this set, here and now, until none can be claimed."""
    while job := claimable(jobs).order_by("backlog", "due_at", "id").first():
        if _claim(job):
            _run(job)


def complete(jobs: QuerySet[Job]) -> None:
    """For commands: return once these jobs have ended, whether or not workers are running."""
    while (active := jobs.filter(state__in=Job.ACTIVE)).exists():
        active.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
        drain(jobs)
        if active.exists():
            requeue_abandoned()
            time.sleep(0.1)


def run_now(job: Job) -> None:
    """For commands: see one job through, and pass on its failure."""
    complete(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise InputError(job.message or "The job was cancelled.")


def requeue_abandoned() -> None:
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, alive_at__lt=now - PRESUMED_DEAD_AFTER)
    if silent.exists():
        silent.filter(attempt__gte=MAX_ATTEMPTS).update(
            state=Job.State.FAILED,
            finished_at=now,
            message=f"The worker stopped {MAX_ATTEMPTS} times on this job. Check its memory.",
        )
        silent.update(state=Job.State.QUEUED, progress=0)


def _claim(job: Job) -> bool:
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
    claimed = waiting.update(
        state=Job.State.RUNNING,
        attempt=job.attempt + 1,
        worker=f"{socket.gethostname()[:80]}:{os.getpid()}",
        alive_at=timezone.now(),
    )
    job.attempt += 1
    # They may have been replaced between reading the job and claiming it.
    job.refresh_from_db(fields=["arguments"])
    return bool(claimed)


def _run(job: Job) -> None:
    try:
        with _heartbeat(job):
            import_string(f"analysis.services.{job.handler}")(job)
    except Superseded:
        return
    except InputError as error:
        _end(job, Job.State.FAILED, str(error))
    except (OperationalError, InterfaceError):
        # The database is away or full. Without a heartbeat the job is queued again.
        raise
    except Exception:
        logger.exception("Job %s (%s) failed", job.pk, job.handler)
        _end(job, Job.State.FAILED, "Something went wrong. The worker's log has the details.")
    else:
        _end(job, Job.State.DONE)


def _still_ours(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def _end(job: Job, state: Job.State, message: str = "") -> bool:
    ended = _still_ours(job).update(
        state=state, message=message, progress=1, finished_at=timezone.now()
    )
    return bool(ended)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError, InterfaceError):
                _still_ours(job).update(alive_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
