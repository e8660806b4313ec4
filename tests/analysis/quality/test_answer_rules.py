"""Excluding people by what they answered."""

import io

import numpy as np
import pytest

from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.report import render_report
from analysis.quality import exclusions
from analysis.quality.queries import participant_flow, quality_frame
from analysis.quality.screening import rules_of
from surveys.core.scoring import Scoring
from surveys.models import MemberRole, Response
from surveys.studies import responses
from surveys.studies.scoring import store_scoring
from tests.analysis.statistics.trial import add_people, trial_columns, trial_study

RULES = "/studies/trial/quality/rules/"


@pytest.fixture
def study(owner):
    return trial_study(owner, people=0)


def field(study):
    """Three minors, one person of unknown age, and twenty people in the loss frame."""
    ages, frames = np.r_[15, 16, 17.5, np.nan, 18:54], np.repeat([1, 2], 20)
    return add_people(study, trial_columns(40) | {"age": ages, "frame": frames})


def typed(*rules):
    return {
        f"rule{row}-{name}": value
        for row, rule in enumerate(rules)
        for name, value in zip(("variable", "comparison", "value"), rule, strict=True)
    }


def test_rules_on_answers_are_previewed_applied_and_reported(
    study, owner, owner_client, member, run_jobs
):
    field(study)
    minors = ("Age", "below", "18")
    posted = typed(minors, ("", "equals", ""), ("frame", "equals", "loss"), minors)
    page = owner_client.post(RULES, posted)
    counted = [("Answers: age is below 18", 3), ("Answers: frame is “Loss”", 20)]
    assert page.context["preview"].breaking == counted
    assert responses.included(study).count() == 40
    hidden = {one.html_name: one.value() or "" for row in page.context["previewed"] for one in row}
    for _ in range(2):
        owner_client.post(RULES, hidden | {"apply": ""})
    study.refresh_from_db()
    assert participant_flow(study).excluded == counted
    assert study.events.filter(action="rules").count() == 1
    assert quality_frame(study)["reasons"][0] == "Answers: age is below 18."
    assert "any of these held: age is below 18; frame is “Loss”" in render_report(study)
    excluded = owner_client.get("/studies/trial/quality/review/?list=excluded")
    assert "Answers: frame is “Loss”." in excluded.text
    run_jobs("live")
    bundle = io.BytesIO(b"".join(export_bundle(study=study, user=owner).content))
    assert rules_of(import_bundle(file=bundle, slug="copy")[0]) == rules_of(study)

    minor = study.responses.earliest("id")
    for decision, included in ((Response.Review.INCLUDE, True), (Response.Review.NONE, False)):
        exclusions.review(study=study, response_ids=[minor.pk], decision=decision, user=None)
        assert study.responses.get(pk=minor.pk).included is included

    run_jobs("live")
    study.jobs.all().delete()  # Viewers wait until all training is done.
    owner_client.force_login(member(study, MemberRole.VIEWER))
    shown = owner_client.get("/studies/trial/quality/").text
    assert "frame is" in shown
    assert "age is below" not in shown


def test_locked_rules_apply_to_those_who_come_later(study, owner_client):
    owner_client.post(RULES, typed(("age", "not_answered", "")) | {"apply": ""})
    owner_client.post(RULES + "lock/", {"lock": ""})
    field(study)
    exclusions.apply_rules(study=study)
    assert "cannot change" in owner_client.post(RULES, {"apply": ""}, follow=True).text
    assert responses.included(study).count() == 39


def test_a_rule_whose_scale_has_gone_excludes_nobody_and_says_so(study, owner_client):
    field(study)
    owner_client.post(RULES, typed(("E", "at_least", "1")) | {"apply": ""})
    assert not responses.included(study).exists()
    store_scoring(study=study, scoring=Scoring(), user=None)
    study.refresh_from_db()
    exclusions.apply_rules(study=study)
    assert responses.included(study).count() == 40
    assert "no longer applies" in owner_client.get(RULES).text


def test_a_rule_that_cannot_work_is_refused_with_its_cause(study, owner_client):
    for rule, cause in {
        ("height", "below", "3"): "no choice, number or scale “height”",
        ("why", "answered", ""): "no choice, number or scale “why”",
        ("age", "below", "nan"): "must be a number",
        ("age", "equals", "{{risk}}"): "must be a number",
        ("gender", "equals", "2"): "one of its answers: “Woman”, “Man”",
        ("school", "above", "1"): "are words",
        ("age", "all", "1"): "valid choice",
    }.items():
        assert cause in owner_client.post(RULES, typed(rule) | {"apply": ""}).text
    study.refresh_from_db()
    assert not study.exclusion_rules
