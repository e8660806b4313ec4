"""Keeps one machine's workers running, and runs the periodic clean-up (`analysis.sweep`)."""

import itertools
import logging
import threading
import time
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import connection

from analysis import sweep
from analysis.jobs import lanes, runner
from analysis.jobs.broker import wake
from analysis.models import Job, Lane
from persense_site.processes import affordable_processes, start_child

DEFAULT_PROCESSES = min(affordable_processes(), 8)
# One bulk worker always runs. The others are started for a queue, and stopped this long after it.
SPARE_FOR_SECONDS = 20
# Between sweeps, so that new verdicts need not wait for the next one.
LOOK_FOR_CHANGES_SECONDS = 0.05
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
        self.processes, self.last_busy = processes, time.monotonic()
        self.stopping = threading.Event()
        # Held while workers are inspected or started, so that none that we kill counts as dead.
        self.workers_lock = threading.Lock()

    def __enter__(self) -> None:
        self.workers = [Worker(Lane.QUICK), Worker(Lane.BULK)]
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
        while not self.stopping.is_set():
            try:
                self._replace_dead_workers()
                self._free_the_quick_lane()
                self._match_workers_to_the_queue()
                sweep.sweep(next(turns))
                self._wait_for_the_next_sweep()
            except DatabaseError as error:
                logger.warning("The database could not be used; trying again: %s", error)
                connection.close()
                self.stopping.wait(sweep.EVERY_SECONDS)
            except Exception:
                logger.exception("The sweep failed")
                self.stopping.wait(PAUSE_AFTER_A_BUG_SECONDS)

    def _wait_for_the_next_sweep(self) -> None:
        """The first change meanwhile is acted on at once. Later ones are batched by the sweep."""
        until = time.monotonic() + sweep.EVERY_SECONDS
        while until - time.monotonic() > LOOK_FOR_CHANGES_SECONDS:
            if self.stopping.wait(LOOK_FOR_CHANGES_SECONDS) or sweep.queue_changed_studies():
                break
        self.stopping.wait(until - time.monotonic())

    def _match_workers_to_the_queue(self) -> None:
        bulk, now = self.workers[1:], time.monotonic()
        busy = sum(runner.held_by(worker.process.pid).exists() for worker in bulk)
        due = runner.claimable(lanes.within_fair_share(Job.objects.filter(lane=Lane.BULK)))
        if busy or due.exists():
            self.last_busy = now
        if busy == len(bulk) < self.processes and due.exists():
            with self.workers_lock:
                if not self.stopping.is_set():
                    self.workers.append(Worker(Lane.BULK))
            wake(Lane.BULK)
        elif len(bulk) > 1 and now - self.last_busy > SPARE_FOR_SECONDS:
            with self.workers_lock:
                (spare := self.workers.pop().process).kill()
                spare.communicate()
            # It may have claimed a job this very moment.
            runner.requeue(runner.held_by(spare.pid))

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
