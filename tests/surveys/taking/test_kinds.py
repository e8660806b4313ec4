"""Each kind of question, answered as a browser without JavaScript would."""

import re

import pytest
from django.test import Client

from surveys.core.question import Option
from surveys.core.sections import Group, Section
from surveys.taking.preview import preview_html, preview_route
from tests.any_survey import take_any_survey
from tests.experiment import AGE, EXPERIMENT, RATING, asked, chose, options
from tests.surveys.taking.small import autosave, held, open_study, response_of, start
from tests.taking import Participant

pytestmark = pytest.mark.django_db
DECLINE = [Option(code=1, label="Prefer not to say", declines=True)]
JOB = (
    asked("job", "Job?", options=options("Study", "Work", "Other")),
    asked("which", "Which?", "short_text", box_for=chose("job", 3)),
)


def rows(kind, count=3, **fields):
    return [asked(f"r{n}", f"Row {n}", kind, group="g", **fields) for n in range(1, count + 1)]


def send(person, **fields):
    """The messages that came back."""
    page = person.send({f"q-{key}": value for key, value in fields.items()})
    return re.findall(r'class="field-error"[^>]*>([^<]*)', page.html)


@pytest.mark.parametrize("seed", range(4))
def test_the_whole_experiment_is_stored_as_it_was_answered(client, seed):
    open_study(EXPERIMENT)
    person = take_any_survey("/s/e/?referrer=poster", EXPERIMENT, client, seed, age=30)
    stored = {key: str(value).removesuffix(".0") for key, value in held(person).items()}
    assert {key: value for key, value in person.given.items() if value}.items() <= stored.items()
    assert (stored["referrer"], response_of(person).status) == ("poster", "complete")
    assert ("regret" in stored) == (stored["frame"] == "2") == (stored["outcome"] == "2")
    assert "age,How old are you?,30,30" in person.request(person.link + "answers.csv")[2]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("121", "from 0 to 120"), ("30,5", "whole number"), ('"><b>', "in digits"), ("", "a number")],
)
def test_a_number_that_does_not_fit_is_handed_back_with_the_other_answers(client, typed, message):
    person = start(
        asked("age", "Age?", "number", **AGE | {"role": "question"}), *JOB, client=client
    )
    assert message in send(person, age=typed, job=3, which="Art")[0]
    shown = {name: question.value for name, question in person.page.questions.items()}
    assert shown == {"q-age": typed, "q-job": "3", "q-which": "Art"}
    assert not send(person, age="30 years", job=3, which="Art")
    assert held(person) == {"age": 30, "job": 3, "which": "Art"}


def test_the_highest_code_is_a_choice_and_not_a_number(client):
    person = start(asked("c", "?", options=[Option(code=255, label="Last")]), client=client)
    assert (send(person, c=255), response_of(person).answers) == ([], bytes([255]))


def test_a_german_study_shows_and_takes_a_decimal_comma(client):
    person = start(asked("n", "Größe?", "number"), client=client, language="de")
    assert autosave(person, {"q-n": "1,825"}) == 204
    assert (held(person), person.open(person.link).questions["q-n"].value) == (
        {"n": 1.825},
        "1,825",
    )


def test_a_number_can_be_declined_but_not_both_given_and_declined(client):
    person = start(asked("n", "Income?", "number", options=DECLINE), client=client)
    autosave(person, {"q-n": "1"})
    assert "only one answer" in person.send({"q-n": "1", "no-n": 1}).html
    person.send({"q-n": "", "no-n": 1})
    assert (held(person), response_of(person).status) == ({"n": 1}, "complete")
    assert "Prefer not to say" in person.request(person.link + "answers.csv")[2]


def test_an_untouched_slider_sends_no_answer(client):
    person = start(asked("s", "How much?", "slider", minimum=0, maximum=10), client=client)
    assert "name=" not in re.search('<input type="range"[^>]*>', person.page.html)[0]
    assert send(person, s=person.page.questions["q-s"].value) == ["Choose an answer."]
    assert (send(person, s="0"), held(person)) == ([], {"s": 0})


@pytest.mark.parametrize(
    ("count", "layout", "is_dropdown"),
    [(15, "auto", False), (16, "auto", True), (40, "list", False), (2, "dropdown", True)],
)
def test_a_long_list_is_a_drop_down_that_starts_empty(client, count, layout, is_dropdown):
    labels = options(*(f"Land {n}" for n in range(count)))
    person = start(asked("c", "Where?", options=labels, layout=layout), client=client)
    shown = person.page.questions["q-c"]
    assert ("<select" in person.page.html, len(shown.options)) == (is_dropdown, count)
    assert send(person, **({"c": shown.value} if is_dropdown else {})) == ["Choose an answer."]


def test_text_beside_an_option_that_is_not_chosen_is_kept_and_asked_about(client):
    person = start(asked("a", "First?", **RATING), *JOB, client=client)
    send(person, a=1)
    assert "empty the box" in send(person, job=1, which="Artist")[0]
    person.send({"back": 1})
    send(person, a=2)
    assert person.page.questions["q-which"].value == "Artist"
    assert send(person, job=3, which="") == ["Write an answer."]
    assert (send(person, job=1, which=""), held(person)) == ([], {"a": 2, "job": 1})


