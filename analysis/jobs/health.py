"""Whether the database, the broker and the workers are all doing their part."""

import os
import shutil
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from analysis.jobs.broker import redis_is_up
from analysis.jobs.lanes import within_fair_share
from analysis.jobs.runner import around_now, claimable
from analysis.models import Job, Lane, Pulse
from surveys.core.limits import MEGABYTE

SILENT_TOO_LONG = timedelta(seconds=30)
STUCK_AFTER = {Lane.QUICK: timedelta(minutes=2), Lane.BULK: timedelta(minutes=30)}
LEAST_FREE_BYTES = 5 * MEGABYTE
PULSE_RESOLUTION = timedelta(seconds=4)


def record_pulse(lane: str) -> None:
    if not Pulse.objects.filter(lane=lane, at__range=around_now(PULSE_RESOLUTION)).exists():
        Pulse.objects.update_or_create(lane=lane, defaults={"at": timezone.now()})


def check_health() -> dict[str, bool]:
    try:
        workers = _lanes_with_workers() >= set(Lane.values) and not any(map(_is_stuck, Lane))
        # On a full disk, reading still works.
        database = connection.vendor != "sqlite" or _data_folder_has_room()
    except DatabaseError:
        database = workers = False
    broker = redis_is_up() if settings.REDIS_URL else _data_folder_has_room()
    return {"database": database, "broker": broker, "workers": workers}


def has_bulk_worker() -> bool:
    return Lane.BULK in _lanes_with_workers()


def _data_folder_has_room() -> bool:
    folder = settings.DATA_DIR
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free >= LEAST_FREE_BYTES


def _lanes_with_workers() -> set[str]:
    """A worker deep in a job reads no messages, but keeps that job's heartbeat going."""
    lately = around_now(SILENT_TOO_LONG)
    busy = Job.objects.filter(state=Job.State.RUNNING, alive_at__range=lately)
    listening = Pulse.objects.filter(at__range=lately)
    return {*busy.values_list("lane", flat=True), *listening.values_list("lane", flat=True)}


def _is_stuck(lane: Lane) -> bool:
    """A job has waited long for a worker, and none has ended in that time."""
    jobs, (since, until) = Job.objects.filter(lane=lane), around_now(STUCK_AFTER[lane])
    is_overdue = claimable(within_fair_share(jobs)).filter(due_at__lt=since).exists()
    return is_overdue and not jobs.filter(finished_at__range=(since, until)).exists()
