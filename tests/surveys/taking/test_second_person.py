"""Who a browser, a consent form or a panel ID is taken to be."""

import pytest
from django.test import Client

from surveys.models import Response, TextSample
from tests.surveys.taking.small import (
    USUAL,
    change,
    everything_stored,
    go_to_page,
    small_study,
    stored,
)
from tests.taking import Participant, take_survey

PRIVATE_PATHS = ("results/", "answers.csv", "withdraw/", "writing/")
SONA = {"kind": "sona", "return_url": "https://sona.example.org/credit?credit_token=t"}
WITH_ID = "/s/small/?survey_code=1234"


def is_shut(client, link):
    pages = [Participant(client).open(link + path) for path in ("", "1/", *PRIVATE_PATHS)]
    (shut,) = {"has been cleared" in page.html for page in pages}
    return shut


@pytest.mark.parametrize("shared", [False, True])
def test_the_same_consent_form_resumes_its_response_until_that_has_ended(client, small, shared):
    change(small, shared_computers=shared)
    person, links = Participant(client), set()
    form = person.open("/s/small/").hidden | {"consent": "yes"}
    for _ in range(3):
        assert not person.open("/s/small/", form).questions["q-age"].value
        go_to_page(person, 3)
        change(small, state="paused")
        assert person.open("/s/small/", form).url.endswith("/3/")
        change(small, state="open")
        person.finish(**USUAL)
        links.add(person.link)
    assert len(links) == Response.objects.count() == 3


def test_a_new_consent_form_asks_whether_the_unfinished_response_is_yours(person):
    third = go_to_page(person, 3)
    assert person.start("/s/small/").url == third.url
    person.open("/s/small/")
    assert not person.send({"consent": "yes_as_someone_else"}).questions["q-age"].value
    assert Response.objects.count() == 2


@pytest.mark.parametrize("form_is_new", [True, False])
def test_declining_after_answering_offers_to_erase(client, small, form_is_new):
    person = Participant(client)
    form = person.open("/s/small/").hidden
    person.send({"consent": "yes"})
    go_to_page(person, 3)
    form = person.open("/s/small/").hidden if form_is_new else form
    assert "you had already begun" in person.open("/s/small/", form | {"consent": "no"}).html
    assert "You have withdrawn" in person.send({}).html
    assert stored(person) == {}


def test_declining_after_finishing_says_that_answers_remain_and_opens_nothing(client, small):
    person = take_survey("/s/small/", client, **USUAL)
    link = person.link
    page = person.open("/s/small/", {"consent": "no"})
    assert ("still stored" in page.html, link in page.html) == (True, False)


def test_clearing_shuts_every_study_in_that_browser_and_no_other(client, small):
    small_study(slug="other")
    links = [take_survey(f"/s/{slug}/", client, **USUAL).link for slug in ("other", "small")]
    assert not is_shut(client, links[0])
    assert "Do you agree" in Participant(client).open(links[1] + "clear/", {}).html
    assert [is_shut(client, link) for link in links] == [True, True]
    assert not is_shut(Client(), links[0])
    assert links[0].split("/")[2].replace("-", "") not in str(client.cookies)
    assert not is_shut(client, take_survey("/s/small/", client, **USUAL).link)


def test_in_a_lab_a_new_agreement_shuts_earlier_pages_but_a_look_does_not(person, small, client):
    change(small, shared_computers=True)
    link, phone = person.link, Client()
    go_to_page(person, 3)
    for browser in (client, phone):
        assert link not in Participant(browser).open("/s/small/").html
        assert not is_shut(browser, link)
    assert not Participant(client).start("/s/small/").questions["q-age"].value
    assert (is_shut(client, link), is_shut(phone, link)) == (True, False)


@pytest.fixture
def student(client, small):
    change(small, panel=SONA)
    student = Participant(client)
    student.start(WITH_ID)
    return student


def test_an_id_gives_its_own_browser_the_private_link(student):
    third = go_to_page(student, 3)
    assert student.open(WITH_ID).url == third.url
    closing = student.finish(**USUAL)
    assert student.open(WITH_ID).url == closing.url


@pytest.mark.parametrize("browser", ["another", "cleared"])
def test_an_id_alone_can_finish_but_sees_and_changes_nothing_earlier(student, client, browser):
    go_to_page(student, 3)
    private, given = student.link, stored(student)
    if browser == "cleared":
        assert "Ready for the next person" in student.open(private + "clear/", {}).html
    visitor = Participant(client if browser == "cleared" else Client())
    third = visitor.open(WITH_ID)
    link, before = visitor.link, everything_stored()
    assert visitor.open(WITH_ID).url == visitor.open(link + "2/").url == third.url
    assert visitor.request(link + "2/save/", {"q-w1": given["w1"]})[0] == 409
    visitor.open(link + "1/", {"q-age": 2})
    assert visitor.open(link + "withdraw/", {}).status == 403
    assert everything_stored() == before
    visitor.open(link)
    closing = visitor.finish(**USUAL)
    assert ("survey_code=1234" in closing.html, private in closing.html) == (True, False)
    assert {visitor.open(link + path).status for path in PRIVATE_PATHS} == {403}
    assert Response.objects.get().status == "complete"
    again = Participant(Client()).open(WITH_ID).html
    assert ("already taken part" in again, "/r/" in again) == (True, False)


def test_an_id_alone_is_shown_only_what_it_answered_itself(student):
    page = go_to_page(student, 2)
    student.request(page.url + "save/", {"q-w1": 3})
    visitor = Participant(Client())

    def shown(page):
        return {name: asked.value for name, asked in page.questions.items() if asked.value}

    assert shown(visitor.open(WITH_ID)) == shown(visitor.send({"q-w2": 1})) == {}
    assert stored(student)["w1"] == 3
    assert shown(visitor.send({"q-w1": 5, "q-w2": 1})) == {"q-w1": "5", "q-w2": "1"}
    assert shown(Participant(Client()).open(WITH_ID)) == {}
    assert visitor.open(visitor.link).status == 404


def test_an_id_alone_neither_reads_nor_blanks_a_text(student):
    page = go_to_page(student, 5)
    student.request(page.url + "save/", {"q-story": "My secret"})
    visitor = Participant(Client())
    assert "secret" not in visitor.open(WITH_ID).html + visitor.send({"q-story": ""}).html
    assert TextSample.objects.get().text == "My secret"


def test_an_id_alone_is_asked_a_question_that_came_up_late(student):
    go_to_page(student, 5, pet=2)
    student.open(student.link + "3/")
    student.answer_page(pet=1)
    visitor = Participant(Client(), autosave=True)
    visitor.open(WITH_ID)
    visitor.finish()
    assert ("pet_kind" in stored(student), Response.objects.get().status) == (True, "complete")
