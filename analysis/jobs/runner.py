"""The job runner. A job's function computes, and writes inside `finishing(job)`."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import (
    DatabaseError,
    IntegrityError,
    InterfaceError,
    OperationalError,
    connection,
    transaction,
)
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.jobs.broker import wake
from analysis.jobs.kinds import JOB_KINDS, JobKind
from analysis.jobs.lanes import lane_of, next_in_turn
from analysis.models import Job, Lane
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies.queries import erased_since
from surveys.studies.revisions import lock_study

HEARTBEAT_SECONDS = 3
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
MAX_FAILURES = 5
LONGEST_PAUSE_SECONDS = 300
WORKER_DIED = f"The worker stopped {MAX_FAILURES} times on this job. Check its memory."
logger = logging.getLogger(__name__)
# Held during a claim, so that `handing_back` cannot miss one that another thread is making.
_claiming = threading.Lock()


class Superseded(Exception):
    """The job was cancelled or given to another worker, so its results must not be stored."""


class Outdated(Exception):
    """Someone was erased while the job ran, so it must start again without them."""


def enqueue(
    kind: JobKind,
    *,
    subject: str,
    study: Study | None = None,
    lane: Lane | None = None,
    arguments: dict[str, Any] | None = None,
    delay: float = 0,
    backlog: bool = False,
) -> Job:
    """Queue a job, unless the same work is already waiting."""
    lane = lane or lane_of(kind, study)
    due_at = timezone.now() + timedelta(seconds=delay)
    with transaction.atomic():
        if study:
            lock_study(copy(study))
        waiting = kind.jobs(subject).filter(state=Job.State.QUEUED)
        job = waiting.select_for_update().last() or Job(
            handler=kind.name, subject=subject, study=study, due_at=due_at, backlog=backlog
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
    _require_no_erasure(job)


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """Store results and mark the job done in one transaction, if this attempt still owns it."""
    with transaction.atomic():
        if job.study:
            lock_study(copy(job.study))
        if not _end(job, Job.State.DONE):
            raise Superseded
        _require_no_erasure(job)
        yield


def study_of(job: Job) -> Study:
    """The job's study as it is stored now."""
    return Study.objects.get(pk=job.study_id or 0)


def claimable(jobs: QuerySet[Job]) -> QuerySet[Job]:
    twin_running = Job.objects.filter(
        handler=OuterRef("handler"), subject=OuterRef("subject"), state=Job.State.RUNNING
    )
    return jobs.filter(~Exists(twin_running), state=Job.State.QUEUED, due_at__lte=timezone.now())


def drain(jobs: QuerySet[Job], stopping: threading.Event | None = None) -> None:
    """Run jobs from this set, here and now, until none can be claimed or `stopping` is set."""
    while job := next_in_turn(claimable(jobs)):
        with _claiming:
            if stopping and stopping.is_set():
                return
            is_ours = _claim(job)
        if is_ours:
            _run(job)


def complete(jobs: QuerySet[Job]) -> None:
    """For commands: return once these jobs have ended, whether or not workers are running."""
    with handing_back():
        while (active := jobs.filter(state__in=Job.ACTIVE)).exists():
            active.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
            drain(jobs)
            if active.exists():
                requeue_abandoned()
                time.sleep(0.1)


def run_now(job: Job) -> None:
    """For commands: see one job through, and pass on its failure."""
    stored = Job.objects.filter(pk=job.pk)
    complete(stored)
    if not stored.exists():
        raise InputError("The study was deleted.")
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise InputError(job.message or "The job was cancelled.")


@contextmanager
def handing_back() -> Iterator[threading.Event]:
    """After Ctrl-C, leave this process's jobs ready for whoever comes next.

    Other threads must pass the event to `drain`, or they would claim those jobs again.
    """
    stopping = threading.Event()
    try:
        yield stopping
    except KeyboardInterrupt:
        stopping.set()
        with _claiming:
            requeue(held_by(os.getpid()))
        raise


