"""Results name a question by its wording, and never give two variables one name."""

import pytest

from analysis.core.inference.analyses import analyse, describe_method
from analysis.core.inference.results import title_of
from analysis.core.inference.specification import Specification
from analysis.core.inference.variables import variables_of
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from tests.analysis.statistics.trial import dataset_of, trial_columns

STORY = "Imagine that somebody has to move a great many heavy boxes up the stairs. "


def numbers(role="question", **wordings):
    questions = [
        Question(key=k, text=text, kind="number", role=role) for k, text in wordings.items()
    ]
    columns = {key: [1, 2, 3, 4, 9 + at] for at, key in enumerate(wordings)}
    return dataset_of(columns, Questionnaire(title="Trial", questions=questions))


def titles(dataset):
    return [title_of(one) for one in variables_of(dataset).values()]


def test_a_sentence_quotes_the_wording_and_the_figures_keep_the_key():
    dataset = numbers(Q1="How long would you help?", Q2="Risk taken")
    asked = Specification(method={"kind": "scatter", "x": "Q1", "y": "Q2"})
    result = analyse(asked, dataset)
    assert "between “How long would you help?” and Risk taken was r" in result.sentence
    assert (result.records[0]["x"], result.records[0]["y"]) == ("Q1", "Q2")
    variables = variables_of(dataset)
    assert "Q1 and Q2" in describe_method(asked.method, variables, by_key=True)
    assert "help?” and Risk taken" in describe_method(asked.method, variables, by_key=False)


def test_background_goes_by_its_key_if_that_is_a_word():
    dataset = numbers("demographic", age="How old are you?", Q7="How tall are you?")
    assert titles(dataset) == ["age", "“How tall are you?”"]


@pytest.mark.parametrize(
    "wordings", [("How long?",) * 2, (STORY,) * 2, (f"{STORY} A friend?", f"{STORY} A stranger?")]
)
def test_wordings_that_read_alike_are_told_apart_by_their_keys(wordings):
    first, second = titles(numbers(Q1=wordings[0], Q2=wordings[1]))
    assert first.endswith("” (Q1)")
    assert second == first.replace("Q1", "Q2")
    assert len(first) < 80


def test_the_row_of_a_matrix_survives_the_cut():
    assert titles(numbers(Q1=f"{STORY} – Doctors"))[0].endswith("… – Doctors” (Q1)")


@pytest.mark.parametrize(
    "method",
    [
        {"kind": "scatter", "x": "E", "y": "again"},
        {"kind": "correlations", "variables": ["E", "again"]},
    ],
)
def test_a_correlation_with_a_choice_says_how_it_is_coded(method):
    result = analyse(Specification(method=method), dataset_of(trial_columns()))
    assert result.sentence.endswith("Would play again is coded 0 = No, 1 = Yes.")


def test_the_axes_tell_two_rows_of_a_matrix_apart():
    stem = "How much would you say that you trust each of these?"
    dataset = numbers(Q1=f"{stem} – Doctors", Q2=f"{stem} – Judges")
    asked = Specification(method={"kind": "scatter", "x": "Q1", "y": "Q2"})
    drawn = analyse(asked, dataset).charts[0].marks
    assert ("Doctors”</text>" in drawn, "Judges”</text>" in drawn) == (True, True)
