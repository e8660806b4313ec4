"""The designed consistency checks: attention items and repeated items."""

from dataclasses import dataclass

from surveys.core.codes import UNANSWERED
from surveys.core.questionnaire import Question, Questionnaire, Role

# One slip never excludes a person.
SLIPS_TO_FAIL = 2
# Honest people move a point or two on a five-point scale; three is the other side of it.
REPEAT_GAP_SHARE = 0.75


@dataclass(frozen=True)
class Check:
    key: str
    kind: str  # "attention" or "repeat"
    passed: bool
    reason: str = ""


def run_checks(questionnaire: Questionnaire, answers: bytes) -> list[Check]:
    """Judge every check that the person answered."""
    checks = []
    for question, code in zip(questionnaire.questions, answers, strict=True):
        if code == UNANSWERED:
            continue
        if question.role is Role.ATTENTION:
            checks.append(_attention(question, code))
        elif question.role is Role.REPEAT and question.repeats:
            first = answers[questionnaire.positions[question.repeats]]
            if first in question.points and code in question.points:
                checks.append(_repeat(question, first, code))
    return checks


def passes(checks: list[Check]) -> bool:
    return sum(not check.passed for check in checks) < SLIPS_TO_FAIL


def _attention(question: Question, code: int) -> Check:
    if code == question.expected:
        return Check(question.key, "attention", passed=True)
    asked, given = question.labels[question.expected or 0], question.labels[code]
    reason = f"Chose “{given}” when asked to choose “{asked}”."
    return Check(question.key, "attention", passed=False, reason=reason)


def _repeat(question: Question, first: int, second: int) -> Check:
    points = question.points
    span = max(points.values()) - min(points.values())
    gap = abs(points[first] - points[second])
    if first == second or (question.ordered and gap < REPEAT_GAP_SHARE * span):
        return Check(question.key, "repeat", passed=True)
    before, after = question.labels[first], question.labels[second]
    reason = f"Answered “{question.text}” with “{before}”, and later with “{after}”."
    return Check(question.key, "repeat", passed=False, reason=reason)