@pytest.mark.parametrize(
    ("ticked", "message"),
    [
        ("", "Choose at least 2."),
        ("1", "Choose at least 2."),
        ("1234", "Choose at most 3."),
        ("15", "“None” cannot go with another choice."),
        ("5", ""),
        ("24", ""),
    ],
)
def test_ticks_keep_to_their_limits(client, ticked, message):
    none = asked("r5", "None", "tick", group="g", exclusive=True)
    group = Group(key="g", text="Which?", kind="several", least=2, most=3)
    person = start(*rows("tick", 4), none, groups=[group], client=client)
    autosave(person, {"q-r3": 2})
    assert "".join(send(person, **{f"r{n}": 2 for n in ticked})) == message
    assert held(person) == {f"r{n}": 1 + (n in ticked) for n in "12345" if ticked}


@pytest.mark.parametrize(
    ("kind", "sent", "message", "stored"),
    [
        ("ranking", ["2", "2", "1"], "only once", [2, 2, 1]),
        ("ranking", ["2", "", "1"], "from 1 to 3", [2, 1]),
        ("ranking", ["2", "4", "1"], "from 1 to 3", [2, 4, 1]),
        ("ranking", ["2", "3", "1"], None, [2, 3, 1]),
        ("sum", ["2", "3", ""], "add up to 10. They came to 5.", [2, 3]),
        ("sum", ["12", "-2", "0"], "below 0", [12, -2, 0]),
        ("sum", ["9,7", "", "0.3"], None, [9.7, 0, 0.3]),
    ],
)
def test_places_and_shares_are_kept_but_must_fit_together(client, kind, sent, message, stored):
    group = Group(key="g", text="Share", kind=kind, total=10)
    person = start(*rows("number"), groups=[group], client=client)
    messages = send(person, **dict(zip(("r1", "r2", "r3"), sent, strict=True)))
    assert message in messages[0] if message else response_of(person).status == "complete"
    assert list(held(person).values()) == stored


def test_a_text_keeps_to_its_lengths_and_is_stored_meanwhile(client):
    person = start(asked("t", "Name?", "short_text", min_length=3, max_length=5), client=client)
    assert send(person, t="ab") == ["Write at least 3 characters. This has 2."]
    assert send(person, t="abcdef") == ["Shorten this to 5 characters. It has 6."]
    assert held(person) == {"t": "abcdef"}


def test_only_ratings_with_the_same_steps_share_a_matrix(client):
    other = RATING | {"options": options("No", "Yes")}
    ratings = [asked(key, key, **RATING) for key in "ab"] + [asked("c", "c", **other)]
    html = start(*ratings, client=client).page.html
    assert (html.count('class="matrix'), html.split('class="matrix')[1].count("Never")) == (1, 3)
    assert re.findall(r'/static/([^"]+)"', html)[1:] == [
        *("css/base.css", "css/taking.css", "js/taking.js")
    ]


def test_a_sections_words_stand_above_its_own_questions(client):
    sections = [Section(key="a", title="Mood", instructions="**Today**"), Section(key="b")]
    questions = [asked(key, key, section=key, **RATING) for key in "ab"]
    person = start(*questions, client=client, sections=sections, markdown=True)
    assert re.search("Mood</h2>.*<strong>Today</strong>", person.page.html, re.DOTALL)
    assert "Today" not in person.answer_page().html


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ({"q-n": 5}, {"q-n": 6}),
        ({"q-n": 5}, {"q-n": ""}),
        ({"q-n": 1}, {"no-n": 1}),
        ({"q-r1": 2}, {"q-r2": 2}),
        ({"q-r1": 2}, {}),
    ],
)
def test_a_stale_page_overwrites_no_kind_of_answer(client, newer, older):
    number = asked("n", "?", "number", options=DECLINE)
    person = start(number, *rows("tick"), groups=[Group(key="g", kind="several")], client=client)
    other_tab = Participant(Client())
    other_tab.open(person.page.url)
    autosave(other_tab, newer)
    before = held(person)
    assert autosave(person, older) == 409
    assert "was out of date" in person.send(older).html
    assert held(person) == before


def test_an_id_alone_neither_sees_nor_wipes_nor_pipes_earlier_answers(client):
    questions = [
        asked("name", "Name?", "short_text"),
        asked("n", "Income, {{name}}?", "number"),
        *rows("tick"),
    ]
    parts = {"groups": [Group(key="g", kind="several")], "markdown": True}
    person = start(*questions, client=client, query="?PROLIFIC_PID=p1", **parts)
    send(person, name="Zebulon")
    autosave(person, {"q-n": "98765", "q-r2": 2})
    stranger, before = Participant(Client()), held(person)
    stranger.open("/s/e/?PROLIFIC_PID=p1")
    assert "Income, [your earlier answer]?" in stranger.page.html
    for page in (stranger.page, stranger.send({"q-n": "many"})):
        assert not re.search("Zebulon|98765| checked", page.html)
    assert (autosave(stranger, {"q-n": ""}), held(person)) == (204, before)


def test_a_page_can_be_previewed_for_any_answers_without_a_response(django_assert_num_queries):
    with django_assert_num_queries(0):
        route = preview_route(EXPERIMENT, {"age": 30, "frame": 2})
        html = preview_html(route, route.shown[1])
    assert "If you stop now, you lose $5." in html
    assert not re.search("data-autosave|<button", html)
    assert len(preview_route(EXPERIMENT, {"age": 12}).shown) == 1
