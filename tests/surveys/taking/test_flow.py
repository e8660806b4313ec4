"""Conditions, endings, piping, least times and assignment, as participants meet them."""

import gc
import html
import math
import random
import re
import weakref
from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from surveys.core.codes import unpack_seconds
from surveys.core.conditions import Condition
from surveys.core.question import Option
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Randomiser, Section
from surveys.models import Response
from surveys.studies import responses
from surveys.studies.datasets import load_with_fields
from surveys.taking.preview import preview_html, preview_route
from tests.any_survey import answer_any_page, sit_out_least_time, take_any_survey
from tests.experiment import EXPERIMENT, asked, chose, options
from tests.surveys.taking.small import (
    autosave,
    change,
    held,
    open_study,
    response_of,
    start,
    statement,
)
from tests.taking import Participant

pytestmark = pytest.mark.django_db
YES_NO = {"options": options("Yes", "No")}
SURE = asked("sure", "Sure?", **YES_NO)
FACTORIAL = Questionnaire(
    title="Two by three",
    questions=[
        asked("a", "A", "assignment", options=options("One", "Two")),
        asked("first", "First?", **YES_NO),
        asked("b", "B", "assignment", options=options("X", "Y", "Z"), show_if=chose("first", 1)),
        asked("last", "Last?", **YES_NO),
    ],
)


def enter(url="/s/e/"):
    person = Participant(Client())
    person.start(url)
    return person


def go_back_in_time(person, seconds):
    own = Response.objects.filter(pk=response_of(person).pk)
    own.update(page_shown_at=F("page_shown_at") - timedelta(seconds=seconds))


def position(person):
    return re.search('id="position">([^<]*)', person.page.html)[1]


def test_an_early_ending_has_its_own_words_status_and_way_back(client):
    study = open_study(EXPERIMENT)
    change(study, panel={"kind": "prolific", "codes": {"complete": "C1", "screened_out": "S1"}})
    person = take_any_survey("/s/e/?PROLIFIC_PID=p1", EXPERIMENT, client, age=17)
    assert re.findall("Adults only|cc=..", person.page.html) == ["Adults only", "cc=S1"]
    assert (response_of(person).status, "frame" in held(person)) == ("screened_out", False)
    dataset, _ = load_with_fields(study, responses.counted(study))
    assert dataset.count_shown(
        [EXPERIMENT.question("age"), EXPERIMENT.question("risk")]
    ).tolist() == [1]
    assert bytes(response_of(person).not_shown)


@pytest.mark.parametrize("ends", ["complete", "screened_out"])
def test_a_link_parameter_can_end_the_survey_before_its_first_page(client, ends):
    is_over = Condition(key="wave", operator="equals", value="old")
    sections = [
        Section(key="link"),
        Section(key="over", show_if=is_over, ends=ends, closing="Wave {{wave}} is over."),
        Section(key="main"),
    ]
    questions = [
        asked("wave", "Wave", "parameter", section="link"),
        asked("q", "Well?", section="main", **YES_NO),
    ]
    parts = {"sections": sections, "markdown": True}
    person = start(*questions, client=client, query="?wave=OLD&other=1", **parts)
    assert "Wave OLD is over." in person.page.html
    assert (response_of(person).status, held(person)) == (ends, {"wave": "OLD"})
    assert person.open(person.link + "results/").status == 200
    assert person.open(person.link + "1/", {"q-q": 1}).status == 200
    assert list(enter("/s/e/?wave=new").page.questions) == ["q-q"]


def test_a_panels_id_can_be_piped_but_is_stored_with_the_identity_alone(client):
    questions = asked("PROLIFIC_PID", "ID", "parameter"), asked("q", "{{PROLIFIC_PID}}?", **YES_NO)
    person = start(*questions, client=client, query="?PROLIFIC_PID=p77", markdown=True)
    assert "<legend>p77?" in person.page.html
    person.finish(q=1)
    assert held(person) == {"q": 1}


def test_purging_the_id_that_every_page_hung_on_ends_the_survey(client):
    has_id = Condition(key="PROLIFIC_PID", operator="answered")
    questions = asked("PROLIFIC_PID", "ID", "parameter"), asked("q", "?", show_if=has_id, **YES_NO)
    person = start(*questions, client=client, query="?PROLIFIC_PID=p77")
    response_of(person).identity.delete()
    assert person.open(person.link).status == 200
    assert response_of(person).status == "complete"


