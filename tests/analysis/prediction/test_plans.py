"""Verdicts in a stored study: its background, how it ended, and planning its size."""

import io
import json
from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.classifiers.services import queue_question
from analysis.core.bundle import MANIFEST
from analysis.core.prediction.planning import people_needed
from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.report import render_report
from analysis.fusion.queries import question_named
from analysis.fusion.workbench import preview_fusion
from analysis.jobs import kinds, runner
from analysis.jobs.state import job_state
from analysis.prediction.background import covariates
from analysis.prediction.plans import (
    background_was_changed,
    decided_against_rules,
    rules_were_changed,
    stopping_of,
)
from analysis.prediction.question import telling_explanations
from analysis.prediction.results import results_frame
from analysis.prediction.verdicts import question_verdicts
from analysis.quality.exclusions import apply_rules, review, set_rules, set_rules_lock
from surveys.core.careless.rules import Rules
from surveys.core.dataset import Dataset
from surveys.core.instruments import load_template
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import scored
from surveys.core.scoring import Purpose, Scoring, Variable
from surveys.fieldwork.lifecycle import apply_schedules, close_study, open_study
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole, Response, Study
from surveys.studies import audit
from surveys.studies.queries import current_scoring
from surveys.studies.scoring import store_scoring
from surveys.studies.services import change_settings, create_study
from tests.analysis.exports.test_bundle import rewritten

PEOPLE = 200
PLAN = "/studies/s/field/plan/"


@pytest.fixture
def study(owner):
    form = load_template("persense")
    two = [Option(code=1, label="No"), Option(code=2, label="Yes")]
    added = [
        Question(key="vote", text="Left?", topic="politics", options=two),
        Question(key="party", text="Parties?", topic="leisure", options=two),
        Question(key="club", text="In a <club>?", topic="leisure", options=two, role="demographic"),
    ]
    added = [question.replace(section="questions") for question in added]
    questionnaire = form.replace(questions=(*form.with_role(Role.ITEM), *added))
    return create_study(slug="s", questionnaire=questionnaire, owner=owner, state=Study.State.OPEN)


def field(study):
    """`vote` copies a voting item, and `party` follows `club`, which follows extraversion."""
    add_simulated(study=study, people=PEOPLE, careless=0)
    asked, rng = study.versions.get().questionnaire, np.random.default_rng(0)
    people = list(study.responses.order_by("id"))
    for number, person in enumerate(people):
        codes = list(person.answers[:50]) if number >= 3 else [number + 1] * 50
        codes[asked.positions["neo_O3"]] = int(rng.integers(1, 6)) if number >= 3 else codes[0]
        club = sum(codes[asked.positions[f"neo_E{n}"]] for n in range(1, 6)) > 16
        vote = codes[asked.positions["neo_O3"]] > 3
        person.answers = bytes([*codes, 1 + vote, 1 + (club ^ (rng.random() < 0.1)), 1 + club])
    Response.objects.bulk_update(people, ["answers"])
    now = timezone.now()
    study.responses.update(source=Response.Source.SURVEY, started_at=now, finished_at=now)
    Study.objects.update(has_simulated=False)
    study.refresh_from_db()


def set_purpose(study, key, purpose):
    scoring = current_scoring(study)
    variables = scoring.variables | {key: Variable(purpose=purpose)}
    store_scoring(study=study, scoring=scoring.replace(variables=variables), user=None)


