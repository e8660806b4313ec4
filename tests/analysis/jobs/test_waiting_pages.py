"""A wide study's Quality and Scales pages are worked out by a worker. Here 50 items are wide."""

import pytest
from django.urls import reverse

from analysis.core.inference.specification import Regression, Specification
from analysis.jobs import health, runner, summaries
from analysis.models import Job, Lane
from analysis.scales import queries
from analysis.statistics.services import save_analysis
from tests.analysis.small_study import small_study

POLL = {"HX-Request": "true", "Awaiting-Summary": "true"}
WAITING = "Working out the figures</h1>"


@pytest.fixture
def study(owner, monkeypatch):
    monkeypatch.setattr(summaries, "WIDE_STUDY", 49)
    return small_study(owner)


@pytest.mark.parametrize("name", ["quality", "scales"])
def test_the_page_waits_for_one_job_that_reports_progress(study, owner_client, monkeypatch, name):
    reported, address = [], reverse(name, args=[study.slug])
    monkeypatch.setattr(runner, "report", lambda job, progress: reported.append(progress))
    health.record_pulse(Lane.BULK)
    for headers in ({}, POLL):
        assert WAITING in owner_client.get(address, headers=headers).text
    assert not study.summaries.exists()
    runner.run_now(study.jobs.get())
    assert len(reported) > 2
    assert owner_client.get(address, headers=POLL).headers["HX-Refresh"] == "true"
    assert "Extraversion" in owner_client.get(address).text


def test_without_a_worker_the_page_works_it_out_itself(study, owner_client):
    assert "Extraversion" in owner_client.get(reverse("scales", args=[study.slug])).text


def test_a_failure_is_shown_and_a_new_visit_tries_again(study, owner_client, monkeypatch):
    address = reverse("scales", args=[study.slug])
    monkeypatch.setattr(queries, "factor_structure", None)
    health.record_pulse(Lane.BULK)
    owner_client.get(address)
    runner.complete(study.jobs.all())
    assert "could not be worked out" in owner_client.get(address, headers=POLL).text
    assert WAITING in owner_client.get(address).text
    assert study.jobs.filter(state=Job.State.QUEUED).count() == 1


@pytest.mark.parametrize("query", ["", "?format=docx"])
def test_a_worker_does_the_reports_sums(study, owner_client, monkeypatch, query):
    asked = Specification(method=Regression(outcome="N", steps=[["O"]]))
    save_analysis(study=study, name="H1", asked=asked, user=None)
    address = reverse("export_report", args=[study.slug]) + query
    health.record_pulse(Lane.BULK)
    assert WAITING in owner_client.get(address).text
    runner.complete(study.jobs.all())
    assert "The figures are ready" in owner_client.get(address, headers=POLL).text
    monkeypatch.setattr(summaries, "compute", None)
    assert "attachment" in owner_client.get(address)["Content-Disposition"]
