"""Jobs that meet errors, and the rows that jobs leave behind."""

import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from analysis import sweep
from analysis.jobs import runner, summaries
from analysis.models import Job, Run
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.services import create_study, delete_study
from tests import trial_job
from tests.faults.sites import SHORT
from tests.trial_job import TRIAL


@pytest.fixture
def queue(db, monkeypatch):
    def enqueue(handler, **options):
        monkeypatch.setattr(trial_job, "run", handler)
        return runner.enqueue(TRIAL, subject="x", **options)

    return enqueue


def try_often(job):
    for _ in range(2 * runner.MAX_FAILURES):
        Job.objects.update(due_at=timezone.now())
        with suppress(OperationalError):
            runner.drain(Job.objects.all())
    job.refresh_from_db()


def test_a_job_that_the_database_always_refuses_fails_and_says_why(queue):
    job = queue(lambda job: connection.cursor().execute("SELECT * FROM absent"))
    try_often(job)
    assert (job.state, job.attempt) == ("failed", runner.MAX_FAILURES)
    assert "no such table: absent" in job.message


def test_a_job_waits_for_room_on_the_disk_with_longer_and_longer_pauses(queue):
    def overfill(job):
        with closing(sqlite3.connect(":memory:")) as tiny, connection.wrap_database_errors:
            tiny.executescript("PRAGMA max_page_count = 1; CREATE TABLE results (score)")

    try_often(job := queue(overfill))
    assert (job.state, job.failures) == ("queued", 0)
    assert job.due_at > timezone.now() + timedelta(minutes=2)


def test_a_study_deleted_under_a_job_is_no_error_in_the_log(queue, study, caplog):
    def handler(job):
        delete_study(study=study, confirmation=study.slug)
        summaries.refresh(job)

    with pytest.raises(InputError, match="deleted"):
        runner.run_now(queue(handler, study=study))
    assert not caplog.records


def test_only_the_latest_of_a_repeated_job_is_kept(queue):
    for _ in range(3):
        runner.run_now(latest := queue(id))
    sweep.tidy()
    assert Job.objects.count() == 3
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    sweep.tidy()
    assert list(Job.objects.all()) == [latest]


def test_runs_go_when_their_results_have_been_replaced(db, run_jobs):
    study = create_study(slug="s", questionnaire=SHORT, state="open")
    for seed in range(3):
        add_simulated(study=study, people=2, seed=seed, careless=0)
        run_jobs("live.")
        run_jobs("grid.")
    assert sorted(Run.objects.values_list("kind", "people")) == [("live", 6), ("paper", 6)]
