import csv
import io

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.quality import exclusions
from analysis.quality.payment import payments
from surveys.core.careless.rules import Rules
from surveys.core.codes import pack_seconds
from surveys.core.instruments import load_template
from surveys.core.question import Role
from surveys.core.scoring import Scoring
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole, Response
from surveys.studies import responses
from surveys.studies.scoring import store_scoring
from surveys.studies.services import create_study
from tests.inventories import inventory, keyed_inventory
from tests.keying import keyed
from tests.people import add_person, diligent_answers

FOR_VIEWERS = ["quality/", "quality/indices/", "quality/rules/", "scales/", "scales/structure/"]
LISTS = [f"quality/review/?list={name}" for name in ("flagged", "excluded", "reviewed", "everyone")]
PAGES = [*FOR_VIEWERS, *LISTS, "quality/payment/"]
QUEUE, RULES = "/studies/s/quality/review/", "/studies/s/quality/rules/"
TEMPLATE = load_template("persense")


@pytest.fixture
def sample(study):
    add_simulated(study=study, people=120, seed=1, careless=0.3)
    return study


def text_of(reply):
    assert reply.status_code == 200
    return reply.content.decode()


def listed(client, query=""):
    return [row["person"].response.pk for row in client.get(QUEUE + query).context["rows"]]


@pytest.mark.parametrize("people", [0, 1, 3, 60])
@pytest.mark.parametrize(
    "questionnaire",
    [
        inventory(1),
        inventory(12),
        inventory(9, traits=3, points=101),
        keyed_inventory(
            [("<b>a/b</b>", "x/y, z", True), ("c", "x/y, z", False), ("d", "w", False)]
        ),
        TEMPLATE.replace(questions=TEMPLATE.with_role(Role.QUESTION)[:2], scoring=Scoring()),
    ],
    ids=["one item", "no scales", "sliders", "odd keys", "no items"],
)
def test_every_page_holds_up_on_any_study(owner, owner_client, run_jobs, questionnaire, people):
    study = create_study(slug="s", questionnaire=questionnaire, owner=owner, state="open")
    rng = np.random.default_rng(people)
    for person in range(people):
        answers = {q.key: rng.integers(len(q.options) + 1) for q in questionnaire.questions}
        last = add_person(study, answers if person else {}, source=Response.Source.IMPORTED)
    run_jobs("assessments")
    pages = [*PAGES, *(f"scales/items/{trait.key}" for trait in questionnaire.scales)]
    for page in pages + ([f"quality/review/{last.pk}/"] if people else []):
        shown = text_of(owner_client.get(f"/studies/s/{page}"))
        assert "<b>" not in shown
        assert ">nan<" not in shown


def test_each_role_gets_no_more_than_its_share(client, sample, member):
    person = f"{QUEUE}{sample.responses.first().pk}/"
    client.force_login(member(sample, MemberRole.VIEWER))
    assert {client.get(f"/studies/s/{page}").status_code for page in FOR_VIEWERS} == {200}
    assert {client.get(url).status_code for url in (QUEUE, person)} == {403}
    assert {client.post(url).status_code for url in (QUEUE, person, RULES)} == {403}
    client.force_login(member(sample, MemberRole.ANALYST))
    assert client.get(person).status_code == 200
    owners = ("/studies/s/quality/payment/", RULES + "lock/")
    assert {client.post(url).status_code for url in owners} == {403}
    other = create_study(slug="other", questionnaire=inventory(3), state="open")
    for stranger in (add_person(other, {"i0": 1}).pk, 10**30):
        assert client.get(f"{QUEUE}{stranger}/").status_code == 404


def test_the_queue_shows_failed_checks_before_a_worker_has_run(owner_client, sample):
    shown = text_of(owner_client.get(QUEUE))
    assert "A worker has yet to compute" in shown
    assert "when asked to choose" in shown
    assert set(listed(owner_client)) <= {r.pk for r in sample.responses.filter(included=False)}


def test_the_queue_ranks_pages_and_empties_as_people_are_reviewed(owner_client, sample, run_jobs):
    run_jobs("assessments")
    flagged = sample.assessments.filter(flagged=True).order_by("-priority")
    ranked = [row.pk for row in flagged]
    assert listed(owner_client) + listed(owner_client, "?page=2") == ranked[:40]

    decision = {"people": ranked[:2], "decision": "include", "note": "<i>Fine</i>"}
    assert "Included 2 people." in text_of(owner_client.post(QUEUE, decision, follow=True))
    assert listed(owner_client)[0] == ranked[2]
    assert "&lt;i&gt;Fine" in text_of(owner_client.get(QUEUE + "?list=reviewed"))

    def notes_after(path, **form):
        owner_client.post(QUEUE + path, {"people": ranked[0], "decision": "include"} | form)
        return sample.responses.get(pk=ranked[0]).review_note

    own_page, both = f"{ranked[0]}/", "<i>Fine</i> · Slow"
    assert notes_after("") == notes_after("", decision="undo") == "<i>Fine</i>"
    assert notes_after("", note="x" * 1001) == "<i>Fine</i>"
    assert notes_after("", note="Slow") == notes_after("", note="Slow") == both
    assert notes_after(own_page, note="<i>Fine</i>", replacing="<i>Fine</i>") == both
    assert notes_after(own_page, note="Stale", replacing="<i>Fine</i>") == f"{both} · Stale"
    assert notes_after(own_page, note="New", replacing=f"{both} · Stale") == "New"

    def whole_list(path=QUEUE):
        return owner_client.get(path).context["list_digest"]

    # One person takes another's place, so the list is as long as it was.
    waiting, other = whole_list(), listed(owner_client)[0]
    owner_client.post(QUEUE, {"people": other, "decision": "include"})
    notes_after("", decision="undo")
    stale = owner_client.post(QUEUE, {"whole_list": waiting, "decision": "exclude"}, follow=True)
    assert "The list has changed" in stale.text
    owner_client.post(QUEUE, {"whole_list": whole_list(), "decision": "exclude"})
    assert listed(owner_client) == []
    assert responses.included(sample).count() == 120 - len(ranked) + 2
    reviewed = QUEUE + "?list=reviewed"
    owner_client.post(reviewed, {"whole_list": whole_list(reviewed), "decision": "undo"})
    assert listed(owner_client) == ranked[:20]
    assert all(response.included == response.passed_checks for response in sample.responses.all())


