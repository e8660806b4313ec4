"""A second tab, a second device, a reload and a late request."""

import random

import pytest
from django.test import Client

from surveys.models import TextSample
from tests.surveys.taking.small import autosave, everything_stored, go_to_page, stored
from tests.taking import Participant


def second_tab(person):
    other = Participant(Client())
    other.open(person.page.url)
    return other


@pytest.mark.parametrize("button", [{}, {"back": 1}, {"later": 1}])
@pytest.mark.parametrize("newer_was_submitted", [True, False])
def test_a_stale_page_overwrites_nothing_and_says_so(person, button, newer_was_submitted):
    go_to_page(person, 2)
    laptop = second_tab(person)
    laptop.answer_page(w1=5) if newer_was_submitted else autosave(laptop, {"q-w1": 5})
    before = everything_stored()
    assert autosave(person, {"q-w1": 1}) == 409
    page = person.send(person.choices(w1=1) | button)
    assert ("was out of date" in page.html, page.questions["q-w1"].value) == (True, "5")
    assert everything_stored() == before
    person.answer_page(w1=2)
    assert stored(person)["w1"] == 2


def test_a_stale_page_does_not_bring_back_a_cleared_answer(person):
    go_to_page(person, 4)
    autosave(person, {"q-toy": 1})
    second_tab(person).answer_page(toy="")
    person.answer_page(toy=1)
    assert "toy" not in stored(person)


@pytest.mark.parametrize(("text", "shown"), [("", "was out of date"), ("Older", "<p>Older</p>")])
def test_a_stale_text_is_handed_back_and_the_newer_kept(person, text, shown):
    go_to_page(person, 5)
    autosave(second_tab(person), {"q-story": "Newer"})
    assert shown in person.send({"q-story": text}).html
    assert TextSample.objects.get().text == "Newer"


def test_late_copies_of_a_page_disturb_nothing(person):
    late = Participant(Client())
    late.page = go_to_page(person, 2)
    fields = person.choices(w1=5)
    person.send(fields)
    assert late.open(late.page.url, late.page.hidden | fields).url == person.page.url
    late.open(person.link + "2/")
    person.send({"back": 1})
    before = everything_stored()
    assert [autosave(late, fields), autosave(late, {"q-w1": 1})] == [204, 409]
    assert everything_stored() == before


def test_an_answer_changes_only_from_a_tab_that_has_seen_it(person):
    go_to_page(person, 2)
    tabs, draw = [second_tab(person) for _ in range(3)], random.Random(0)
    up_to_date, expected = set(tabs), None
    for code in range(60):
        tab = draw.choice(tabs)
        if draw.random() < 0.3:
            tab.open(person.page.url)
            up_to_date.add(tab)
            continue
        autosave(tab, {"q-w1": code % 5 + 1})
        if tab in up_to_date:
            up_to_date, expected = {tab}, code % 5 + 1
        assert stored(person).get("w1") == expected


def test_every_post_ends_in_a_redirect(person):
    page = go_to_page(person, 2)
    for fields in ({}, {"q-w1": 1}, {"back": 1}, {"later": 1}, {"q-w1": 2}, person.choices(w1=1)):
        assert person.request(page.url, page.hidden | fields)[0] == 302
    for fields in ({}, {"consent": "no"}, {"consent": "yes", "version": 0}, {"consent": "yes"}):
        assert person.request("/s/small/", fields)[0] == 302


def test_taking_a_break_saves_the_page(person):
    go_to_page(person, 2)
    assert person.link in person.send({"q-w1": 3, "later": 1}).html
    assert stored(person) == {"age": 1, "w1": 3}
