"""The questionnaire, how answers to it are stored and scored, and how versions pool."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from surveys.core.codes import pack_seconds, unpack_seconds, with_answers
from surveys.core.dataset import Dataset, stack_page_seconds
from surveys.core.instruments import load_template
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.scores import scale_scores
from surveys.core.scoring import Scoring
from surveys.models import Version
from surveys.studies.datasets import pool_answers
from tests.surveys.core.questionnaires import pets, questionnaires

FORM = load_template("persense")


@given(questionnaires())
def test_a_questionnaire_survives_storage(questionnaire):
    stored = questionnaire.model_dump(mode="json", exclude_defaults=True)
    assert Questionnaire.model_validate(stored) == questionnaire


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("pet", {"options": []}, "no options"),
        ("talk", {"options": [Option(code=1, label="Pass", declines=True)]}, "counts as an"),
        ("pet", {"role": "text"}, "has no options"),
        ("pet", {"options": [Option(code=2, label=label) for label in "ab"]}, "the code 2"),
        ("pet", {"role": "attention", "expected": 9}, "needs `expected`"),
        ("pet", {"key": "talk"}, "two questions"),
        ("talk_again", {"repeats": "walks"}, "same options"),
        ("walks", {"show_if": {"key": "pet", "codes": [7]}}, "does not have"),
    ],
)
def test_an_inconsistent_questionnaire_cannot_exist(key, change, message):
    form = pets()
    with pytest.raises(ValidationError, match=message):
        form.replace(questions=[q.replace(**change) if q.key == key else q for q in form.questions])


@pytest.mark.parametrize(
    ("values", "points"), [("025", [0, 2, 5]), ("520", [1, 2, 3]), ("abc", [1, 2, 3])]
)
def test_points_are_values_when_those_are_numbers_in_order_and_else_ranks(values, points):
    options = [Option(code=n, label=v, source_value=v) for n, v in enumerate(values, start=1)]
    options.append(Option(code=9, label="Pass", declines=True))
    assert list(Question(key="q", text="?", options=options).points.values()) == points


@given(st.binary(min_size=9, max_size=9), st.dictionaries(st.integers(0, 8), st.integers(0, 255)))
def test_setting_answers_touches_no_other_position(answers, changes):
    expected = [changes.get(position, code) for position, code in enumerate(answers)]
    assert list(with_answers(answers, changes)) == expected


@given(st.lists(st.lists(st.floats(0, 4096, width=32), max_size=5), max_size=5))
def test_page_times_survive_packing_and_stacking(people):
    packed = [pack_seconds(seconds) for seconds in people]
    assert [list(unpack_seconds(one)) for one in packed] == people
    assert [row[~np.isnan(row)].tolist() for row in stack_page_seconds(packed)] == people


@given(st.integers(0, 2**32))
def test_scores_are_keyed_means_and_need_eight_of_ten_items(seed):
    shape = (8, len(FORM.questions))
    codes = np.random.default_rng(seed).integers(0, 6, shape, dtype=np.uint8)
    scores = scale_scores(Dataset(FORM, np.arange(8), codes))
    for trait in "OCEAN":
        for row, score in zip(codes.tolist(), scores[trait], strict=True):
            given_answers = zip(FORM.questions, row, strict=True)
            scale = FORM.scoring.scale(trait)
            own = [(q.key, c) for q, c in given_answers if q.key in scale.items and c]
            keyed = [6 - c if key in scale.reversed else c for key, c in own]
            expected = sum(keyed) / len(keyed) if len(keyed) >= 8 else np.nan
            assert score == pytest.approx(expected, nan_ok=True)


@st.composite
def versions(draw):
    def some(values):
        return draw(st.lists(st.sampled_from(values), min_size=1, unique=True))

    questions = [
        Question(
            key=key,
            text=key,
            options=[Option(code=c, label=f"{key}{c}") for c in some(range(1, 5))],
        )
        for key in some("abcde")
    ]
    return Questionnaire(title="T", questions=questions)


@given(st.lists(versions(), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_pooling_keeps_every_answer_under_its_own_key_and_label(forms, random):
    stored = [Version(pk=pk, definition=form.as_stored()) for pk, form in enumerate(forms)]
    taken = [random.randrange(len(forms)) for _ in range(6)]
    people = [{q.key: random.choice(q.options) for q in forms[pk].questions} for pk in taken]
    answers = [bytes(option.code for option in person.values()) for person in people]
    dataset = pool_answers(stored, Scoring(), range(6), taken, answers, [b""] * 6)
    for person, row in zip(people, dataset.codes, strict=True):
        pooled = zip(dataset.questionnaire.questions, row, strict=True)
        decoded = {question.key: question.labels[code] for question, code in pooled if code}
        assert decoded == {key: option.label for key, option in person.items()}


def test_pooling_takes_the_newest_wording_and_puts_a_dropped_option_back_in_place():
    newer = pets('"Cat", "Dog", "Fish"', '{code=2, label="Dog"}, {code=3, label="Goldfish"}')
    assert list(pool([pets(), newer]).question("pet").labels.values()) == ["Cat", "Dog", "Goldfish"]


def test_pooled_scores_need_most_of_the_items_of_each_persons_own_version():
    ten = FORM.items_of(scale := FORM.scoring.scale("O"))
    forms = [FORM.replace(questions=ten[:count]) for count in (10, 5)]
    stored = [Version(pk=pk, definition=form.as_stored()) for pk, form in enumerate(forms)]
    keyed_four = bytes(2 if item.key in scale.reversed else 4 for item in ten)
    answers = [keyed_four, keyed_four[:5] + bytes(5), keyed_four[:5], keyed_four[:3] + bytes(2)]
    dataset = pool_answers(stored, FORM.scoring, range(4), [0, 0, 1, 1], answers, [b""] * 4)
    np.testing.assert_equal(scale_scores(dataset)["O"], [4, np.nan, 4, np.nan])
    assert scale_scores(dataset.take(slice(2, 3)))["O"].tolist() == [4]