def test_pages_say_what_explains_a_link_away(study, owner_client, run_jobs):
    field(study)
    run_jobs("live")
    run_jobs("explaining")
    results = results_frame(study)
    assert list(results["verdict"]) == ["no evidence"] * 2
    assert max(*results["skill_beyond"], results["skill"][0]) < 0.02 < 0.1 < results["skill"][1]
    asked = question_named(study, "vote")
    assert preview_fusion(study=study, question=asked, groups=[]).before.skill == pytest.approx(
        results["skill"][0], abs=1e-4
    )
    explained = telling_explanations(study)["vote", ""]
    assert explained.explanation.skill.value == pytest.approx(results["skill"][0], abs=1e-4)
    assert not any("vote for" in text for text in explained.item_texts.values())
    vote, party = (
        owner_client.get(reverse("question", args=["s", key])).text for key in ("vote", "party")
    )
    assert "explained by items that ask the same thing" in vote
    assert "score leave them out" in vote
    assert "explained by the background, chiefly “In a &lt;club&gt;?”" in party
    listing, report = owner_client.get("/studies/s/questions/").text, render_report(study)
    assert "Explained by the background" in listing
    assert "The background was: “In a &lt;club&gt;?”" in report
    for text in (listing, report, owner_client.get(reverse("quality", args=["s"])).text):
        assert "3 analysed people gave one answer or one pattern" in text


def test_no_classifier_is_scored_with_an_item_that_asks_the_same_thing(study):
    field(study)
    runner.run_now(queue_question(study, "vote", fused=False, first=True))
    assert max(study.evaluations.values_list("accuracy", flat=True)) < 0.75


def test_changing_the_background_after_answers_is_exploratory(study, owner_client, run_jobs):
    set_purpose(study, "vote", Purpose.BACKGROUND)
    field(study)
    set_purpose(study, "club", Purpose.OUTCOME)
    run_jobs("live")
    party = results_frame(study).iloc[0]
    assert (party["verdict"], party["standing"]) == ("predictable", "exploratory")
    page = owner_client.get(reverse("question", args=["s", "party"])).text
    assert "background variables were changed" in page
    assert "&lt;\N{NO-BREAK SPACE}0.001" in page
    set_purpose(study, "club", Purpose.BACKGROUND)
    run_jobs("live")
    party = results_frame(study).iloc[0]
    assert (party["verdict"], party["standing"]) == ("no evidence", "provisional")


@pytest.mark.parametrize("planned", [Rules(), Rules(longstring=30)])
def test_changing_the_exclusion_rules_after_answers_is_exploratory(
    study, owner, owner_client, run_jobs, planned
):
    def standings():
        apply_rules(study=study)
        run_jobs("live")
        bundle = io.BytesIO(b"".join(export_bundle(study=study, user=owner).content))
        copy = import_bundle(file=bundle, slug=f"copy{Study.objects.count()}")[0]
        return {each.standing for one in (study, copy) for each in question_verdicts(one)}

    set_rules(study=study, rules=planned, user=None)
    for locked in (True, False):
        set_rules_lock(study=study, locked=locked, user=None)
    field(study)
    close_study(study=study, user=None)
    assert standings() == {"final"}
    set_rules(study=study, rules=Rules(longstring=20) if planned == Rules() else Rules(), user=None)
    assert standings() == {"exploratory"}
    page = owner_client.get(reverse("question", args=["s", "party"])).text
    assert "The exclusion rules were changed after answers came in" in page
    set_rules(study=study, rules=planned, user=None)
    assert standings() == {"final"}


def test_a_decision_against_the_rules_and_flags_is_exploratory(
    study, owner, owner_client, run_jobs
):
    def decide(person, decision):
        form = {"people": person, "decision": decision}
        return owner_client.post(reverse("quality_review", args=["s"]), form, follow=True).text

    def standings(of=study):
        return {each.standing for each in question_verdicts(of)}

    field(study)
    close_study(study=study, user=None)
    run_jobs("assessments")
    flagged, unflagged = (study.assessments.filter(flagged=it).first().pk for it in (True, False))
    for person, decision in [(flagged, "include"), (flagged, "exclude"), (unflagged, "include")]:
        assert "now exploratory" not in decide(person, decision)
    # A flag may fade as people arrive, and a note is edited by repeating the decision.
    study.assessments.update(flagged=False)
    decide(flagged, "exclude")
    assert standings() == {"final"}

    assert "now exploratory" in decide(unflagged, "exclude")
    run_jobs("live")
    assert set(results_frame(study)["standing"]) == {"exploratory"}
    for text in (owner_client.get("/studies/s/questions/").text, render_report(study)):
        assert "A reviewer kept or excluded 1 person against the rules and flags" in text
    bundle = io.BytesIO(b"".join(export_bundle(study=study, user=owner).content))
    assert standings(import_bundle(file=bundle, slug="copy")[0]) == {"exploratory"}
    decide(unflagged, "undo")
    assert standings() == {"final"}


