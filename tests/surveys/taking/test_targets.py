"""Places under a target, and what the Fieldwork page says of them."""

import pytest
from django.db.models import F
from django.test import Client

from surveys.fieldwork.lifecycle import apply_schedules
from surveys.models import Response
from surveys.taking.admission import PLACE_HELD_FOR, valid_completes
from tests.surveys.taking.small import USUAL, change
from tests.taking import Participant, take_survey

FIELD = "/studies/small/field/"


def admitted(people):
    arrivals = [Participant(Client()) for _ in range(people)]
    return [one for one in arrivals if "stamp" in one.open("/s/small/", {"consent": "yes"}).hidden]


def let_places_lapse():
    Response.objects.update(page_shown_at=F("page_shown_at") - PLACE_HELD_FOR)


def go_as_far_as_allowed(person):
    while "stamp" in person.page.hidden:
        person.answer_page(**USUAL)
    return person.page


def test_people_part_way_hold_places_so_a_rush_ends_on_the_target(small):
    change(small, target_completes=4)
    for person in admitted(12):
        person.finish(**USUAL)
    assert valid_completes(small).count() == 4


@pytest.mark.parametrize("answers", [{"age": 2}, {"check1": 1, "check2": 1}])
def test_a_place_comes_free_when_its_holder_does_not_count(small, answers):
    change(small, target_completes=1)
    (person,) = admitted(2)
    person.finish(**USUAL | answers)
    assert len(admitted(2)) == 1


def test_people_who_come_back_late_pass_the_target_by_a_tenth_at_most(small):
    change(small, target_completes=20)
    late = admitted(20)
    let_places_lapse()
    prompt = admitted(25)
    pages = [go_as_far_as_allowed(person) for person in [*late, *prompt]]
    assert (len(prompt), valid_completes(small).count()) == (20, 22)
    assert sum("Your place went to someone else" in page.html for page in pages) == 18


def test_a_study_closed_at_its_target_says_who_may_finish_and_can_be_closed(owner_client, small):
    person, other = admitted(2)
    take_survey("/s/small/", Client(), **USUAL)
    change(small, target_completes=1)
    apply_schedules()
    page = owner_client.get(FIELD).text
    assert "People part-way can still finish" in page
    assert 'id="close"' in page
    person.finish(**USUAL)
    page = owner_client.post(FIELD + "state/", {"state": "closed"}, follow=True).text
    assert "Nobody can start or finish" in page
    assert 'id="close"' not in page
    assert "has closed" in other.answer_page(**USUAL).html


def test_setting_a_target_does_not_reopen_a_study_closed_by_hand(owner_client, small):
    (person,) = admitted(1)
    take_survey("/s/small/", Client(), **USUAL)
    owner_client.post(FIELD + "state/", {"state": "closed"})
    change(small, target_completes=1, opens_at=small.created_at)
    apply_schedules()
    assert "has closed" in person.answer_page(**USUAL).html


def test_fieldwork_says_when_an_open_study_admits_nobody(owner_client, small):
    admitted(1)
    change(small, target_completes=1)
    assert "Every remaining place is held" in owner_client.get(FIELD).text
    change(small, closes_at=small.created_at)
    assert "Nobody can start or finish" in owner_client.get(FIELD).text
