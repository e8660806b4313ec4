import logging
import os
from datetime import timedelta

from celery import shared_task
from django.db import InterfaceError, OperationalError, connection
from django.db.models import Max
from django.utils import timezone

from analysis.jobs import health, lanes, runner
from analysis.jobs.broker import WORK_TASK
from analysis.models import Job, Lane

RETIRE_AFTER_IDLE = timedelta(minutes=2)
STARTED_AT = timezone.now()
logger = logging.getLogger(__name__)


@shared_task(name=WORK_TASK)
def work(lane: str) -> None:
    # A message may come twice, late or never; claims in the Job table decide who runs what.
    try:
        connection.close_if_unusable_or_obsolete()
        # A worker runs one job at a time, so it can only have lost these in an outage.
        runner.requeue(runner.held_by(os.getpid()), failure="The database keeps dropping this job.")
        health.record_pulse(lane)
        runner.drain(lanes.within_fair_share(Job.objects.filter(lane=lane)))
        if lane == Lane.BULK and _has_rested_after_work():
            # Only ending frees the libraries that its jobs loaded. The supervisor starts another.
            connection.close()
            os._exit(0)
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database could not be used, so jobs wait: %s", error)
        connection.close()


def _has_rested_after_work() -> bool:
    ours = runner.taken_by(os.getpid()).filter(state=Job.State.DONE, alive_at__gt=STARTED_AT)
    last = ours.aggregate(last=Max("finished_at"))["last"]
    return last is not None and timezone.now() - last > RETIRE_AFTER_IDLE