def test_a_text_decides_a_question_and_is_piped_as_text(client):
    has_dog = Condition(key="pet", operator="contains", value="dog")
    questions = [
        asked("arm", "Arm", "assignment", options=options("Secret", "Secret too")),
        asked("pet", "Your pet?", "short_text"),
        asked("walk", "Walk *{{pet}}*?", options=options("{{pet}}", "No"), show_if=has_dog),
    ]
    person = start(*questions, client=client, markdown=True, debrief="Greet {{pet}}.")
    typed, shown = "<b>**Dog**<gap>{{arm}}", "&lt;b&gt;**Dog**&lt;gap&gt;{{arm}}"
    assert f"Walk <em>{shown}</em>?" in person.send({"q-pet": typed}).html
    assert "Secret" not in person.send({}).html + person.request(person.link + "answers.csv")[2]
    assert f"Greet {shown}." in person.finish().html


def test_an_option_is_offered_and_kept_only_while_its_condition_holds(client):
    ways = [Option(code=1, label="Walk"), Option(code=2, label="Drive", when=chose("car", 1))]
    questions = asked("car", "A car?", **YES_NO), asked("way", "How?", options=ways)
    person = start(*questions, client=client)
    person.answer_page(car=1)
    person.send({"q-way": 2, "back": 1})
    page = person.answer_page(car=2)
    assert (list(page.questions["q-way"].options), held(person)) == (["Walk"], {"car": 2})
    assert person.send({"q-way": 2}).status == 400


def test_a_wrong_answer_holds_a_person_back_even_if_it_was_only_autosaved(client):
    gist = asked("gist", "Free?", valid_if=chose("gist", 1), invalid_message="Reread.", **YES_NO)
    person = start(gist, asked("last", "Last?", page_break=True, **YES_NO), client=client)
    assert "Reread." in person.send({"q-gist": 2}).html
    person.send({"q-gist": 1})
    person.request(person.link + "1/save/", {"q-gist": 2})
    assert "q-gist" in person.answer_page().questions


def test_a_page_cannot_be_left_before_its_least_time_but_only_once(client):
    questions = [asked("a", "A?", least_seconds=60, **YES_NO), asked("t", "Why?", "long_text")]
    person = start(*questions, client=client)
    go_back_in_time(person, 20)
    page = person.send({"q-a": 2})
    assert "a little longer" in page.html
    assert 0 < int(re.search(r'data-wait="(\d+)', page.html)[1]) <= 40
    assert (held(person), person.open(person.link + "2/").url) == ({"a": 2}, person.link + "1/")
    sit_out_least_time(person)
    person.send({})
    assert "data-wait" not in person.send({"back": 1}).html
    assert "q-t" in person.send({}).questions


def test_a_page_turns_by_itself_in_the_time_left_unless_refused_or_returned_to(client):
    person = start(
        asked("a", "A?", most_seconds=60, **YES_NO), asked("t", "?", "long_text"), client=client
    )
    go_back_in_time(person, 20)
    assert 0 < int(re.search(r'data-seconds="(\d+)', person.open(person.page.url).html)[1]) <= 40
    assert "turning" not in person.send({}).html
    person.send({"q-a": 1})
    assert "turning" not in person.send({"back": 1}).html


def test_a_page_that_comes_up_late_must_be_seen_for_its_least_time(client):
    story = asked("story", "Read.", "display", least_seconds=60, show_if=chose("a", 1))
    person = start(asked("a", "A?", **YES_NO), story, asked("t", "?", "long_text"), client=client)
    person.answer_page(a=2)
    go_back_in_time(person, 100)
    person.request(person.link + "1/save/", {"q-a": 1})
    assert "Read." in person.answer_page().html
    assert "a little longer" in person.send({}).html


def test_page_times_are_stored_by_the_page_whatever_its_place(client):
    parts = {
        "sections": [Section(key="a"), Section(key="b")],
        "randomisers": [Randomiser(key="r", arms=[["a"], ["b"]])],
    }
    person = start(
        *(asked(key, key, section=key, **YES_NO) for key in "ab"), client=client, **parts
    )
    while "q-a" in person.page.questions:
        person = enter()
    go_back_in_time(person, 1000)
    person.answer_page()
    assert math.isnan(unpack_seconds(response_of(person).page_seconds)[0])
    person.answer_page()
    of_a, of_b = unpack_seconds(response_of(person).page_seconds)
    assert of_a < 1000 < of_b


@pytest.mark.parametrize(("frame", "steps"), [("Gain", 5), ("loss", 6)])
def test_progress_promises_nothing_that_is_undecided(client, frame, steps):
    study = open_study(EXPERIMENT)
    person, seen = enter(f"/s/e/test/{study.test_key}/?frame={frame}"), []
    while "stamp" in person.page.hidden:
        seen.append((position(person), ">Finish<" in person.page.html))
        answer_any_page(person, EXPERIMENT, age=30)
    later = [(f"Page {step} of {steps}", step == steps) for step in range(2, steps + 1)]
    assert seen == [("Page 1 of about 6", False), *later]


