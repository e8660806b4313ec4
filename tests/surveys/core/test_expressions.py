import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.conditions import Condition
from surveys.core.errors import InputError
from surveys.core.expressions import read_condition, write_condition
from surveys.core.study_file import read_questionnaire, write_questionnaire
from tests.experiment import EXPERIMENT, chose
from tests.surveys.core.test_flow import shuffled_questionnaires

QUESTIONS = {question.key: question for question in EXPERIMENT.questions}
VALUES = st.sampled_from(["18", "-2.5", "007", "1e3", "-0", "{{risk}}", "a {{age}}"]) | st.text()
LEAVES = st.one_of(
    st.sampled_from(
        [chose("job", 1), chose("job", 3, 2), chose("pets_cat", 2), chose("pets_cat", 1)]
    ),
    st.builds(
        Condition,
        key=st.sampled_from(["age", "job", "pets", "class", "two words"]),
        operator=st.sampled_from(["equals", "contains", "below", "at_least"]),
        value=VALUES,
        negated=st.booleans(),
    ),
)
CONDITIONS = st.recursive(
    LEAVES,
    lambda parts: st.builds(
        Condition,
        operator=st.sampled_from(["all", "any"]),
        parts=st.lists(parts, min_size=2, max_size=3),
        negated=st.booleans(),
    ),
    max_leaves=6,
)


@given(CONDITIONS)
def test_a_condition_reads_back_as_it_was_written(condition):
    assert read_condition(write_condition(condition, QUESTIONS), QUESTIONS) == condition


def test_labels_become_codes():
    assert read_condition('job not in ["Work", "Other"]', QUESTIONS) == Condition(
        key="job", codes=(2, 3), negated=True
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('job == "work"', "not among the labels of 'job'"),
        ("age = 18", "is not a condition"),
        ("1 < age < 18", "not understood"),
        ("open('file')", "not understood"),
        ("not " * 50 + "age > 1", "levels"),
        ("age > 1 or " * 5000, "characters"),
    ],
    ids=range(6),
)
def test_what_is_not_a_condition_is_refused(text, problem):
    with pytest.raises(InputError, match=problem):
        read_condition(text, QUESTIONS)


def test_a_file_can_say_every_kind_and_flow():
    assert read_questionnaire(write_questionnaire(EXPERIMENT)) == EXPERIMENT


@given(shuffled_questionnaires())
def test_a_file_can_say_every_way_to_shuffle(questionnaire):
    assert read_questionnaire(write_questionnaire(questionnaire)) == questionnaire
