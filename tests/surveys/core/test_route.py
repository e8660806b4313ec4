import math

from hypothesis import given
from hypothesis import strategies as st

from surveys.core.instruments import load_template, numbered_options
from surveys.core.paging import option_order
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route, VersionLayout

SEEDS = st.integers(0, 2**31 - 1)


@st.composite
def questionnaires(draw):
    questions = []
    for number in range(draw(st.integers(1, 12))):
        earlier = draw(st.none() | st.integers(0, number - 1)) if number else None
        questions.append(
            Question(
                key=str(number),
                text="?",
                role=draw(st.sampled_from(["item", "question", "demographic"])),
                ordered=draw(st.booleans()),
                options=numbered_options(["a", "b"]),
                show_if=None if earlier is None else {"key": str(earlier), "codes": [1]},
            )
        )
    size = draw(st.integers(1, 5))
    return Questionnaire(title="t", questions=questions, page_size=size, shuffle_items=True)


@given(questionnaires(), SEEDS, st.randoms())
def test_walking_the_pages_asks_exactly_the_questions_that_apply(questionnaire, seed, random):
    layout, answers, page = VersionLayout(questionnaire), bytearray(len(questionnaire.questions)), 0
    while page is not None:
        for position in Route(layout, seed, bytes(answers)).pages[page]:
            assert not answers[position]
            answers[position] = random.choice([1, 2])
        page = Route(layout, seed, bytes(answers)).after(page)
    for question, code in zip(questionnaire.questions, answers, strict=True):
        assert bool(code) == (not question.show_if or answers[int(question.show_if.key)] == 1)


@given(SEEDS)
def test_shuffling_options_keeps_scales_in_order_and_declining_last(seed):
    questionnaire, moved = load_template("persense").replace(shuffle_options=True), 0
    for position, question in enumerate(questionnaire.questions):
        shown = tuple(option_order(questionnaire, position, seed))
        assert sorted(shown, key=question.options.index) == list(question.options)
        assert list(shown) == sorted(shown, key=lambda option: option.declines)
        assert shown == question.options or not question.ordered
        moved += shown != question.options
    assert moved


def test_time_left_falls_with_each_page_and_follows_the_persons_pace():
    layout = VersionLayout(load_template("persense"))
    route = Route(layout, 0, bytes(len(layout.questions)))
    left = [route.progress(page, []).minutes_left for page in route.shown]
    assert left == sorted(left, reverse=True)
    assert (left[0], left[-1]) == (layout.minutes, 1)
    quick, slow = (route.progress(3, times) for times in ([5, math.nan, 5], [500] * 3))
    assert quick.minutes_left < left[3] < slow.minutes_left
