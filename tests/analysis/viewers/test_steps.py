"""A viewer never gets two sets of figures that differ by fewer than ten people."""

import pytest
from django.test import Client

from analysis import sweep
from analysis.dashboard import views
from analysis.jobs import debounce, kinds, runner
from analysis.models import Job
from analysis.models.viewers import KeptReport
from analysis.quality.exclusions import review
from analysis.training.services import request_training
from surveys.core.instruments import numbered_options
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response
from surveys.studies.erasing import erase_person
from surveys.studies.services import create_study
from tests.experiment import chose
from tests.keying import keyed
from tests.people import add_person

KEPT = "/studies/s/exports/report/kept/"
RELEASE = "/studies/s/settings/team/viewers/"


@pytest.fixture
def study(owner):
    options = numbered_options(["No", "Partly", "Yes"])
    items = [Question(key=k, text=k, role="item", options=options, ordered=True) for k in "ab"]
    asked = Questionnaire(
        title="T", questions=[*items, Question(key="q", text="Q", options=options)]
    )
    study = create_study(
        slug="s", questionnaire=keyed(asked, "E", ["a", "b"]), owner=owner, state="open"
    )
    arrive(study, 25)
    return study


@pytest.fixture
def viewer(study, member):
    (client := Client()).force_login(member(study))
    return client


def arrive(study, people):
    answers = ({"a": 1 + n % 3, "b": 1 + n % 2, "q": 1 + n % 3} for n in range(people))
    return [add_person(study, one).pk for one in answers]


def seen(viewer):
    """How many analysed people the overview describes, or None if it is on hold."""
    page = viewer.get("/studies/s/")
    return None if "Results are on hold" in page.text else page.context["counts"]["included"]


def decide(study, ids, decision):
    review(study=study, response_ids=ids, decision=decision, user=None)


def release_form(owner_client):
    return {"held": owner_client.get(RELEASE).context["held"].digest}


def test_arrivals_show_in_steps_of_ten(study, viewer, owner_client):
    assert seen(viewer) == 25
    arrive(study, 9)
    assert (seen(viewer), seen(owner_client)) == (None, 34)
    arrive(study, 1)
    assert seen(viewer) == 35
    arrive(study, 1)
    assert seen(viewer) is None


def test_exclusions_count_against_every_sample_that_was_seen(study, viewer):
    ids = list(study.responses.values_list("id", flat=True))
    assert seen(viewer) == 25
    decide(study, ids[:1], Response.Review.EXCLUDE)
    assert seen(viewer) is None
    decide(study, ids[:12], Response.Review.EXCLUDE)
    assert seen(viewer) == 13
    decide(study, ids[1:12], Response.Review.INCLUDE)
    assert seen(viewer) is None
    decide(study, ids[:1], Response.Review.INCLUDE)
    assert seen(viewer) == 25


def test_the_last_report_stays_until_someone_in_it_is_erased(study, viewer, run_jobs):
    seen(viewer)
    run_jobs("viewers")
    report = viewer.get(KEPT).getvalue()
    assert b"Of 25 people who started" in report
    arrive(study, 1)
    assert "(25 people)" in viewer.get("/studies/s/").text
    assert viewer.get(KEPT).getvalue() == report
    erase_person(study=study, number=study.responses.earliest("id").pk, user=None)
    assert (seen(viewer), viewer.get(KEPT).status_code) == (None, 302)
    sweep.tidy()
    assert not KeptReport.objects.exists()


def test_no_report_is_kept_of_people_who_came_after_the_step(study, viewer, run_jobs):
    seen(viewer)
    arrive(study, 1)
    run_jobs("viewers")
    assert not KeptReport.objects.exists()


def test_a_step_waits_for_the_models(study, viewer, run_jobs):
    run_jobs("live")
    runner.cancel(Job.objects.all())
    arrive(study, 1)
    assert "models are catching up" in viewer.get("/studies/s/").text
    run_jobs("")
    assert seen(viewer) == 26


def test_someone_who_finishes_during_the_request_is_not_shown(study, viewer, monkeypatch):
    counting = views.count_started
    monkeypatch.setattr(views, "count_started", lambda one: arrive(one, 1) and counting(one))
    assert seen(viewer) is None


def test_a_large_study_shows_viewers_no_figures_that_lag(study, viewer, owner_client, monkeypatch):
    monkeypatch.setattr(debounce, "LARGE_STUDY", 10)
    seen(owner_client)
    arrive(study, 1)
    assert (seen(owner_client), seen(viewer)) == (25, 26)


def test_an_owner_can_release_a_smaller_step(study, viewer, owner_client):
    seen(viewer)
    assert "on hold now" not in owner_client.get(RELEASE).text
    arrive(study, 3)
    assert "on hold now" in owner_client.get(RELEASE).text
    shown = release_form(owner_client)
    for _ in range(2):
        owner_client.post(RELEASE, shown)
    assert (seen(viewer), study.events.filter(action="show viewers").count()) == (28, 1)
    arrive(study, 1)
    assert seen(viewer) is None


def test_a_release_from_a_stale_page_shows_nobody_else(study, viewer, owner_client):
    seen(viewer)
    arrive(study, 3)
    shown = release_form(owner_client)
    arrive(study, 1)
    assert "has changed since" in owner_client.post(RELEASE, shown, follow=True).text
    assert seen(viewer) is None


@pytest.mark.parametrize("failed", [kinds.EXPLAIN, kinds.TRAIN_UNFILTERED])
def test_retraining_ends_the_hold_after_a_failed_job(study, viewer, owner_client, run_jobs, failed):
    decide(study, arrive(study, 20)[:1], Response.Review.EXCLUDE)
    run_jobs("")
    failed.jobs(study.slug).update(state=Job.State.FAILED)
    if failed.results:
        failed.results(study).update(revision=1)
    assert seen(viewer) is None
    assert "Retrain" in owner_client.get(RELEASE).text
    request_training(study=study, models="live")
    runner.complete(Job.objects.filter(state__in=Job.ACTIVE))
    assert seen(viewer) == 44


def test_a_question_for_some_people_also_advances_by_ten(owner, member):
    options = numbered_options(["No", "Yes"])
    follow_up = Question(key="b", text="B", options=options, show_if=chose("a", 2))
    asked = Questionnaire(
        title="T", questions=[Question(key="a", text="A", options=options), follow_up]
    )
    study = create_study(slug="s", questionnaire=asked, owner=owner, state="open")
    (viewer := Client()).force_login(member(study))

    def after(not_asked, asked):
        for answers in [{"a": 1}] * not_asked + [{"a": 2, "b": 1}] * asked:
            add_person(study, answers)
        return seen(viewer)

    # Its answers are blank at first, so there is nothing to subtract.
    assert (after(10, 9), after(7, 3), after(10, 0)) == (19, 29, 39)
    assert (after(9, 1), after(0, 8), after(0, 1)) == (None, None, 58)
    # An erased person's answers are gone, but it is still known that they were asked.
    erase_person(study=study, number=study.responses.latest("id").pk, user=None)
    assert after(10, 0) is None
