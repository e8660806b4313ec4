from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis import sweep
from analysis.dashboard.queries import summarise_sample
from analysis.jobs import kinds, runner, summaries
from analysis.models import Job, Summary
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.studies import erasure
from tests import trial_job
from tests.trial_job import TRIAL


@pytest.fixture
def queue(db, monkeypatch):
    def enqueue(handler, subject="x"):
        monkeypatch.setattr(trial_job, "run", handler)
        return runner.enqueue(TRIAL, subject=subject)

    return enqueue


def fall_silent():
    Job.objects.update(alive_at=timezone.now() - timedelta(minutes=5))


def test_a_burst_of_requests_runs_once(queue):
    ran = []
    for _ in range(5):
        queue(ran.append)
    runner.drain(Job.objects.all())
    assert len(ran) == 1
    assert Job.objects.get().state == "done"


def test_a_request_during_a_run_waits_for_it(queue):
    seen = []

    def handler(job):
        if not seen:
            runner.enqueue(TRIAL, subject="x")
        seen.append(runner.claimable(Job.objects.all()).count())

    queue(handler)
    runner.drain(Job.objects.all())
    assert seen == [0, 0]


def test_a_worker_presumed_dead_cannot_overwrite_its_successor(queue):
    stored = []

    def handler(job):
        if job.attempt == 1:
            fall_silent()
            runner.requeue_abandoned()
            runner.drain(Job.objects.all())
        with runner.finishing(job):
            stored.append(job.attempt)

    queue(handler)
    runner.drain(Job.objects.all())
    assert stored == [2]


def test_a_job_that_keeps_killing_workers_fails(queue):
    queue(print)
    Job.objects.update(state="running", failures=runner.MAX_FAILURES - 1)
    fall_silent()
    runner.requeue_abandoned()
    assert Job.objects.get().state == "failed"


def test_a_cancelled_job_stops_at_its_next_report(queue):
    reached = []

    def handler(job):
        runner.cancel(Job.objects.all())
        runner.report(job, 0.5)
        reached.append(True)

    queue(handler)
    runner.drain(Job.objects.all())
    assert (reached, Job.objects.get().state) == ([], "cancelled")


def test_a_job_that_was_handed_back_is_not_claimed_again_by_the_same_command(queue):
    def handler(job):
        raise KeyboardInterrupt

    queue(handler)
    with pytest.raises(KeyboardInterrupt), runner.handing_back() as stopping:
        runner.drain(Job.objects.all())
    runner.drain(Job.objects.all(), stopping)  # as one of its other threads would
    assert list(Job.objects.values_list("state", "attempt", "failures")) == [("queued", 1, 0)]


def test_a_failure_while_storing_leaves_nothing_and_names_the_cause(queue, study):
    def handler(job):
        with runner.finishing(job):
            Summary.objects.create(study=study, name="half", revision=0, data={})
            raise InputError("Too few people.")

    with pytest.raises(InputError, match="Too few people"):
        runner.run_now(queue(handler))
    assert not Summary.objects.exists()


def test_each_change_is_queued_once_and_refreshes_summaries(study, run_jobs):
    assert summaries.current(study, summarise_sample)["counts"]["finished"] == 0
    add_simulated(study=study, people=20)
    sweep.queue_changed_studies()
    run_jobs("summaries.")
    sweep.queue_changed_studies()
    assert Job.objects.filter(handler="summaries.refresh").count() == 1
    assert study.summaries.get(name__endswith="summarise_sample").data["counts"]["finished"] == 20


def test_every_job_kind_names_functions_that_exist():
    for kind in kinds.JOB_KINDS.values():
        paths = filter(None, [kind.function, kind.is_up_to_date, kind.on_erasure])
        assert kind is TRIAL or all(callable(import_string(path)) for path in paths)


def test_the_sweep_empties_the_log_only_after_an_erasure_and_until_its_jobs_end(queue, monkeypatch):
    emptied = []
    monkeypatch.setattr(erasure, "empty_log", lambda: emptied.append(True) or True)
    queue(id)
    erasure.leave_reminder()
    sweep.finish_erasures()
    runner.drain(Job.objects.all())
    for _ in range(3):
        sweep.finish_erasures()
    assert len(emptied) == 2
