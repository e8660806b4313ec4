from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.models import Job, Summary
from analysis.queries.overview import summarise_sample
from analysis.services import jobs, summaries, sweep
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated


@pytest.fixture
def queue(db, monkeypatch):
    def enqueue(handler, subject="x"):
        monkeypatch.setattr(summaries, "trial", handler, raising=False)
        return jobs.enqueue("summaries.trial", subject=subject)

    return enqueue


def fall_silent():
    Job.objects.update(alive_at=timezone.now() - timedelta(minutes=5))


def test_a_burst_of_requests_runs_once(queue):
    ran = []
    for _ in range(5):
        queue(ran.append)
    jobs.drain(Job.objects.all())
    assert len(ran) == 1
    assert Job.objects.get().state == "done"


def test_a_request_during_a_run_waits_for_it(queue):
    seen = []

    def handler(job):
        if not seen:
            jobs.enqueue("summaries.trial", subject="x")
        seen.append(jobs.claimable(Job.objects.all()).count())

    queue(handler)
    jobs.drain(Job.objects.all())
    assert seen == [0, 0]


def test_a_worker_presumed_dead_cannot_overwrite_its_successor(queue):
    stored = []

    def handler(job):
        if job.attempt == 1:
            fall_silent()
            jobs.requeue_abandoned()
            jobs.drain(Job.objects.all())
        with jobs.finishing(job):
            stored.append(job.attempt)

    queue(handler)
    jobs.drain(Job.objects.all())
    assert stored == [2]


def test_a_job_that_keeps_killing_workers_fails(queue):
    queue(print)
    Job.objects.update(state="running", setbacks=jobs.MAX_SETBACKS - 1)
    fall_silent()
    jobs.requeue_abandoned()
    assert Job.objects.get().state == "failed"


def test_a_cancelled_job_stops_at_its_next_report(queue):
    reached = []

    def handler(job):
        jobs.cancel(Job.objects.all())
        jobs.report(job, 0.5)
        reached.append(True)

    queue(handler)
    jobs.drain(Job.objects.all())
    assert (reached, Job.objects.get().state) == ([], "cancelled")


def test_a_failure_while_storing_leaves_nothing_and_names_the_cause(queue, study):
    def handler(job):
        with jobs.finishing(job):
            Summary.objects.create(study=study, name="half", revision=0, data={})
            raise InputError("Too few people.")

    with pytest.raises(InputError, match="Too few people"):
        jobs.run_now(queue(handler))
    assert not Summary.objects.exists()


def test_each_change_is_queued_once_and_refreshes_summaries(study, run_jobs):
    assert summaries.current(study, summarise_sample)["counts"]["finished"] == 0
    add_simulated(study=study, people=20)
    sweep.queue_changed_studies()
    run_jobs("summaries.")
    sweep.queue_changed_studies()
    assert Job.objects.filter(handler="summaries.refresh").count() == 1
    assert study.summaries.get(name__endswith="summarise_sample").data["counts"]["finished"] == 20


def test_every_handler_after_a_change_exists():
    for handler, _, _ in sweep.AFTER_A_CHANGE:
        assert callable(import_string(f"analysis.services.{handler}"))
