"""Answers from elsewhere, in the study that was made from the same survey."""

from pathlib import Path

from django.core.management import call_command

from surveys.core.conditions import Condition
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Study
from surveys.studies.services import create_study
from tests.experiment import EXPERIMENT, asked, chose, options
from tests.surveys.importing.stored import answers

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_a_qualtrics_export_gets_its_conditions_and_closes_the_draft(bring):
    call_command("create_study", "data", "--file", EXAMPLES / "helping.qsf")
    call_command("settle_study", "data", "--all")
    assert "For 232 of 238 people, that condition follows" in bring(EXAMPLES / "helping.csv")
    pairs = set(zip(answers("assigned"), answers("person"), strict=True))
    assert pairs == {("", ""), ("1", "friend"), ("2", "stranger")}
    assert Study.objects.get().state == Study.State.CLOSED


def test_an_answer_in_one_arm_shows_the_condition_but_a_gap_does_not(bring):
    create_study(slug="data", questionnaire=EXPERIMENT)
    said = bring("age,regret\n30,1\n30,")
    assert (answers("frame"), answers("stakes")) == (["2", ""], ["", ""])
    assert "does not show who was in which condition of stakes" in said


def test_conditions_are_followed_through_logic_and_contradictions_stay_empty(bring):
    either = Condition(operator="any", parts=[chose("arm", 1), chose("arm", 2)])
    neither = Condition(operator="any", parts=[chose("arm", 1), chose("a", 2)], negated=True)
    questions = [
        asked("arm", "Arm", "assignment", options=options("A", "B", "C")),
        asked("a", "A", options=options("Yes", "No"), show_if=either),
        asked("b", "B", options=options("Yes", "No"), show_if=neither),
        asked("inner", "Inner", "assignment", options=options("X", "Y"), show_if=chose("arm", 3)),
        asked("c", "C", options=options("Yes", "No"), show_if=chose("inner", 2)),
    ]
    survey = Questionnaire(title="Arms", questions=[Question(**one) for one in questions])
    create_study(slug="data", questionnaire=survey)
    bring("a,b,c\n1,,\n1,1,\n,,1\n1,,1")
    assert (answers("arm"), answers("inner")[2]) == (["", "2", "3", ""], "2")
