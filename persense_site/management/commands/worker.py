import time
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any

from analysis.models import Lane
from persense_site.celery import consume
from persense_site.processes import exit_with_parent
from persense_site.supervisor import DEFAULT_PROCESSES, Supervisor
from surveys.management.base import PersenseCommand, whole_number


class Command(PersenseCommand):
    help = "Run Celery workers: one for quick jobs, and several for long ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes",
            type=whole_number(1, 256),
            default=DEFAULT_PROCESSES,
            help="most workers for long jobs (default: one per core and gigabyte, up to 8)",
        )
        parser.add_argument("--lane", choices=Lane.values, help=SUPPRESS)
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *, processes: int, lane: str | None, child: bool, **options: Any) -> None:
        if child:
            exit_with_parent()
        if lane:
            consume(Lane(lane))
        else:
            with suppress(KeyboardInterrupt), Supervisor(processes):
                while True:
                    time.sleep(60)
