"""No study keeps the others waiting, and health notices when jobs do wait."""

import sys
from datetime import timedelta
from subprocess import Popen

import pytest
from django.utils import timezone

from analysis.jobs import health, kinds, lanes, runner, tasks
from analysis.models import Job, Lane, Pulse
from persense_site import supervisor
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.studies.services import create_study
from tests import trial_job
from tests.surveys.taking.small import YES_NO
from tests.trial_job import TRIAL


@pytest.fixture
def wide(db):
    questions = [Question(key=f"q{n}", text=f"Question {n}?", options=YES_NO) for n in range(300)]
    questionnaire = Questionnaire(title="Wide", consent="Agree.", questions=questions)
    return create_study(slug="wide", questionnaire=questionnaire, state="open")


def queue(kind, study):
    return runner.enqueue(kind, subject=study.slug, study=study)


def in_minutes(minutes):
    return timezone.now() + timedelta(minutes=minutes)


def test_a_wide_study_leaves_the_quick_worker_and_all_but_one_bulk_worker_to_others(study, wide):
    live = queue(kinds.TRAIN_LIVE, wide)
    assert (live.lane, queue(kinds.TRAIN_LIVE, study).lane) == (Lane.BULK, Lane.QUICK)
    Job.objects.update(state=Job.State.RUNNING)
    queue(kinds.EXPLAIN, wide)
    allowed = {queue(kinds.ASSESS, wide), queue(kinds.EXPLAIN, study)}
    assert set(runner.claimable(lanes.within_fair_share(Job.objects.all()))) == allowed


def test_studies_take_turns(study, wide, monkeypatch):
    ran = []
    monkeypatch.setattr(trial_job, "run", lambda job: ran.append(job.subject))
    for owner, subjects in ((wide, "abcd"), (study, "XY")):
        for subject in subjects:
            runner.enqueue(TRIAL, subject=subject, study=owner, backlog=True)
    runner.drain(Job.objects.all())
    assert "".join(ran) == "aXbYcd"


def test_the_backlog_gets_one_turn_once_it_has_given_way_for_long(study, monkeypatch):
    ran = []
    monkeypatch.setattr(trial_job, "run", lambda job: ran.append(job.subject))
    for waited in (0, 1):
        Job.objects.all().delete()
        for subject in "abXY":
            runner.enqueue(TRIAL, subject=subject, study=study, backlog=subject.islower())
        Job.objects.update(due_at=in_minutes(-waited))
        runner.drain(Job.objects.all())
    assert "".join(ran) == "XYab" + "aXYb"


def test_more_bulk_workers_run_only_while_there_is_a_queue(db, monkeypatch):
    monkeypatch.setattr(supervisor, "start_child", lambda *arguments: Popen("cat", stdin=-1))
    watcher = supervisor.Supervisor(processes=2)
    watcher.workers = [supervisor.Worker(lane) for lane in (Lane.QUICK, Lane.BULK)]

    def bulk_workers():
        watcher._match_workers_to_the_queue()
        return len(watcher.workers) - 1

    def claim(job):
        name = runner._worker_name(watcher.workers[-1].process.pid)
        Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, worker=name)

    first, second, _ = (runner.enqueue(TRIAL, subject=name) for name in "abc")
    assert bulk_workers() == 1
    claim(first)
    assert bulk_workers() == 2
    claim(second)
    monkeypatch.setattr(supervisor, "SPARE_FOR_SECONDS", 0)
    assert bulk_workers() == 2
    spare = watcher.workers[-1].process
    Job.objects.update(state=Job.State.DONE)
    assert [bulk_workers(), bulk_workers(), spare.returncode] == [1, 1, -9]
    for worker in watcher.workers:
        worker.process.communicate()


def test_a_slow_job_gives_up_the_quick_worker_once_another_waits(db, monkeypatch):
    with Popen([sys.executable, "-c", "input()"], stdin=-1) as process:
        monkeypatch.setattr(supervisor, "start_child", lambda *arguments: process)
        monkeypatch.setattr(supervisor, "QUICK_LIMIT_SECONDS", 0)
        watcher = supervisor.Supervisor()
        watcher.workers = [supervisor.Worker(Lane.QUICK)]
        slow = runner.enqueue(TRIAL, subject="slow", lane=Lane.QUICK)
        Job.objects.update(state=Job.State.RUNNING, worker=runner._worker_name(process.pid))
        for _ in range(2):
            watcher._free_the_quick_lane()
        assert runner.held_by(process.pid).exists()
        runner.enqueue(TRIAL, subject="next", lane=Lane.QUICK)
        watcher._free_the_quick_lane()
        assert process.wait(15) == -9
    slow.refresh_from_db()
    assert (slow.lane, slow.state, slow.failures) == (Lane.BULK, Job.State.QUEUED, 0)


def test_a_bulk_worker_retires_once_it_has_worked_and_then_rested(transactional_db, monkeypatch):
    exits = []
    monkeypatch.setattr(tasks.os, "_exit", exits.append)
    monkeypatch.setattr(trial_job, "run", id)
    tasks.work(Lane.BULK)
    runner.enqueue(TRIAL, subject="x")
    tasks.work(Lane.BULK)
    Job.objects.update(finished_at=in_minutes(-3))
    tasks.work(Lane.QUICK)
    assert not exits
    tasks.work(Lane.BULK)
    assert exits == [0]


@pytest.fixture
def listening(db):
    for lane in Lane:
        health.record_pulse(lane)


def test_a_queue_that_does_not_move_is_unhealthy(listening):
    first, _ = (runner.enqueue(TRIAL, subject=name, lane=Lane.QUICK) for name in "ab")
    assert health.check_health()["workers"]
    Job.objects.update(due_at=in_minutes(-3))
    assert not health.check_health()["workers"]
    Job.objects.filter(pk=first.pk).update(state=Job.State.DONE, finished_at=timezone.now())
    assert health.check_health()["workers"]


def test_signs_of_life_from_the_future_are_not_believed(listening):
    runner.enqueue(TRIAL, subject="x")
    Job.objects.update(state=Job.State.RUNNING, alive_at=in_minutes(60))
    Pulse.objects.update(at=in_minutes(60))
    assert not health.check_health()["workers"]
    runner.requeue_abandoned()
    assert Job.objects.get().state == Job.State.QUEUED
    for lane in Lane:
        health.record_pulse(lane)
    assert health.check_health()["workers"]
