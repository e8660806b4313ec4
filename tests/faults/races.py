"""Races between threads, run by test_outages.py in a process that uses PostgreSQL."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from django.db import connection

from analysis import sweep
from analysis.jobs import runner
from analysis.models import Job, Summary
from analysis.training.services import cancel_training, request_training
from surveys.studies.revisions import mark_changed
from surveys.studies.services import create_study, delete_study
from tests import trial_job
from tests.faults.sites import SHORT
from tests.trial_job import TRIAL

ROUNDS = 4


def together(*actions):
    start = threading.Barrier(len(actions))

    def act(action):
        with closing(connection):
            connection.ensure_connection()
            start.wait()
            action()

    with ThreadPoolExecutor(len(actions)) as pool:
        list(pool.map(act, actions))


def drain():
    runner.drain(Job.objects.filter(handler=TRIAL.name))


def requests_at_once_queue_one_job():
    study = create_study(slug="raced", questionnaire=SHORT, state="open")
    together(*[lambda: runner.enqueue(TRIAL, subject="raced", study=study)] * 6)
    assert study.jobs.count() == 1
    delete_study(study=study, confirmation="raced")


def twins_never_overlap():
    alone = threading.Lock()

    def handler(job):
        assert alone.acquire(blocking=False)
        time.sleep(0.01)
        alone.release()

    trial_job.run = handler
    twins = [Job.objects.create(handler=TRIAL.name, subject="twin") for _ in range(4)]
    together(*(lambda pk=twin.pk: runner.drain(Job.objects.filter(pk=pk)) for twin in twins))
    drain()
    assert set(Job.objects.filter(subject="twin").values_list("state", flat=True)) == {"done"}


def deleting_a_busy_study_neither_deadlocks_nor_touches_its_namesake():
    study = create_study(slug="raced", questionnaire=SHORT, state="open")

    def handler(job):
        with runner.finishing(job):
            time.sleep(0.01)
            mark_changed(job.study_id)
            Summary.objects.create(study_id=job.study_id, name=job.subject, revision=0, data={})

    def replace():
        time.sleep(0.015)
        delete_study(study=study, confirmation="raced")
        create_study(slug="raced", questionnaire=SHORT, state="open")

    trial_job.run = handler
    for number in range(4):
        runner.enqueue(TRIAL, subject=f"raced {number}", study=study)
    mark_changed(study.pk)
    together(drain, drain, sweep.queue_changed_studies, replace)
    namesake = type(study).objects.get(slug="raced")
    assert not namesake.jobs.exists()
    assert not namesake.summaries.exists()
    mark_changed(namesake.pk)
    together(
        lambda: request_training(study=namesake),
        lambda: cancel_training(study=namesake),
        sweep.queue_changed_studies,
    )
    delete_study(study=namesake, confirmation="raced")


def run():
    for _ in range(ROUNDS):
        requests_at_once_queue_one_job()
        twins_never_overlap()
        deleting_a_busy_study_neither_deadlocks_nor_touches_its_namesake()
