"""Whether the database, the broker and the workers are all doing their part."""

from datetime import timedelta

from django.db import Error as DatabaseError
from django.utils import timezone

from analysis.models import Job, Lane, Pulse
from analysis.services.broker import broker_is_up

SILENT_TOO_LONG = timedelta(seconds=30)
PULSE_RESOLUTION = timedelta(seconds=4)


def record_pulse(lane: str) -> None:
    now = timezone.now()
    if not Pulse.objects.filter(lane=lane, at__gt=now - PULSE_RESOLUTION).exists():
        Pulse.objects.update_or_create(lane=lane, defaults={"at": now})


def check_health() -> dict[str, bool]:
    try:
        database, workers = True, _lanes_with_workers() >= set(Lane.values)
    except DatabaseError:
        database = workers = False
    return {"database": database, "broker": broker_is_up(), "workers": workers}


def _lanes_with_workers() -> set[str]:
    """A worker deep in a job reads no messages, but keeps that job's heartbeat going."""
    since = timezone.now() - SILENT_TOO_LONG
    busy = Job.objects.filter(state=Job.State.RUNNING, alive_at__gt=since)
    listening = Pulse.objects.filter(at__gt=since)
    return {*busy.values_list("lane", flat=True), *listening.values_list("lane", flat=True)}