def test_a_page_that_may_not_be_the_last_does_not_say_finish(client):
    follow_up = asked("b", "B?", show_if=chose("a", 1), **YES_NO)
    person = start(asked("a", "A?", **YES_NO), follow_up, client=client)
    assert (position(person), ">Finish<" in person.page.html) == ("Page 1 of about 2", False)


def enter_together(count, draw):
    """Their cells, by person. Nobody has finished."""
    people = [enter() for _ in range(count)]
    for person in draw.sample(people, count):
        person.answer_page(first=1)
    return {person: (held(person)["a"], held(person)["b"]) for person in people}


def test_cells_stay_balanced_while_people_overlap_and_drop_out():
    open_study(FACTORIAL)
    draw = random.Random(0)
    cells = enter_together(12, draw)
    assert list(Counter(cells.values()).values()) == [2] * 6
    dropped = draw.sample(list(cells), 5)
    for person in cells:
        go_back_in_time(person, 3600) if person in dropped else person.finish()
    assert Counter(enter_together(5, draw).values()) == Counter(map(cells.get, dropped))


def test_the_balance_carries_over_to_a_new_version():
    study = open_study(FACTORIAL)
    enter(), enter(), enter()
    Response.objects.update(answers=bytes([1, 0, 0, 0]))
    moved = FACTORIAL.replace(questions=[asked("p", "P", "parameter"), *FACTORIAL.questions])
    study.versions.create(number=2, definition=moved.as_stored(), published_at=timezone.now())
    assert [held(enter())["a"] for _ in range(3)] == [2, 2, 2]


def test_a_condition_is_drawn_on_reaching_it_and_cannot_be_drawn_again():
    open_study(FACTORIAL)
    person = enter()
    autosave(person, {"q-first": 1})
    assert held(person).keys() == {"a", "first"}
    person.answer_page(first=1)
    drawn = held(person)
    for first in (2, 1) * 5:
        person.send({"back": 1})
        person.answer_page(first=first)
    assert held(person) == drawn
    person.send({"back": 1})
    person.finish(first=2)
    assert held(person).keys() == {"a", "first", "last"}


def test_test_runs_may_force_a_condition_and_are_not_counted():
    study = open_study(FACTORIAL)
    test_link = f"/s/e/test/{study.test_key}/"
    assert [held(enter(test_link + "?a=two"))["a"] for _ in range(4)] == [2] * 4
    assert sorted(held(enter("/s/e/?a=One"))["a"] for _ in range(4)) == [1, 1, 2, 2]
    assert "are: One, Two." in Participant(Client()).open(test_link + "?a=three").html


def test_a_link_parameter_may_be_called_result(client):
    open_study(Questionnaire(title="T", questions=[asked("result", "R", "parameter"), SURE]))
    person = Participant(client)
    action = re.search('action="([^"]*)', person.open("/s/e/?result=declined").html)[1]
    person.open(html.unescape(action), {"consent": "yes"})
    assert held(person) == {"result": "declined"}


def test_nobody_answers_past_an_assignment_that_a_changed_answer_brought_up(client):
    last = FACTORIAL.question("last").replace(page_break=True)
    person = start(*FACTORIAL.questions[:3], last, client=client)
    person.answer_page(first=2)
    person.request(person.link + "1/save/", {"q-first": 1})
    assert list(person.open(person.link).questions) == ["q-first"]
    assert (list(person.send({}).questions), "b" in held(person)) == (["q-last"], True)


def test_an_untouched_sum_without_a_total_stores_no_zeros(client):
    rows = [asked(key, key, "number", group="hours", required=False) for key in ("work", "play")]
    person = start(*rows, client=client, groups=[{"key": "hours", "kind": "sum"}])
    person.send({"q-work": "", "q-play": ""})
    assert (response_of(person).status, held(person)) == ("complete", {})


def test_the_instructions_above_statements_can_pipe(client):
    name, item = asked("name", "Who?", "short_text"), statement("kind")
    person = start(name, item, client=client, markdown=True, item_instructions="Rate {{name}}.")
    assert "Rate Al." in person.send({"q-name": "Al"}).html


@pytest.mark.parametrize("questionnaire", [EXPERIMENT, Questionnaire(title="T", questions=[SURE])])
def test_nothing_holds_on_to_a_previews_questionnaire(questionnaire):
    route = preview_route(questionnaire, {})
    assert "<legend>" in preview_html(route, route.shown[0])
    layout = weakref.ref(route.layout)
    del route
    gc.collect()
    assert layout() is None
