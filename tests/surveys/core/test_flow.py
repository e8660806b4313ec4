from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from surveys.core.codes import with_answers, with_numbers
from surveys.core.conditions import Answer, Condition
from surveys.core.dataset import read_answers
from surveys.core.flow import Flow
from surveys.core.orders import shown_places
from surveys.core.paging import page_slots, shown_order
from surveys.core.question import TICKED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route, VersionLayout, route_for
from surveys.core.sections import Group, Randomiser, Section
from surveys.core.values import Value, with_values
from tests.experiment import EXPERIMENT, STEPS, chose, options

LAYOUT, AT = VersionLayout(EXPERIMENT), EXPERIMENT.positions


def route_of(seed=0, age=30, **codes):
    answers = with_answers(bytes(EXPERIMENT.answer_bytes), {AT[k]: c for k, c in codes.items()})
    return Route(LAYOUT, seed, with_numbers(answers, EXPERIMENT.number_offsets, {AT["age"]: age}))


def keys_shown(route):
    return [route.layout.questions[position].key for page in route.pages for position in page]


def test_an_early_ending_hides_everything_after_it():
    route = route_of(age=17)
    assert route.flow.ending.key == "too_young"
    assert route.shown == [0]
    assert AT["frame"] in route.hidden
    assert route_of(age=18).flow.ending is None


def test_an_assignment_decides_sections_and_wording():
    gain, loss = route_of(frame=1), route_of(frame=2)
    assert set(keys_shown(loss)) - set(keys_shown(gain)) == {"regret"}
    assert gain.flow.piped(EXPERIMENT.question("story").text) == "If you stop now, you keep $5."
    assert loss.flow.piped(EXPERIMENT.question("story").text) == "If you stop now, you lose $5."
    assert loss.shown_answers()[AT["outcome"]] == 2


def test_a_group_pipes_its_ticked_choices():
    assert route_of(pets_cat=TICKED, pets_dog=TICKED).flow.piped("{{pets}}") == "A cat, A dog"


def test_a_box_is_on_the_page_but_counts_only_beside_its_option():
    assert "job_other" in keys_shown(route_of(job=1))
    assert AT["job_other"] in route_of(job=1).hidden
    assert AT["job_other"] not in route_of(job=3).hidden


def test_random_numbers_and_section_orders_are_even():
    routes = [route_of(seed) for seed in range(600)]
    drawn = Counter(route.flow.answer_to("anchor").text for route in routes)
    assert sorted(drawn) == list("123456")
    assert min(drawn.values()) > 70
    mood_first = sum(route.page_ids == sorted(route.page_ids) for route in routes)
    assert 250 < mood_first < 350


def test_stored_answers_read_back_with_what_was_shown():
    routes = [route_of(age=17.5), route_of(frame=2, regret=1), route_of(age=None, frame=1)]
    answers = [route.shown_answers() for route in routes]
    for not_shown in ([route.not_shown() for route in routes], [b""] * 3):
        dataset = read_answers(EXPERIMENT, np.arange(3), answers, not_shown)
        np.testing.assert_array_equal(dataset.values("age"), [17.5, 30, np.nan])
        assert dataset.shown[:, AT["regret"]].tolist() == [False, True, False]
        assert dataset.shown[:, AT["mood_1"]].tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("operator", "value", "text", "expected"),
    [
        ("equals", "5", "5.0", True),
        ("equals", "blue", " Blue ", True),
        ("contains", "LU", "blue", True),
        ("above", "9", "10", True),
        ("at_most", "9", "", False),
        ("answered", "", "0", True),
    ],
)
def test_comparisons(operator, value, text, expected):
    condition = Condition(key="a", operator=operator, value=value)
    opposite = Condition(operator="any", parts=[condition], negated=True)
    assert condition.holds(lambda key: Answer(text=text)) is expected
    assert opposite.holds(lambda key: Answer(text=text)) is not expected


@pytest.mark.parametrize(
    ("key", "change", "problem"),
    [
        ("age", {"show_if": chose("job", 1)}, "does not come before it"),
        ("age", {"text": "{{job}}"}, "pipes in 'job'"),
        ("regret", {"show_if": chose("job", 9)}, "option that 'job' does not have"),
        ("age", {"section": "last"}, "stands after a section"),
        ("pets_dog", {"group": ""}, "is a tick"),
        ("habit_2", {"show_if": chose("habit_1", 1)}, "its own group"),
        ("comment", {"box_for": chose("job", 3)}, "follows that option"),
    ],
)
def test_parts_that_do_not_fit_are_refused(key, change, problem):
    questions = [one.replace(**change) if one.key == key else one for one in EXPERIMENT.questions]
    with pytest.raises(ValidationError, match=problem):
        EXPERIMENT.replace(questions=questions)


