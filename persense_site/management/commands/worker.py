import itertools
import logging
import os
import signal
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection

from analysis.models import Lane
from analysis.services import sweep
from persense_site.celery import consume
from persense_site.processes import exit_with_parent, start_child
from surveys.management.base import PersenseCommand, whole_number

logger = logging.getLogger(__name__)


class Command(PersenseCommand):
    help = "Run Celery workers: one for quick jobs, and several for long ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes",
            type=whole_number(1, 256),
            default=min(os.cpu_count() or 1, 8),
            help="workers for long jobs (default: one per core, up to 8)",
        )
        parser.add_argument("--lane", choices=Lane.values, help=SUPPRESS)
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *, processes: int, lane: str | None, child: bool, **options: Any) -> None:
        if child:
            exit_with_parent()
        if lane:
            consume(Lane(lane))
        else:
            supervise([Lane.QUICK] + [Lane.BULK] * processes)


def supervise(lanes: list[Lane]) -> None:
    stopping = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stopping.set())
    workers = [start_child("worker", "--lane", lane) for lane in lanes]
    turns = itertools.count()
    while not stopping.wait(sweep.EVERY_SECONDS):
        for index, lane in enumerate(lanes):
            if workers[index].poll() is not None:
                workers[index] = start_child("worker", "--lane", lane)
        try:
            sweep.sweep(next(turns))
        except DatabaseError as error:
            logger.warning("The database is away; trying again: %s", error)
            connection.close()
    for worker in workers:
        # Safe at any moment: a job's results commit at once, and the sweep requeues the rest.
        worker.kill()
        worker.wait()
