"""Runs one Celery worker process. Start it through `persense worker`."""

import os
import socket

import analysis.jobs.tasks  # noqa: F401 (importing registers the task)
from analysis.jobs.broker import celery_app
from analysis.models import Lane


def consume(lane: Lane) -> None:
    if lane == Lane.BULK:
        # Participants and the live model come before a long grid.
        os.nice(10)
    worker = celery_app().WorkController(
        hostname=f"{lane}-{os.getpid()}@{socket.gethostname()}",
        queues=[lane.value],
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
