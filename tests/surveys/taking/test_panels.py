"""Exit links are read from the page and never followed."""

import html
import io
import re

import pytest
import segno
from django.test import Client

from analysis.quality.payment import payments
from surveys.accounts.teams import remove_member
from surveys.core.checks import accepted_codes
from surveys.core.instruments import numbered_options
from surveys.core.panels import Outcome
from surveys.models import Identity, MemberRole, Response
from tests.surveys.taking.small import (
    SCALE,
    SMALL,
    USUAL,
    attention,
    change,
    everything_stored,
    go_to_page,
    small_study,
    statement,
)
from tests.taking import Participant, take_survey

RECRUIT = "/studies/small/field/recruit/"
PROLIFIC = {
    "kind": "prolific",
    "complete": "DONE1",
    "failed_attention": "FAILED1",
    "screened_out": "OUT1",
    "no_consent": "NO1",
}
CONNECT = {"kind": "connect", "return_url": "https://connect.example.org/project/9/complete"}
SONA_URL = "https://sona.example.org/webstudy_credit.aspx?experiment_id=1&credit_token=t"
SONA = {"kind": "sona", "return_url": SONA_URL + "&survey_code=XXXX"}
FROM_PROLIFIC = "/s/small/?PROLIFIC_PID=abc123&STUDY_ID=s1&SESSION_ID=x1"


@pytest.fixture
def set_up(owner_client, small):
    def save(fields):
        assert owner_client.post(RECRUIT, fields).status_code == 302

    return save


def exits(page):
    return [html.unescape(url) for url in re.findall(r'href="(https://[^"]+)"', page.html)]


def prolific(code):
    return [f"https://app.prolific.com/submissions/complete?cc={code}"]


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ({}, "DONE1"),
        ({"check1": 1}, "DONE1"),
        ({"check1": 1, "check2": 1}, "FAILED1"),
        ({"age": 2}, "OUT1"),
    ],
)
def test_prolific_gets_the_code_of_each_outcome(set_up, answers, code):
    set_up(PROLIFIC)
    assert exits(take_survey(FROM_PROLIFIC, Client(), **USUAL | answers).page) == prolific(code)
    identity = Identity.objects.get()
    assert identity.external_id == "abc123"
    assert identity.details == {"STUDY_ID": "s1", "SESSION_ID": "x1"}


def test_someone_left_out_of_the_analysis_for_other_slips_is_still_paid(db):
    repeats = [statement(f"{key}_again", role="repeat", repeats=key) for key in ("w1", "w2")]
    study = small_study(questions=(*SMALL.questions[1:5], *repeats))
    change(study, panel={"kind": "prolific", "codes": {o: PROLIFIC[o] for o in Outcome}})
    person = take_survey(FROM_PROLIFIC, Client(), w1=1, w2=1, w1_again=5, w2_again=5, check1=1)
    assert (exits(person.page), Response.objects.get().included) == (prolific("DONE1"), False)


def test_declining_or_withdrawing_gets_the_no_consent_code(set_up):
    set_up(PROLIFIC)
    person = Participant(Client())
    declined = person.open(FROM_PROLIFIC, {"consent": "no"})
    person.start(FROM_PROLIFIC)
    assert "You may lose your payment" in person.open(person.link + "withdraw/").html
    for page in (declined, person.send({})):
        assert exits(page) == prolific("NO1")
        assert "return your submission" in page.html
    assert not Identity.objects.exists()


def test_only_a_code_that_pays_is_called_a_completion_code(set_up):
    set_up(PROLIFIC)
    ways = [{}, {"check1": 1, "check2": 1}, {"age": 2}]
    pages = [
        take_survey(f"/s/small/?PROLIFIC_PID=p{number}", Client(), **USUAL | answers).page
        for number, answers in enumerate(ways)
    ]
    pages.append(Participant(Client()).open(FROM_PROLIFIC, {"consent": "no"}))
    assert ["completion code" in page.html for page in pages] == [True, False, False, False]


def test_people_turned_away_or_cut_off_are_told_to_return_their_submission(set_up, small):
    set_up(PROLIFIC)
    person = Participant(Client())
    person.start(FROM_PROLIFIC)
    change(small, state="closed")
    for page in (person.answer_page(), person.open("/s/small/?PROLIFIC_PID=late")):
        assert ("return your submission" in page.html, exits(page)) == (True, [])


def test_someone_screened_out_cannot_withdraw_and_try_again(set_up, owner_client, small):
    set_up(PROLIFIC)
    person = take_survey(FROM_PROLIFIC, Client(), age=2)
    person.open(person.link + "withdraw/", {})
    again = Participant(Client()).open(FROM_PROLIFIC, {"consent": "yes"})
    assert ("You have withdrawn" in again.html, Response.objects.count()) == (True, 1)
    assert "abc123" not in small.withdrawn_ids.get().digest
    owner_client.post(RECRUIT + "purge/", {"confirmed": "on"})
    assert not small.withdrawn_ids.exists()


@pytest.mark.parametrize(
    ("answer", "code", "decision"), [(2, "DONE1", "approve"), (3, "FAILED1", "may reject")]
)
def test_a_nonsense_item_accepts_its_whole_side_of_the_scale(db, answer, code, decision):
    options = numbered_options(["1", "2", "3", "4"])
    nonsense = attention("a").replace(text="I was born in 1850.", options=options, expected=1)
    study = small_study(questions=(*SMALL.questions[1:3], nonsense, nonsense.replace(key="b")))
    change(study, panel={"kind": "prolific", "codes": {o: PROLIFIC[o] for o in Outcome}})
    assert exits(take_survey(FROM_PROLIFIC, Client(), a=answer, b=answer).page) == prolific(code)
    assert [(row.decision, row.analysed) for row in payments(study)] == [(decision, answer == 2)]