def test_a_flag_counts_before_a_worker_has_stored_it(study):
    field(study)
    straight_liner, _, _, diligent = study.responses.order_by("id").values_list("id", flat=True)[:4]
    for person, against in [(straight_liner, 0), (diligent, 1)]:
        review(study=study, response_ids=[person], decision="exclude", user=None)
        assert decided_against_rules(study) == against


def test_decisions_are_judged_by_the_rules_that_remain(study):
    planned = Rules(longstring=30)
    set_rules(study=study, rules=planned, user=None)
    field(study)
    apply_rules(study=study)
    straight_liner = [study.responses.order_by("id").first().pk]
    review(study=study, response_ids=straight_liner, decision="include", user=None)
    assert decided_against_rules(study) == 1
    set_rules(study=study, rules=Rules(), user=None)
    assert decided_against_rules(study) == 0
    set_rules(study=study, rules=planned, user=None)
    assert decided_against_rules(study) == 1
    review(study=study, response_ids=straight_liner, decision="exclude", user=None)
    assert decided_against_rules(study) == 0


def test_only_a_size_fixed_beforehand_earns_the_fixed_test(study, owner, run_jobs):
    change_settings(study=study, user=None, target_completes=PEOPLE)
    field(study)
    run_jobs("live")
    assert set(results_frame(study)["stopping"]) == {"anytime"}
    apply_schedules()
    assert job_state(kinds.TRAIN_LIVE, study).stale
    run_jobs("live")
    assert set(results_frame(study)["stopping"]) == {"planned"}
    study.refresh_from_db()
    bundle = io.BytesIO(b"".join(export_bundle(study=study, user=owner).content))
    assert stopping_of(import_bundle(file=bundle, slug="copy")[0]) == "planned"

    change_settings(study=study, user=None, target_completes=PEOPLE + 50)
    assert stopping_of(study) == "planned"
    open_study(study=study, user=None)
    close_study(study=study, user=None)
    assert stopping_of(study) == "anytime"
    study.responses.update(source=Response.Source.IMPORTED)
    assert stopping_of(study) == "fixed"


def test_a_target_lowered_to_stop_early_is_no_plan(study):
    change_settings(study=study, user=None, target_completes=1000)
    field(study)
    study.responses.update(finished_at=timezone.now() - timedelta(seconds=1))
    change_settings(study=study, user=None, target_completes=PEOPLE)
    apply_schedules()
    study.refresh_from_db()
    assert (study.closed_at_target, stopping_of(study)) == (True, "anytime")


@pytest.mark.parametrize("target", [None, 1000])
def test_a_target_set_after_stopping_by_hand_is_no_plan(study, target):
    change_settings(study=study, user=None, target_completes=target)
    field(study)
    close_study(study=study, user=None)
    change_settings(study=study, user=None, target_completes=PEOPLE)
    assert stopping_of(study) == "anytime"


def test_a_plan_survives_later_settings_but_not_more_people(study):
    change_settings(study=study, user=None, target_completes=PEOPLE - 40)
    field(study)
    apply_schedules()
    change_settings(study=study, user=None, target_completes=None)
    close_study(study=study, user=None)
    assert stopping_of(study) == "planned"
    audit.record(study=study, user=None, action="import", detail="40 people")
    assert stopping_of(study) == "anytime"