@pytest.mark.parametrize(
    "posted",
    [
        {"decision": "exclude"},
        {"people": "x", "decision": "exclude"},
        {"people": 10**30, "decision": "exclude"},
        {"whole_list": 1, "decision": "delete"},
        {"whole_list": 1, "decision": "exclude"},
    ],
)
def test_a_bad_decision_gets_a_message_and_changes_nothing(owner_client, study, posted):
    add_person(study, diligent_answers(study, attention_1=1, attention_2=1))
    assert "notice error" in text_of(owner_client.post(QUEUE, posted, follow=True))
    assert study.responses.get().review == ""


def test_rules_are_previewed_before_they_apply(owner_client, sample):
    before, rules = responses.included(sample).count(), {"failed_checks": "", "longstring": "20"}
    preview = owner_client.post(RULES, rules).context["preview"]
    assert responses.included(sample).count() == before < preview.analysed_after < 120
    shown = text_of(owner_client.post(RULES, rules | {"apply": ""}, follow=True))
    assert "Gave one answer to 20 or more items in a row" in shown
    assert responses.included(sample).count() == preview.analysed_after
    for bad in ({"failed_checks": "1"}, {"careless_score": "nan"}, {"seconds_per_answer": "-1"}):
        assert owner_client.post(RULES, bad | {"apply": ""}).context["form"].errors

    owner_client.post(RULES + "lock/", {"lock": ""})
    assert "cannot change" in text_of(owner_client.post(RULES, {"apply": ""}, follow=True))


def test_a_wrong_key_is_named_on_the_scales_page(owner, owner_client):
    study = create_study(slug="s", questionnaire=TEMPLATE, owner=owner, state="open")
    add_simulated(study=study, people=200, seed=1)
    assert "Check the keys" not in text_of(owner_client.get("/studies/s/scales/"))
    scale = TEMPLATE.scoring.scale("E")
    miskeyed = keyed(TEMPLATE, "E", scale.items, [*scale.reversed, "neo_E2"])
    store_scoring(study=study, scoring=miskeyed.scoring, user=None)
    assert "neo_E2 runs against the rest" in text_of(owner_client.get("/studies/s/scales/"))


def test_pages_take_as_many_queries_for_many_people_as_for_few(owner_client, sample, run_jobs):
    def queries(page):
        owner_client.get(f"/studies/s/{page}")
        with CaptureQueriesContext(connection) as made:
            owner_client.get(f"/studies/s/{page}")
        return len(made)

    run_jobs("assessments")
    few = [queries(page) for page in PAGES]
    add_simulated(study=sample, people=400)
    run_jobs("assessments")
    assert [queries(page) for page in PAGES] == few


def paid_person(study, name, seconds=600, **changes):
    answers = diligent_answers(study, **changes)
    return add_person(study, answers, panel_id=name, page_seconds=pack_seconds([seconds]))


def test_only_prolifics_own_grounds_keep_anyone_from_being_paid(owner_client, study):
    for person in range(30):
        paid_person(study, f"fine{person}", 590 + person)
    paid_person(study, "one slip", attention_1=1)
    paid_person(study, "two slips", attention_1=1, attention_3=1)
    paid_person(study, "repeats", neo_E1=1, neo_E1_again=5, neo_C1=1, neo_C1_again=5)
    paid_person(study, "rushed", 60)
    paid_person(study, "=quick", 480)
    add_person(study, {}, finished=False, panel_id="left")
    exclusions.set_rules(study=study, rules=Rules(seconds_per_answer=4), user=None)

    url = "/studies/s/quality/payment/"
    full = owner_client.post(url, {"everyone": ""}).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(full)))[31:] == [
        ["one slip", "approve", "", "True"],
        ["two slips", "may reject", "Failed the attention checks.", "False"],
        ["repeats", "approve", "", "False"],
        ["rushed", "may reject", "Finished 3 SD faster than the mean.", "False"],
        ["'=quick", "approve", "", "False"],
        ["left", "partial", "", "False"],
    ]
    approved = text_of(owner_client.post(url, {"approved": ""})).splitlines()
    assert approved[29:] == ["fine29", "one slip", "repeats", "'=quick"]
    assert study.events.filter(action="export").count() == 2


def test_in_a_study_under_five_minutes_one_fair_check_is_enough(db):
    unfair = {"text": "I was born on the moon.", "expected": 1}
    questions = [q.replace(**unfair) if q.key == "attention_2" else q for q in TEMPLATE.questions]
    study = create_study(
        slug="s", questionnaire=TEMPLATE.replace(questions=questions), state="open"
    )
    paid_person(study, "missed a plain check", 200, attention_1=1)
    paid_person(study, "chose the midpoint of a nonsense item", 200, attention_2=3)
    assert [row.decision for row in payments(study)] == ["may reject", "approve"]
