import pytest

from surveys.core.editing.reviewing import findings
from surveys.core.expressions import read_condition
from surveys.core.starting_points import STARTING_POINTS, starting_point
from tests.experiment import EXPERIMENT

QUESTIONS = {question.key: question for question in EXPERIMENT.questions}


def problems(**changes):
    """Those that are new, after each named question is given this condition."""
    questions = [
        one.replace(show_if=read_condition(changes[key], QUESTIONS)) if key in changes else one
        for key, one in QUESTIONS.items()
    ]
    found = set(findings(EXPERIMENT.replace(questions=questions))) - set(findings(EXPERIMENT))
    return sorted((one.question, one.problem.split(".")[0]) for one in found)


@pytest.mark.parametrize("name", STARTING_POINTS)
def test_a_new_study_has_nothing_to_check(name):
    assert findings(starting_point(name)) == []


def test_an_assignment_that_changes_nothing_is_found():
    assert [one.question for one in findings(EXPERIMENT)] == ["stakes"]


@pytest.mark.parametrize(
    "typed",
    [
        "age < 18",
        "age > 120",
        "age > 40 and age < 30",
        'job == "Work" and job == "Study"',
        'frame not in ["Gain", "Loss"]',
        'shown(regret) and frame == "Gain"',
        'outcome == "you lose $5" and frame == "Gain"',
        'answered(job_other) and job == "Work"',
    ],
)
def test_an_impossible_condition_is_found(typed):
    assert problems(comment=typed) == [("comment", "Nobody can reach this question")]


@pytest.mark.parametrize(
    "typed",
    [
        "age == 18",
        "age > 30 and age < 32",
        "not answered(regret)",
        "not answered(referrer) or referrer > 5",
        'contains(referrer, "a") and contains(referrer, "b")',
        "risk > anchor",
        "ticked(pets_cat) and not ticked(pets_dog)",
        "answered(pets)",
    ],
)
def test_a_possible_condition_is_not(typed):
    assert problems(comment=typed) == []


def test_what_depends_on_an_unreachable_question_is_unreachable():
    assert [key for key, _ in problems(gist="age < 3", comment="answered(gist)")] == [
        "comment",
        "gist",
    ]


def test_broken_references_are_found():
    assert "a randomiser shows later" in problems(habit_1="answered(mood_1)")[0][1]
    assert "which is not a number" in problems(comment='not age > "old"')[0][1]
    assert "“Study” is not one" in problems(comment="not job > 1")[0][1]
    assert "debrief pipes in 'name'" in findings(EXPERIMENT.replace(debrief="{{name}}"))[0].problem
