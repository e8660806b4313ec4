from datetime import timedelta

import pytest
from django.test import Client, RequestFactory
from django.utils import timezone

from surveys.fieldwork.lifecycle import apply_schedules
from surveys.models import Response
from surveys.studies import responses
from surveys.web.throttle import Throttle, client_address
from tests.surveys.taking.small import (
    SMALL,
    USUAL,
    change,
    everything_stored,
    go_to_page,
    response_of,
    small_study,
)
from tests.taking import Participant, take_survey

DAY = timedelta(days=1)


def test_nothing_is_stored_until_someone_agrees(client, small):
    person = Participant(client)
    assert next(iter(person.open("/s/small/").questions["consent"].options.values())) == "yes"
    assert "Say whether you agree" in person.send({}).html
    assert "Nothing about you has been stored" in person.send({"consent": "no"}).html
    assert not Response.objects.exists()


def test_a_double_click_on_consent_starts_one_response(client, small):
    person = Participant(client)
    form = person.open("/s/small/").hidden | {"consent": "yes"}
    assert person.open("/s/small/", form).url == person.open("/s/small/", form).url
    assert Response.objects.count() == 1


def test_consent_to_an_older_version_is_asked_for_again(client, small):
    person = Participant(client)
    person.open("/s/small/")
    definition = SMALL.replace(consent="New terms.").model_dump(mode="json")
    small.versions.create(number=2, definition=definition, published_at=timezone.now())
    assert "New terms." in person.send({"consent": "yes"}).html
    assert not Response.objects.exists()
    person.send({"consent": "yes"})
    assert response_of(person).version.number == 2


def test_no_cookie_or_csrf_token_is_needed(small):
    client = Client(enforce_csrf_checks=True)
    person = Participant(client)
    person.start("/s/small/")
    while "stamp" in person.page.hidden:
        client.cookies.clear()
        person.answer_page(**USUAL)
    assert response_of(person).status == "complete"


def test_the_entry_link_offers_this_browser_its_unfinished_response(person):
    link = person.link
    assert link in person.open("/s/small/").html
    assert link not in Participant(Client()).open("/s/small/").html
    person.open(link)
    person.finish(**USUAL)
    assert link not in person.open("/s/small/").html


@pytest.mark.parametrize(
    ("setting", "heading", "may_finish"),
    [
        ({"state": "paused"}, "is paused", True),
        ({"state": "closed"}, "has closed", False),
        ({"closes_at": timezone.now() - DAY}, "has closed", False),
        ({"opens_at": timezone.now() + DAY}, "not open yet", True),
        ({"target_completes": 1}, "is full", True),
        ({"target_completes": 2}, "is full for now", True),
        ({"target_completes": 1, "state": "closed"}, "has closed", False),
    ],
)
def test_who_gets_in_and_who_may_finish(person, small, setting, heading, may_finish):
    take_survey("/s/small/", Client(), **USUAL)
    go_to_page(person, 5)
    change(small, **setting)
    before = everything_stored()
    for data in (None, {"consent": "yes"}):
        page = Participant(Client()).open("/s/small/", data)
        assert (page.status, heading in page.html) == (403, True)
    assert everything_stored() == before
    assert person.answer_page().status == (200 if may_finish else 403)
    assert (everything_stored() != before) == may_finish


def test_people_part_way_may_finish_though_the_count_falls_below_the_target_again(person, small):
    go_to_page(person, 5)
    take_survey("/s/small/", Client(), **USUAL)
    change(small, target_completes=1)
    apply_schedules()
    responses.included(small).update(included=False)
    assert "is full" in Participant(Client()).open("/s/small/").html
    assert person.answer_page().status == 200


def test_only_valid_completes_count_towards_the_target(client, small):
    change(small, target_completes=1)
    take_survey("/s/small/", client, **USUAL, check1=1, check2=1)
    take_survey("/s/small/", client, age=2)
    take_survey(f"/s/small/test/{small.test_key}/", client, **USUAL)
    take_survey("/s/small/", client, **USUAL)
    assert client.get("/s/small/").status_code == 403


def test_the_test_link_shows_the_draft_as_it_changes_and_never_counts(client, small):
    change(small, state="closed")
    link = f"/s/small/test/{small.test_key}/"
    draft = small.versions.create(number=2, definition={})
    for title in ("First draft", "Second draft"):
        draft.definition = SMALL.replace(title=title).model_dump(mode="json")
        draft.save()
        page = take_survey(link, client, **USUAL).page
        assert title in page.html
        assert "never count" in page.html
    small.refresh_from_db()
    assert (responses.counted(small).count(), small.revision) == (0, 0)
    assert client.get("/s/small/test/guess/").status_code == 404


def test_an_unpublished_or_unknown_study_says_so(client, small):
    small.versions.update(published_at=None)
    assert "not open yet" in client.get("/s/small/").text
    assert client.get("/s/other/").status_code == 404


def test_one_address_may_enter_600_times_a_minute_and_is_not_stored(client, small, monkeypatch):
    monkeypatch.setattr("surveys.web.throttle.time.monotonic", lambda: 0)

    def enter(address):
        return client.post("/s/small/", {"consent": "yes"}, REMOTE_ADDR=address).status_code

    assert {enter("192.0.2.7") for _ in range(600)} == {302}
    assert (enter("192.0.2.7"), enter("192.0.2.8")) == (429, 302)
    assert Response.objects.count() == 601
    assert "192.0.2" not in str(everything_stored())


def test_a_throttle_starts_afresh_in_each_window(monkeypatch):
    clock = [0]
    monkeypatch.setattr("surveys.web.throttle.time.monotonic", lambda: clock[0])
    throttle = Throttle(limit=1, seconds=60)
    assert [throttle.admit("a"), throttle.admit("a")] == [True, False]
    clock[0] = 60
    assert throttle.admit("a")


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.1, 192.0.2.2", "192.0.2.2"),
        (2, "192.0.2.1, 192.0.2.2", "192.0.2.1"),
        (1, "", "127.0.0.1"),
        (1, "2001:db8::5", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_our_own_proxies_are_believed(settings, proxies, forwarded, expected):
    settings.TRUSTED_PROXIES = proxies
    assert client_address(RequestFactory().get("/", HTTP_X_FORWARDED_FOR=forwarded)) == expected


def test_each_visitor_gets_a_consent_form_of_their_own(db):
    small_study(title="A <gap>", consent="B <gap>", markdown=True)
    pages = [Participant(Client()).open(f"/s/small/?from={name}&x=1") for name in ("ann", "bob")]
    assert pages[0].hidden["ticket"] != pages[1].hidden["ticket"]
    assert 'action="/s/small/?from=bob&amp;x=1' in pages[1].html
    assert "B &lt;gap&gt;" in pages[1].html
