import numpy as np
import pytest

from analysis.core.inference.variables import variables_of
from analysis.prediction.background import covariates
from surveys.core.errors import InputError
from surveys.core.expressions import read_condition
from surveys.core.question import IMPORTED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.subgroups import read_subgroup, who_meets, write_subgroup
from tests.analysis.statistics.trial import TRIAL, dataset_of
from tests.experiment import options

NAN = np.nan
FOUR = dataset_of(
    {
        "age": [17, 18, NAN, 40.5],
        "risk": [17, 3, 5, 50],
        "gender": [1, 2, 4, 0],
        "school": [3, 1, 2, 0],
        "e1": [1, 3, 5, 0],
        "e2": [1, 3, 4, 0],
        "e3": [1, 3, 3, 5],
    }
)


def test_each_kind_of_question_becomes_its_kind_of_variable():
    found = variables_of(FOUR)
    measures = [found[key].measure for key in ("E", "age", "school", "gender", "frame")]
    assert measures == ["scale", "number", "ordered", "category", "condition"]
    np.testing.assert_equal(found["E"].values, [1, 3, 4, NAN])
    np.testing.assert_equal(found["school"].values, [3, 1, 2, NAN])
    np.testing.assert_equal(found["gender"].values, [0, 1, NAN, NAN])
    assert found["gender"].labels == {0: "Woman", 1: "Man", 2: "Other"}
    assert "why" not in found
    with pytest.raises(InputError, match="Did you mean 'gender'"):
        found["gendr"]


def test_verdicts_take_imported_codes_as_categories_and_ages_as_numbers():
    imported = {"role": "demographic", "ordered": True, "origin": IMPORTED}
    questions = [
        Question(key=key, text=key, options=options(*map(str, values)), **imported)
        for key, values in {"gender": range(1, 4), "age": range(18, 40)}.items()
    ]
    people = dataset_of(
        {"gender": [1, 3], "age": [1, 5]}, Questionnaire(title="A", questions=questions)
    )
    assert [one.is_number for one in covariates(people)] == [False, True]


def test_a_long_list_of_ages_is_a_number():
    ages = Question(key="age", text="Age", options=options(*map(str, range(18, 40))), ordered=True)
    age = variables_of(dataset_of({"age": [1, 5]}, Questionnaire(title="A", questions=[ages])))[
        "age"
    ]
    assert (age.measure, age.values.tolist()) == ("number", [18, 22])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age < 18", [0]),
        ("age >= 18", [1, 3]),
        ("not age < 18", [1, 3]),
        ("gender != 'Man'", [0]),
        ("not answered(gender)", [3]),
        ("gender == 'Not saying'", [2]),
        ("age == 40.5 or gender == 'Man'", [1, 3]),
        ("E >= 3 and (not answered(age))", [2]),
        ("not (E > 1 and school in ['Primary', 'Degree'])", [0, 2]),
        ("risk >= age", [0, 3]),
        ("e1 > 2", [1, 2]),
    ],
)
def test_a_condition_selects_the_people_who_meet_it(text, rows):
    condition = read_subgroup(text, TRIAL)
    assert np.flatnonzero(who_meets(FOUR, condition)).tolist() == rows
    assert write_subgroup(condition, TRIAL) == text
    assert len(who_meets(FOUR.take(slice(0)), condition)) == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("height > 2", "no question or scale 'height'"),
        ("contains(why, 'a')", "free text"),
        ("school > 1", "are words"),
        ("age > 'ten'", "no number"),
        ("chose(gender, 9)", "does not have"),
    ],
)
def test_a_condition_that_nobody_could_meet_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_subgroup(text, TRIAL)


def test_a_word_among_numbers_is_neither_above_nor_below_anything():
    kids = Question(key="kids", text="Children?", options=options("0", "1", "2", "3 or more"))
    form = Questionnaire(title="A", questions=[kids])
    with pytest.raises(InputError, match="“3 or more”"):
        read_subgroup("kids >= 2", form)
    # As if it had been saved before that option was added.
    saved = read_condition("not kids >= 2", {})
    people = dataset_of({"kids": [1, 3, 4]}, form)
    assert who_meets(people, saved).tolist() == [True, False, False]
