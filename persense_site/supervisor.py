"""Keeps one machine's workers running, and runs the periodic clean-up (`analysis.sweep`)."""

import itertools
import logging
import os
import threading
import time
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import connection

from analysis import sweep
from analysis.jobs import runner
from analysis.models import Job, Lane
from persense_site.processes import start_child

DEFAULT_PROCESSES = min(os.cpu_count() or 1, 8)
# Restarts are spaced out, so that a worker that cannot start does not keep a core busy.
RESTART_EVERY_SECONDS = 5
PAUSE_AFTER_A_BUG_SECONDS = 30
HAND_BACK_SECONDS = 8
# After this, a job that was expected to be quick gives way to those that wait behind it.
QUICK_LIMIT_SECONDS = 30
logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, lane: Lane) -> None:
        self.lane, self.started = lane, time.monotonic()
        self.process = start_child("worker", "--lane", lane)
        # The ID and attempt of the job that it was last seen with, and since when.
        self.job: tuple[int, int] | None = None
        self.job_since = self.started


class Supervisor:
    """A context manager. Only its threads use the database, so a stuck one cannot block a stop."""

    def __init__(self, processes: int = DEFAULT_PROCESSES) -> None:
        self.lanes = [Lane.QUICK] + [Lane.BULK] * processes
        self.stopping = threading.Event()
        # Held while workers are inspected or started, so that none that we kill counts as dead.
        self.workers_lock = threading.Lock()

    def __enter__(self) -> None:
        self.workers = [Worker(lane) for lane in self.lanes]
        threading.Thread(target=self._supervise, daemon=True).start()

    def __exit__(self, *error: object) -> None:
        with self.workers_lock:
            self.stopping.set()
        # Safe at any moment, since a job's results commit all at once.
        for worker in self.workers:
            worker.process.kill()
        for worker in self.workers:
            worker.process.wait()
        handing_back = threading.Thread(target=self._hand_back_jobs, daemon=True)
        handing_back.start()
        handing_back.join(HAND_BACK_SECONDS)

    def _supervise(self) -> None:
        turns = itertools.count()
        while not self.stopping.wait(sweep.EVERY_SECONDS):
            try:
                self._replace_dead_workers()
                self._free_the_quick_lane()
                sweep.sweep(next(turns))
            except DatabaseError as error:
                logger.warning("The database could not be used; trying again: %s", error)
                connection.close()
            except Exception:
                logger.exception("The sweep failed")
                self.stopping.wait(PAUSE_AFTER_A_BUG_SECONDS)

    def _replace_dead_workers(self) -> None:
        for index, worker in enumerate(self.workers):
            with self.workers_lock:
                if self.stopping.is_set() or (status := worker.process.poll()) is None:
                    continue
            runner.requeue(runner.held_by(worker.process.pid), failure=runner.WORKER_DIED)
            may_restart = time.monotonic() - worker.started > RESTART_EVERY_SECONDS
            with self.workers_lock:
                if may_restart and not self.stopping.is_set():
                    # An idle bulk worker ends by itself, with 0.
                    if status:
                        logger.warning(
                            "A %s worker ended (%s), and is replaced.", worker.lane, status
                        )
                    self.workers[index] = Worker(worker.lane)

    def _free_the_quick_lane(self) -> None:
        worker = self.workers[0]
        held = runner.held_by(worker.process.pid)
        job = held.values_list("id", "attempt").first()
        if job != worker.job:
            worker.job, worker.job_since = job, time.monotonic()
        elif job and time.monotonic() - worker.job_since > QUICK_LIMIT_SECONDS:
            others_wait = runner.claimable(Job.objects.filter(lane=Lane.QUICK)).exists()
            if others_wait and runner.move_to_bulk(held.filter(pk=job[0])):
                logger.warning("Job %s is slow, so it starts again in the bulk lane.", job[0])
                worker.process.kill()

    def _hand_back_jobs(self) -> None:
        # If this fails, they are queued again once their heartbeat is missed.
        with suppress(DatabaseError):
            for worker in self.workers:
                runner.requeue(runner.held_by(worker.process.pid))
