"""What someone with a panel ID alone can tell of the answers that decide a survey's branches."""

import re

import pytest
from django.test import Client

from surveys.core.conditions import Condition
from surveys.core.question import Option
from surveys.core.sections import Group
from surveys.taking import limited
from surveys.taking.snapshots import find_response
from tests.experiment import asked, chose, options
from tests.surveys.taking.small import autosave, held, response_of, start
from tests.taking import Participant

pytestmark = pytest.mark.django_db
ENTRY = "/s/e/?PROLIFIC_PID=p1"
YES_NO = options("Yes", "No")
ILL = asked("ill", "Ill?", options=YES_NO)
SINCE = asked("since", "Ill for long?", options=YES_NO, show_if=chose("ill", 1))
LAST = asked("last", "Well today?", options=YES_NO, page_break=True)


def from_panel(client, *questions, **parts):
    return start(*questions, client=client, query="?PROLIFIC_PID=p1", markdown=True, **parts)


def by_id_alone(entry=ENTRY):
    visitor = Participant(Client())
    visitor.open(entry)
    return visitor


def is_refused():
    page = by_id_alone().page
    return page.status == 403 and "/r/" not in page.html


def derived(key, label, when=None, **fields):
    return asked(key, key, "derived", options=[Option(code=1, label=label, when=when)], **fields)


def test_it_is_shown_no_value_that_was_derived_from_an_answer(client):
    person = from_panel(
        client,
        ILL,
        asked("arm", "Arm", "assignment", options=options("Blue")),
        derived("first", "Patient", chose("ill", 1)),
        derived("second", "Inmate", chose("first", 1)),
        derived("colour", "Azure", chose("arm", 1)),
        asked("last", "{{first}} {{second}} {{arm}} {{colour}}", "number"),
    )
    assert "Patient Inmate Blue Azure" in person.send({"q-ill": 1}).html
    assert "[your earlier answer] [your earlier answer] Blue Azure" in by_id_alone().page.html


def test_a_participant_on_a_new_device_finishes_their_own_branch(client):
    person = from_panel(client, ILL, SINCE, LAST)
    person.answer_page(ill=1)
    by_id_alone().finish(since=2, last=1)
    assert held(person) == {"ill": 1, "since": 2, "last": 1}
    assert response_of(person).status == "complete"


def test_a_branch_that_lies_behind_leaves_no_trace(client):
    def everything_seen(ill):
        entry = f"/s/e/?PROLIFIC_PID=ill{ill}"
        (person := Participant(Client())).start(entry)
        while "q-last" not in person.page.questions:
            person.answer_page(ill=ill)
        visitor = by_id_alone(entry)
        seen = [visitor.page.html]
        for path in ("2/", "2/save/", "3/"):
            for form in (None, {}, {"q-since": 1}, {"q-since": 9}, {"back": 1}):
                seen.append(visitor.request(visitor.link + path, form))
        return re.sub(r'/r/[^/]+/|type="hidden"[^>]*', "", str(seen))

    from_panel(client, ILL, SINCE, LAST)
    assert everything_seen(ill=1) == everything_seen(ill=2)


def test_a_text_sent_to_a_page_that_lies_behind_is_handed_back(client):
    person = from_panel(client, asked("story", "Story?", "long_text"), LAST)
    visitor = by_id_alone()
    first = visitor.page
    person.send({"q-story": "Mine"})
    page = visitor.open(first.url, first.hidden | {"q-story": "A long tale"})
    assert (page.status, "A long tale" in page.html, "Mine" in page.html) == (409, True, False)
    assert held(person) == {"story": "Mine"}


SECRET = ILL | {"sensitive": True}
IS_YES = Condition(key="copy", operator="equals", value="Yes")
CARRIED = [Option(code=1, label="Pills", when=chose("ill", 1)), Option(code=2, label="Rest")]
SAME = Condition(key="again", operator="equals", value="{{ill}}")
TELLING = {
    "a branch": [SECRET, SINCE],
    "a carried option": [SECRET, asked("cure", "Cure?", options=CARRIED)],
    "a check": [SECRET, asked("again", "Again?", "short_text", valid_if=SAME)],
    "a piped label": [SECRET, derived("copy", "{{ill}}"), SINCE | {"show_if": IS_YES}],
    "a derived value": [
        ILL,
        derived("patient", "Patient", chose("ill", 1), sensitive=True),
        SINCE | {"show_if": chose("patient", 1)},
    ],
}


@pytest.mark.parametrize("answer", [1, 2])
@pytest.mark.parametrize("way", TELLING)
def test_it_is_refused_once_a_sensitive_answer_could_be_told(client, way, answer):
    person = from_panel(client, *TELLING[way], LAST)
    assert "Ill?" in by_id_alone().page.html
    person.send({"q-ill": answer})
    assert is_refused()
    assert person.open(ENTRY).questions


@pytest.mark.parametrize("ticks", [{}, {"q-ill": 2}])
def test_the_refusal_does_not_tell_whether_a_sensitive_box_was_ticked(client, ticks):
    tick = asked("ill", "Ill", "tick", group="g", sensitive=True, required=False)
    follow_up = SINCE | {"show_if": chose("ill", 2)}
    person = from_panel(client, tick, follow_up, LAST, groups=[Group(key="g", kind="several")])
    person.send(ticks)
    assert is_refused()


@pytest.mark.parametrize("saved_by", ["autosave", "page", "last page"])
def test_a_link_made_before_a_sensitive_answer_stops_working(client, saved_by):
    person = from_panel(client, SECRET, SINCE)
    visitor = by_id_alone()
    if saved_by == "autosave":
        autosave(person, {"q-ill": 1})
    else:
        person.send({"q-ill": 1 if saved_by == "page" else 2})
    assert visitor.open(visitor.link).status == 404


def test_no_link_is_made_from_a_reading_that_an_answer_has_overtaken(client):
    person = from_panel(client, SECRET, SINCE)
    before = find_response(response_of(person).token)
    person.send({"q-ill": 1})
    assert limited.issue_link(before) is None


def test_it_follows_a_sensitive_answer_of_its_own(client):
    person = from_panel(client, SECRET, SINCE, LAST)
    by_id_alone().finish(ill=1, since=2, last=1)
    assert held(person) == {"ill": 1, "since": 2, "last": 1}


FIRST = asked("first", "Adult?", options=YES_NO)
AHEAD = {
    "a choice": SECRET | {"page_break": True},
    "a piped label": SECRET | {"options": options("{{first}}", "No")},
    "a tick": asked("ill", "Ill", "tick", group="g", sensitive=True, show_if=chose("first", 1)),
}


@pytest.mark.parametrize("way", AHEAD)
def test_it_works_while_the_sensitive_question_lies_ahead(client, way):
    groups = [Group(key="g", kind="several")] if way == "a tick" else []
    person = from_panel(client, FIRST, AHEAD[way], SINCE, groups=groups)
    visitor = by_id_alone()
    person.send({"q-first": 1})
    assert "q-ill" in visitor.open(visitor.link).html
    assert "q-ill" in by_id_alone().page.html
