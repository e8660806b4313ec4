"""Participants over HTTP, while real workers keep up with them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from subprocess import DEVNULL

from django.conf import settings
from django.utils import timezone

from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.models import Job, Lane, Pulse
from analysis.training.services import request_training
from benchmarks.harness import process_cpu_seconds
from benchmarks.width.measures import COMMANDS, SERVER, SLUG, TRICKLE_SECONDS, Measure
from benchmarks.width.pages import ENTRY
from surveys.models import Study
from tests.support import Install, listening, wait_for
from tests.taking import take_survey

STARTED = ("worker", "serve", "demo")
REFRESHES = 3
ARRIVALS_EVERY_SECONDS = 3


@contextmanager
def serving() -> Iterator[tuple[str, int]]:
    with Install(settings.DATA_DIR) as install:
        server = install.serve(stdout=DEVNULL, stderr=DEVNULL)
        yield install.url + ENTRY, server.pid


def measure_starting(people: int, seed: int) -> Iterator[Measure]:
    """CPU time, of all its processes, until each command has a worker in both lanes."""
    for command in STARTED:
        Pulse.objects.all().delete()
        with Install(settings.DATA_DIR) as install:
            port = ["--port", install.port] * (command != "worker")
            process = install.start(command, *port, stdout=DEVNULL, stderr=DEVNULL)
            wait_for(lambda: Pulse.objects.count() == len(Lane), f"the workers of {command}")
            if port:
                wait_for(partial(listening, install.port), command)
            yield Measure(COMMANDS, f"{command}, until ready", process_cpu_seconds(process.pid))


def seconds_to_new_verdicts(url: str, seed: int) -> float:
    take_survey(url, seed=seed)
    started = time.monotonic()
    wait_for(
        lambda: not job_state(kinds.TRAIN_LIVE, Study.objects.get(slug=SLUG)).retraining,
        "verdicts",
        timeout=900,
    )
    return time.monotonic() - started


def measure_refresh(people: int, seed: int) -> Iterator[Measure]:
    """Most of the grid has yet to be trained, so the first finisher sets it going."""
    grid = Job.objects.filter(handler=kinds.TRAIN_GRID.name, state__in=Job.ACTIVE)
    with serving() as (url, _):
        seconds_to_new_verdicts(url, seed + 1)
        wait_for(grid.filter(state=Job.State.RUNNING).exists, "the grid")
        waits = [
            (seconds_to_new_verdicts(url, seed + 2 + n), grid.exists()) for n in range(REFRESHES)
        ]
    beside = f"the grid ran throughout {sum(running for _, running in waits)} of them"
    yield Measure(SERVER, f"finisher to verdicts, worst of {REFRESHES}", max(waits)[0], beside)


def measure_trickle(people: int, seed: int) -> Iterator[Measure]:
    study, surveys = Study.objects.get(slug=SLUG), []
    with serving() as (url, pid):
        seconds_to_new_verdicts(url, seed + 1)
        request_training(study=study, models="paper")
        since, started, cpu = timezone.now(), time.monotonic(), process_cpu_seconds(pid)
        while (arrived := time.monotonic()) < started + TRICKLE_SECONDS:
            take_survey(url, seed=seed + 2 + len(surveys))
            surveys.append(time.monotonic() - arrived)
            time.sleep(max(ARRIVALS_EVERY_SECONDS - surveys[-1], 0))
        cpu = process_cpu_seconds(pid) - cpu
    done = study.jobs.filter(state=Job.State.DONE, finished_at__gt=since)
    questions = done.filter(handler=kinds.TRAIN_GRID.name).count()
    beside = f"{len(surveys)} people, {questions} grid and {done.count() - questions} other jobs"
    yield Measure(SERVER, f"CPU time in a trickle of {TRICKLE_SECONDS} s", cpu, beside)
    yield Measure(SERVER, "the slowest whole survey in it", max(surveys))
