"""From the link on the Recruit page, through the study, and back to each panel."""

import html
import re

import pytest
from django.test import Client

from tests.surveys.taking.small import USUAL, change, go_to_page
from tests.surveys.taking.stand_ins import Connect, Prolific, Sona
from tests.taking import Participant


def finish(person, link, study):
    person.start(link)
    person.finish(**USUAL)


def finish_on_another_device(person, link, study):
    first = Participant(Client())
    first.start(link)
    go_to_page(first, 3)
    person.open(link)
    person.finish(**USUAL)


def be_screened_out(person, link, study):
    person.start(link)
    person.finish(age=2)


def decline(person, link, study):
    person.open(link)
    person.send({"consent": "no"})


def withdraw(person, link, study):
    person.start(link)
    person.open(person.link + "withdraw/", {})


def be_cut_off(person, link, study):
    person.start(link)
    change(study, state="closed")
    person.answer_page(**USUAL)


JOURNEYS = (finish, finish_on_another_device, be_screened_out, decline, withdraw, be_cut_off)
TOLD = "told to return"


@pytest.mark.parametrize(
    ("panel", "expected"),
    [
        (Prolific(), ["paid", "paid", "screened out", "asked to return", "asked to return", TOLD]),
        (Connect(), ["paid", "paid", "screened out", TOLD, TOLD, TOLD]),
        (Sona(), ["paid", "paid", None, None, None, None]),
    ],
    ids=["Prolific", "Connect", "SONA"],
)
def test_the_panel_learns_how_each_visit_ended(owner_client, small, panel, expected):
    recruit = owner_client.post("/studies/small/field/recruit/", panel.pasted, follow=True).text
    entry_link = html.unescape(re.search(r'id="entry-link"[^>]*>([^<]+)', recruit)[1])
    endings, people = [], []
    for number, journey in enumerate(JOURNEYS, start=1001):
        link, panel_id = panel.send(entry_link, number)
        journey(person := Participant(Client()), link, small)
        if way_back := re.search(r'href="(https://[^"]+)"', person.page.html):
            endings.append(panel.receive(html.unescape(way_back[1]), panel_id))
        else:
            endings.append(TOLD if "return your submission" in person.page.html else None)
        people.append(panel_id)
    assert endings == expected
    finishers = small.identities.filter(response__status="complete").order_by("pk")
    assert [identity.external_id for identity in finishers] == people[:2]
