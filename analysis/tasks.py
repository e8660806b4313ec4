from celery import shared_task
from django.db import connection

from analysis.models import Job
from analysis.services import health, jobs
from analysis.services.broker import WORK_TASK


@shared_task(name=WORK_TASK)
def work(lane: str) -> None:
    # A message may come twice, late or never; claims in the Job table decide who runs what.
    connection.close_if_unusable_or_obsolete()
    health.record_pulse(lane)
    jobs.drain(Job.objects.filter(lane=lane))