@st.composite
def shuffled_questionnaires(draw):
    sections, groups, questions = [], [], []
    for name in "abcde":
        subset = draw(st.sampled_from([None, None, 1, 2]))
        shuffle = bool(subset) or draw(st.booleans())
        size = draw(st.integers(0, 3))
        sections.append(Section(key=name, shuffle=shuffle, subset=subset, page_size=size))
        for block, rows in enumerate(
            draw(st.lists(st.integers(1, 3), min_size=name == "a", max_size=4))
        ):
            group = f"{name}{block}" if rows > 1 else ""
            groups += [Group(key=group, shuffle=draw(st.booleans()))] if group else []
            fields = {"text": "?", "options": STEPS, "section": name, "group": group}
            questions += [Question(key=f"{name}{block}_{row}", **fields) for row in range(rows)]
    randomisers = [
        Randomiser(key="outer", arms=[["a", "b", "c"], ["d"]], subset=draw(st.none() | st.just(1))),
        Randomiser(key="inner", arms=[["a"], ["b"]]),
    ]
    parts = {"sections": sections, "groups": groups, "randomisers": randomisers}
    return Questionnaire(title="Shuffled", questions=questions, **parts)


@given(shuffled_questionnaires(), st.integers(0, 2**31 - 1))
def test_pages_and_exports_agree_on_the_order(questionnaire, seed):
    order = shown_order(questionnaire, seed)
    assert shown_places(questionnaire, np.array([seed]))[0].argsort().tolist() == order
    route = Route(VersionLayout(questionnaire), seed, bytes(questionnaire.answer_bytes))
    assert [p for page in route.pages for p in page] == [p for p in order if p not in route.hidden]
    assert sorted(route.page_ids) == list(range(len(page_slots(questionnaire))))
    for page, section in zip(route.pages, route.sections, strict=True):
        assert {questionnaire.questions[position].section for position in page} <= {section.key}


def test_a_long_chain_of_pipes_is_followed():
    labels = ["end", *(f"{{{{v{n}}}}}" for n in range(400))]
    chain = [
        Question(key=f"v{n}", text="V", kind="derived", options=options(label))
        for n, label in enumerate(labels)
    ]
    questionnaire = Questionnaire(title="T", markdown=True, questions=chain)
    route = Route(VersionLayout(questionnaire), 0, bytes(len(chain)))
    assert route.flow.piped("{{v400}}") == "end"


class ThoroughFlow(Flow):
    def _reach_unconditional(self, positions):
        assert all(self._visit(position, is_open=True) for position in positions)


@st.composite
def branching_questionnaires(draw):
    """Shuffled ones, in which some sections, groups, questions and options look back."""
    plain, chance = draw(shuffled_questionnaires()), draw(st.randoms(use_true_random=True))
    starts = {one.key: positions.start for one, positions in plain.section_runs}
    starts |= {key: plain.positions[rows[0].key] for key, rows in plain.rows.items()}

    def sometimes(start):
        if start and chance.random() < 0.2:
            return chose(chance.choice(plain.questions[:start]).key, chance.randint(1, 3))
        return None

    def varied(start, question):
        pipe, offered = sometimes(start), sometimes(start)
        return question.replace(
            text=f"{{{{{pipe.key}}}}}" if pipe else "?",
            show_if=sometimes(start),
            options=[*STEPS[:2], STEPS[2].replace(when=offered)],
        )

    endings = [None] * 7 + ["complete"]
    return plain.replace(
        markdown=True,
        sections=[
            one.replace(show_if=sometimes(starts[one.key]), ends=chance.choice(endings))
            for one in plain.sections
        ],
        groups=[one.replace(show_if=sometimes(starts[one.key])) for one in plain.groups],
        questions=[varied(starts.get(q.group, at), q) for at, q in enumerate(plain.questions)],
    )


@settings(max_examples=80)
@given(
    branching_questionnaires() | shuffled_questionnaires() | st.just(EXPERIMENT),
    st.integers(0, 2**31 - 1),
)
def test_the_quick_way_gives_the_route_that_visiting_every_question_does(questionnaire, seed):
    def outcome(flow):
        read = [flow.answer_to(key) for key in (*questionnaire.positions, *questionnaire.rows)]
        pages = [list(block) for _, _, blocks in flow.walked for block in blocks]
        return pages, list(flow.reached), read, flow.ending, flow.answers, flow.not_shown()

    layout, chance = VersionLayout(questionnaire), Random(seed)
    # People who share a seed also share whatever is cached for it.
    for _ in range(3):
        values = {
            at: Value(number=chance.randrange(40))
            if question.is_number
            else Value(chance.choice([0, *question.labels]))
            for at, question in enumerate(questionnaire.questions)
        }
        answers = with_values(questionnaire, bytes(questionnaire.answer_bytes), values)
        thorough = ThoroughFlow(questionnaire, layout.tree, seed, answers, {})
        assert outcome(route_for(layout, seed, answers, {}).flow) == outcome(thorough)