def taken_by(pid: int) -> QuerySet[Job]:
    return Job.objects.filter(worker=_worker_name(pid))


def held_by(pid: int) -> QuerySet[Job]:
    """The jobs that a process on this machine has claimed and not ended."""
    return taken_by(pid).filter(state=Job.State.RUNNING)


def requeue(running: QuerySet[Job], *, failure: str = "", pause: float = 0) -> None:
    """`failure` says what went wrong, if the job may be to blame. Too many end its retries."""
    # Nearly always there are none, and a write would wait for SQLite's lock.
    if not running.exists():
        return
    now = timezone.now()
    if failure:
        exhausted = running.filter(failures__gte=MAX_FAILURES - 1)
        exhausted.update(state=Job.State.FAILED, finished_at=now, message=failure)
    changes = {"due_at": now + timedelta(seconds=pause)} if pause else {}
    failures = F("failures") + int(bool(failure))
    running.update(state=Job.State.QUEUED, progress=0, message="", failures=failures, **changes)


def requeue_abandoned() -> None:
    silent = Job.objects.exclude(alive_at__range=around_now(PRESUMED_DEAD_AFTER))
    requeue(silent.filter(state=Job.State.RUNNING), failure=WORKER_DIED)


def around_now(span: timedelta) -> tuple[datetime, datetime]:
    """Where a fresh heartbeat lies. One further ahead is from before the clock was put back."""
    now = timezone.now()
    return now - span, now + span


def move_to_bulk(running: QuerySet[Job]) -> bool:
    return bool(running.update(state=Job.State.QUEUED, lane=Lane.BULK, progress=0, message=""))


def _worker_name(pid: int) -> str:
    return f"{socket.gethostname()[:80]}:{pid}"


def _claim(job: Job) -> bool:
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
    job.attempt += 1
    try:
        with transaction.atomic():
            claimed = waiting.update(
                state=Job.State.RUNNING,
                attempt=job.attempt,
                worker=_worker_name(os.getpid()),
                alive_at=timezone.now(),
            )
            if claimed:
                # They may have been replaced between reading the job and claiming it.
                job.refresh_from_db(fields=["arguments"])
                job.study = Study.objects.filter(pk=job.study_id or 0).first()
    except IntegrityError:
        return False  # Another worker has just claimed its twin.
    return bool(claimed)


def _run(job: Job) -> None:
    try:
        with _heartbeat(job):
            import_string(JOB_KINDS[job.handler].function)(job)
    except (Superseded, Study.DoesNotExist):
        _end(job, Job.State.CANCELLED)
    except Outdated:
        requeue(_still_ours(job))
    except InputError as error:
        _end(job, Job.State.FAILED, str(error))
    except (OperationalError, InterfaceError) as error:
        _try_again_later(job, error)
        raise
    except Exception:
        # If it is no longer ours, its study was probably deleted under it.
        if _end(job, Job.State.FAILED, "Something went wrong. The worker's log has the details."):
            logger.exception("Job %s (%s) failed", job.pk, job.handler)
    else:
        _end(job, Job.State.DONE)


def _try_again_later(job: Job, error: Exception) -> None:
    """A job outlasts any outage, but fails if a working database keeps refusing it."""
    cause = error.__cause__
    codes = {getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)}
    is_full = not codes.isdisjoint({"SQLITE_FULL", "SQLITE_IOERR_WRITE", "53100"})
    failure = "" if is_full else f"The database keeps refusing this job: {error}"
    pause = min(2 ** (job.attempt - 1), LONGEST_PAUSE_SECONDS)
    # If the database is away this fails too, and the worker does it on its next message.
    with suppress(DatabaseError, InterfaceError):
        requeue(_still_ours(job), failure=failure, pause=pause)


def _require_no_erasure(job: Job) -> None:
    """`job.study` is as it was at the claim, before the handler read any answers."""
    if job.study and erased_since(job.study):
        raise Outdated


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
