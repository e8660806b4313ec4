"""What keeps a large study quick. Here a study counts as large from 60 people."""

import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis import sweep
from analysis.dashboard.queries import summarise_sample
from analysis.jobs import debounce, health, lanes, runner, summaries
from analysis.models import Job, Lane, Summary
from analysis.quality import exclusions
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response
from surveys.studies import audit
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.revisions import mark_changed
from surveys.studies.services import delete_study
from tests.analysis.small_study import small_study
from tests.study_pages import study_pages

NOTICE = "These figures are from"


@pytest.fixture(autouse=True)
def large_from_sixty(monkeypatch):
    monkeypatch.setattr(debounce, "LARGE_STUDY", 60)
    monkeypatch.setattr(debounce, "REST_PER_PERSON", timedelta(seconds=1))


def one_more_finishes(study):
    person = study.responses.filter(included=True).first()
    person.pk = None
    person.save()
    mark_changed(study.pk)
    study.refresh_from_db()


def overview(client):
    page = client.get("/studies/s/")
    return page.context["counts"]["finished"], NOTICE in page.text


def test_no_page_needs_more_queries_for_more_people(study, owner_client, run_jobs):
    def count_queries():
        for prefix in ("assessments", "live"):
            run_jobs(prefix)
        ids = study.responses.values_list("id", flat=True)[::10]
        exclusions.review(study=study, response_ids=ids, decision="exclude", user=None)
        counts = {}
        for name, url in study_pages(study, owner_client).items():
            with CaptureQueriesContext(connection) as queries:
                owner_client.get(url)
            counts[name] = len(queries)
        return counts

    add_simulated(study=study, people=80)
    few = count_queries()
    add_simulated(study=study, people=240)
    many = count_queries()
    assert len(few) > 25
    assert {name: (few[name], count) for name, count in many.items() if count > few[name]} == {}


@pytest.mark.parametrize(("people", "shown"), [(50, (51, False)), (70, (70, True))])
def test_only_a_large_study_shows_figures_that_are_behind(
    study, owner_client, run_jobs, people, shown
):
    add_simulated(study=study, people=people)
    assert overview(owner_client) == (people, False)
    one_more_finishes(study)
    assert overview(owner_client) == shown
    run_jobs("summaries")
    assert overview(owner_client) == (people + 1, False)


@pytest.fixture
def behind(study, owner_client):
    add_simulated(study=study, people=70)
    overview(owner_client)
    one_more_finishes(study)
    return study


def test_the_report_and_the_bundle_get_exact_figures(behind):
    assert summaries.current(behind, summarise_sample)["counts"]["finished"] == 71


def test_an_erasure_shows_at_once(behind, owner_client):
    behind.responses.filter(pk__in=behind.responses.values("pk")[:2]).delete()
    audit.record(study=behind, user=None, action="erase")
    assert overview(owner_client) == (69, False)


@pytest.mark.parametrize(("has_worker", "shown"), [(True, (70, True)), (False, (71, False))])
def test_without_a_worker_old_figures_are_redone(behind, owner_client, has_worker, shown):
    behind.events.update(at=timezone.now() - timedelta(hours=2))
    Summary.objects.update(computed_at=timezone.now() - timedelta(hours=1))
    if has_worker:
        health.record_pulse(Lane.QUICK)
    assert overview(owner_client) == shown


@pytest.mark.parametrize(("people", "rests"), [(50, False), (70, True)])
def test_jobs_rest_between_arrivals_but_not_after_a_decision(study, run_jobs, people, rests):
    def is_put_off():
        sweep.queue_changed_studies()
        waiting = Job.objects.get(handler="assessments.assess", state=Job.State.QUEUED)
        return waiting.due_at > timezone.now()

    add_simulated(study=study, people=people)
    assert not is_put_off()
    run_jobs("assessments")
    one_more_finishes(study)
    assert is_put_off() == rests
    chosen = study.responses.filter(included=True).values_list("id", flat=True)[:1]
    exclusions.review(study=study, response_ids=chosen, decision="exclude", user=None)
    assert not is_put_off()


def test_deleting_a_study_reads_none_of_its_people(study, run_jobs, monkeypatch):
    add_simulated(study=study, people=30)
    run_jobs("assessments")
    study.responses.first().texts.create(question_key="diary", text="A calm day.")
    monkeypatch.setattr(Response, "from_db", lambda *_: pytest.fail("a response was loaded"))
    delete_study(study=study, confirmation="s")
    connection.check_constraints()
    assert not Response.objects.exists()


def test_the_grid_is_finished_although_every_job_sets_off_more(owner, monkeypatch):
    study, run, ran = small_study(owner), runner._run, []
    grid = study.evaluations.exclude(model="live").values("question_key").distinct()
    monkeypatch.setattr(lanes, "BACKLOG_GIVES_WAY_FOR", timedelta(milliseconds=50))
    monkeypatch.setattr("analysis.classifiers.services._score", lambda *given: {})

    def while_someone_finishes(job):
        ran.append(job.handler)
        if job.handler.startswith("grid."):
            run(job)
        else:
            runner._end(job, Job.State.DONE)
        one_more_finishes(study)
        sweep.queue_changed_studies()
        Job.objects.filter(state=Job.State.QUEUED, backlog=False).update(due_at=timezone.now())
        if grid.count() == questions or len(ran) == 300:
            stopping.set()

    questions = len(pooled_questionnaire(study).with_role("question"))
    monkeypatch.setattr(runner, "_run", while_someone_finishes)
    sweep.queue_changed_studies()
    runner.drain(study.jobs.all(), stopping := threading.Event())
    assert grid.count() == questions > 1
