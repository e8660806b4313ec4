"""Exit links are read from the page and never followed."""

import html
import io
import re

import pytest
import segno
from django.test import Client

from surveys.models import Identity, MemberRole, Response
from tests.surveys.taking.small import USUAL, everything_stored, go_to_page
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


def test_someone_left_out_of_the_analysis_for_other_slips_is_still_paid(set_up):
    set_up(PROLIFIC)
    person = take_survey(FROM_PROLIFIC, Client(), **USUAL)
    kinds = {"check1": "attention", "w1": "repeat", "w2": "repeat"}
    slips = [{"key": key, "kind": kind, "passed": False} for key, kind in kinds.items()]
    Response.objects.update(checks=slips, passed_checks=False, included=False)
    assert exits(person.open(person.link)) == prolific("DONE1")


def test_declining_or_withdrawing_gets_the_no_consent_code(set_up):
    set_up(PROLIFIC)
    person = Participant(Client())
    assert exits(person.open(FROM_PROLIFIC, {"consent": "no"})) == prolific("NO1")
    person.start(FROM_PROLIFIC)
    assert exits(person.open(person.link + "withdraw/", {})) == prolific("NO1")
    assert not Identity.objects.exists()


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


def test_a_returning_id_resumes_and_then_sees_its_code_but_no_answers(set_up):
    set_up(PROLIFIC)
    person, elsewhere = Participant(Client()), Participant(Client())
    person.start(FROM_PROLIFIC)
    third = go_to_page(person, 3)
    assert elsewhere.open("/s/small/?PROLIFIC_PID=abc123").url == third.url
    closing = person.finish(**USUAL)
    assert person.open(FROM_PROLIFIC).html == closing.html
    stranger = Participant(Client()).open(FROM_PROLIFIC, {"consent": "yes"})
    assert exits(stranger) == prolific("DONE1")
    assert "/r/" not in stranger.url + stranger.html
    assert Response.objects.count() == 1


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
        {"kind": "connect"},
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