def test_an_import_on_the_way_to_the_target_keeps_the_plan(study):
    change_settings(study=study, user=None, target_completes=PEOPLE)
    audit.record(study=study, user=None, action="import", detail="50 people")
    field(study)
    imported = study.responses.order_by("id").values("id")[:50]
    study.responses.filter(id__in=imported).update(source="imported", finished_at=None)
    apply_schedules()
    study.refresh_from_db()
    assert stopping_of(study) == "planned"


def test_joining_background_questions_into_a_scale_changes_the_background():
    form = load_template("persense")
    scale = form.scoring.scale("E").replace(purpose=Purpose.BACKGROUND)
    apart = {key: Variable(purpose=Purpose.BACKGROUND) for key in scale.items}
    then, now, renamed = (
        scored(form.with_scoring(scoring))
        for scoring in (
            Scoring(variables=apart),
            Scoring(scales=[scale], variables=apart),
            Scoring(scales=[scale.replace(name="Other")], variables=apart),
        )
    )
    assert background_was_changed(then, now)
    assert not background_was_changed(now, renamed)


def test_the_planned_size_can_be_made_the_target(study, client, owner, member):
    people = people_needed(0.3, questions=2, traits=5)
    client.force_login(member(study, MemberRole.ANALYST))
    page = client.get(PLAN, {"correlation": 0.3}).text
    assert f"{people} people</strong> give an 80% chance" in page
    assert "the target</button>" not in page
    for bad in ("0", "nan", "x", ""):
        assert client.get(PLAN, {"correlation": bad}).context["people"] is None
    client.force_login(owner)
    client.post(PLAN, {"people": people})
    assert "not a number" in client.post(PLAN, {"people": "-1"}, follow=True).text
    field(study)
    assert "too late" in client.post(PLAN, {"people": 900}, follow=True).text
    study.refresh_from_db()
    assert study.target_completes == people


def test_numbers_categories_and_scales_are_all_background():
    form = load_template("persense")
    age = Question(key="years", text="Age", kind="number", role="demographic")
    hands = [Option(code=3, label="Left"), Option(code=7, label="No answer", declines=True)]
    hand = Question(key="hand", text="Hand", role="demographic", options=hands)
    scales = [
        scale.replace(purpose=Purpose.BACKGROUND) if scale.key == "E" else scale
        for scale in form.scales
    ]
    asked = form.replace(
        questions=(
            *form.with_role(Role.ITEM),
            *(q.replace(section="background") for q in (age, hand)),
        ),
        scoring=form.scoring.replace(scales=scales),
    )
    codes = np.array([[3] * 50 + [1, 3], [3] * 50 + [0, 7]], dtype=np.uint8)
    dataset = Dataset(scored(asked), np.arange(2), codes, None, {"years": np.array([41.5, np.nan])})
    found = covariates(dataset)
    described = [(each.name, each.is_number) for each in found]
    assert described == [("Age", True), ("Hand", False), ("Extraversion", True)]
    values = [each.values for each in found]
    np.testing.assert_array_equal(values, [[41.5, np.nan], [0, np.nan], [3, 3]])


def test_a_bundle_that_does_not_date_its_first_answers_keeps_its_rules_as_planned(study, run_jobs):
    """Those of 0.1.0 do not."""
    set_rules(study=study, rules=Rules(longstring=30), user=None)
    field(study)
    apply_rules(study=study)
    run_jobs("live")
    undated = rewritten(
        b"".join(export_bundle(study=study).content),
        MANIFEST,
        lambda manifest: json.dumps(json.loads(manifest) | {"first_answers_at": None}).encode(),
        fix_checksums=True,
    )
    copy = import_bundle(file=undated, slug="copy")[0]
    assert not rules_were_changed(copy)
    set_rules(study=copy, rules=Rules(), user=None)
    assert rules_were_changed(copy)
