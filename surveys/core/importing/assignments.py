"""Telling each imported person's experimental condition, where the file has no column for it.

Someone who answered a question met the conditions for seeing it, and someone who has a derived
value met that value's. Working backwards, each such fact rules out conditions.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from surveys.core.codes import MAX_CODE, UNANSWERED
from surveys.core.conditions import Answer, Condition, Operator
from surveys.core.dataset import without_missing_codes
from surveys.core.kinds import Kind
from surveys.core.piping import piped_keys
from surveys.core.question import TICKED, Question
from surveys.core.questionnaire import Questionnaire

# By key: the codes that an assignment or a derived value can have, if some condition is met.
Allowed = dict[str, set[int]]


def fill_in_conditions(
    questionnaire: Questionnaire, codes: np.ndarray, texts: Mapping[str, Sequence[str]]
) -> list[str]:
    """Write into `codes` each condition that is beyond doubt, and say how far that went."""
    positions = questionnaire.positions
    assignments = [one for one in questionnaire.questions if one.kind is Kind.ASSIGNMENT]
    if not (lacking := [one for one in assignments if not codes[:, positions[one.key]].any()]):
        return []
    deduction = _Deduction(questionnaire, without_missing_codes(codes, questionnaire.questions))
    for section, run in reversed(questionnaire.section_runs):
        for question in reversed(questionnaire.questions[run.start : run.stop]):
            deduction.learn_from(question, section.show_if, texts.get(question.key))
    notes = []
    for question in lacking:
        codes[:, positions[question.key]] = found = deduction.code_of(question)
        notes.append(_note(question.key, int(np.count_nonzero(found)), len(codes)))
    return notes


class _Deduction:
    def __init__(self, questionnaire: Questionnaire, codes: np.ndarray) -> None:
        self.questionnaire, self.codes = questionnaire, codes
        # By key, and then by code: the people who may still have it.
        self.possible = {
            one.key: {code: np.ones(len(codes), dtype=bool) for code in (UNANSWERED, *one.labels)}
            for one in questionnaire.questions
            if one.kind in (Kind.ASSIGNMENT, Kind.DERIVED)
        }

    def code_of(self, question: Question) -> np.ndarray:
        """As the file says, or else the one code that is left. Contradictions leave none."""
        given = self.codes[:, self.questionnaire.positions[question.key]]
        if not (possible := self.possible.get(question.key)):
            return given
        is_certain = np.sum(list(possible.values()), axis=0) == 1
        left = sum(people * np.uint8(code) for code, people in possible.items())
        return np.where(given == UNANSWERED, left * is_certain, given)

    def learn_from(
        self, question: Question, of_section: Condition | None, texts: Sequence[str] | None
    ) -> None:
        group, code = self.questionnaire.group_of(question), self.code_of(question)
        # Some tools write 0 for a box that was never shown.
        reached = code == TICKED if question.kind is Kind.TICK else code != UNANSWERED
        if texts and question.on_page:
            reached = np.fromiter(map(bool, texts), dtype=bool)
        for condition in (of_section, group.show_if if group else None, question.show_if):
            self._narrow(reached, condition)
        for option in (option for option in question.options if option.when):
            self._narrow(code == option.code, option.when)

    def _narrow(self, people: np.ndarray, met: Condition | None) -> None:
        for key, allowed in self._allowed(met).items() if met else ():
            for code in self.possible[key].keys() - allowed:
                self.possible[key][code] &= ~people

    def _allowed(self, condition: Condition, outcome: bool = True) -> Allowed:
        """What follows from the condition having this outcome."""
        if not condition.parts:
            return self._allowed_by_leaf(condition, outcome)
        outcome ^= condition.negated
        parts = [self._allowed(part, outcome) for part in condition.parts]
        keys = {key for part in parts for key in part}
        every = set(range(MAX_CODE + 1))
        is_true_of_all = outcome == (condition.operator is Operator.ALL)
        join = set.intersection if is_true_of_all else set.union
        return {key: join(*(part.get(key, every) for part in parts)) for key in keys}

    def _allowed_by_leaf(self, leaf: Condition, outcome: bool) -> Allowed:
        if leaf.key not in self.possible or leaf.operator is Operator.SHOWN:
            return {}
        labels = {UNANSWERED: "", **self.questionnaire.question(leaf.key).labels}
        if leaf.operator is not Operator.CHOSE and piped_keys(leaf.value, *labels.values()):
            return {}
        answers = [Answer(True, code, label) for code, label in labels.items()]
        met = (one for one in answers if leaf.holds({leaf.key: one}.__getitem__) == outcome)
        return {leaf.key: {answer.code for answer in met}}


def _note(key: str, found: int, people: int) -> str:
    if not found:
        return (
            f"The file does not show who was in which condition of {key}, so that is left empty. "
            f"If you know, add a column called {key} before you import."
        )
    return (
        f"The file has no column {key}. For {found:,} of {people:,} people, that condition "
        "follows from their other columns, and was filled in."
    )
