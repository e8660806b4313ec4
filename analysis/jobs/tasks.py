import logging
import os

from celery import shared_task
from django.db import InterfaceError, OperationalError, connection

from analysis.jobs import health, lanes, runner
from analysis.jobs.broker import WORK_TASK
from analysis.models import Job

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
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database could not be used, so jobs wait: %s", error)
        connection.close()