def test_a_check_that_names_its_answer_accepts_no_other():
    check = attention("a").replace(options=SCALE[:4])
    assert accepted_codes(check) == {4}


@pytest.mark.parametrize("panel", [PROLIFIC, CONNECT, SONA])
def test_a_test_run_shows_no_real_code_or_link(set_up, small, panel):
    set_up(panel)
    link = f"/s/small/test/{small.test_key}/"
    person = take_survey(link, Client(), **USUAL)
    assert "A test run never shows" in person.page.html
    pages = [person.page, person.open(person.link + "withdraw/", {})]
    pages += [take_survey(link, Client(), age=2).page, person.open(link, {"consent": "no"})]
    assert not [page for page in pages if exits(page) or re.search("DONE1|OUT1|NO1", page.html)]


@pytest.mark.parametrize("way", ["removed", "deleted", "switched off", "no longer an admin"])
def test_the_test_link_does_not_outlast_someones_access(small, owner, member, way):
    viewer, link = member(small), f"/s/small/test/{small.test_key}/"
    viewer.is_superuser = way == "no longer an admin"
    viewer.save()
    assert Client().get(link).status_code == 200
    if way == "removed":
        remove_member(study=small, email=viewer.username, user=owner)
    elif way == "deleted":
        viewer.delete()
    else:
        viewer.is_active, viewer.is_superuser = way != "switched off", False
        viewer.save()
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    ("panel", "query", "url"),
    [
        (PROLIFIC | {"screened_out": ""}, "PROLIFIC_PID=", prolific("DONE1")[0]),
        (CONNECT, "participantId=", CONNECT["return_url"]),
        (SONA, "survey_code=", SONA_URL + "&survey_code=42"),
    ],
)
def test_the_completion_exit_is_shown_to_finishers_only(set_up, panel, query, url):
    set_up(panel)
    assert not exits(take_survey(f"/s/small/?{query}41", Client(), age=2).page)
    person = Participant(Client())
    person.start(f"/s/small/?{query}42")
    link = person.link
    go_to_page(person, 5)
    for path in ("later/", "results/", "withdraw/", ""):
        assert not exits(person.open(link + path))
    assert exits(person.finish()) == [url]


@pytest.mark.parametrize(
    ("panel", "query"),
    [
        (PROLIFIC, "?PROLIFIC_PID={{%PROLIFIC_PID%}}"),
        (PROLIFIC, "?PROLIFIC_PID=" + "a" * 300),
        (PROLIFIC, ""),
        (SONA, "?survey_code=%SURVEY_CODE%"),
        ({}, "?PROLIFIC_PID={{%PROLIFIC_PID%}}"),
    ],
)
def test_an_unfilled_placeholder_is_not_an_id(set_up, panel, query):
    set_up(panel)
    page = Participant(Client()).open("/s/small/" + query, {"consent": "yes"})
    assert (page.status, "missing your ID" in page.html) == (400, True)
    assert not Response.objects.exists()


def test_ids_are_kept_before_a_panel_is_chosen_and_purged_without_the_answers(owner_client, small):
    take_survey(FROM_PROLIFIC, Client(), **USUAL)
    before = everything_stored()
    owner_client.post(RECRUIT + "purge/")
    assert "1 ID is stored" in owner_client.get(RECRUIT).text
    owner_client.post(RECRUIT + "purge/", {"confirmed": "on"})
    assert not Identity.objects.exists()
    assert everything_stored() == before
    assert small.events.first().detail == "1 participant IDs"


def test_the_recruit_page_gives_the_link_to_paste_and_its_qr_code(owner_client, set_up, settings):
    settings.PUBLIC_URL = "https://example.org"
    set_up(SONA)
    link = "https://example.org/s/small/"
    assert link + "?survey_code=%SURVEY_CODE%" in owner_client.get(RECRUIT).text
    expected = io.BytesIO()
    segno.make_qr(link, error="m").save(expected, kind="svg", scale=12, light="#fff")
    assert owner_client.get(RECRUIT + "qr.svg").content == expected.getvalue()


def test_a_pasted_prolific_address_gives_its_code(set_up, small):
    set_up({"kind": "prolific", "complete": prolific("C1A2")[0], "return_url": "left over"})
    small.refresh_from_db()
    assert small.panel == {"kind": "prolific", "codes": {"complete": "C1A2"}}


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "prolific"},
        {"kind": "prolific", "complete": "a&b"},
        {"kind": "prolific", "complete": "SAME", "screened_out": "SAME"},
        {"kind": "connect"},
        CONNECT | {"screen_out_url": CONNECT["return_url"]},
        {"kind": "connect", "return_url": "javascript:alert(1)"},
        {"kind": "sona", "return_url": "https://sona.example.org/"},
        {"kind": "other"},
    ],
)
def test_a_set_up_that_could_not_pay_people_is_refused(owner_client, small, fields):
    assert "field-error" in owner_client.post(RECRUIT, fields).text
    small.refresh_from_db()
    assert small.panel == {}


def test_a_replaced_test_link_stops_working(owner_client, small):
    owner_client.post(RECRUIT + "test-link/")
    assert Client().get(f"/s/small/test/{small.test_key}/").status_code == 404


@pytest.mark.parametrize("path", ["", "qr.svg", "purge/", "test-link/"])
def test_recruiting_is_for_owners(client, small, member, path):
    assert client.post(RECRUIT + path).url.startswith("/accounts/login/")
    client.force_login(member(small, MemberRole.ANALYST))
    assert client.post(RECRUIT + path).status_code == 403
