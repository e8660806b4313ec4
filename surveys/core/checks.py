"""The designed consistency checks: attention items and repeated items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from surveys.core.plain import plain_text
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire

# A slip is one failed check. One alone never excludes a person.
SLIPS_TO_FAIL = 2
# Honest people move a point or two on a five-point scale; three crosses to its other side.
REPEAT_GAP_SHARE = 0.75


@dataclass(frozen=True)
class Check:
    key: str
    kind: str  # "attention" or "repeat"
    passed: bool
    reason: str = ""


def run_checks(questionnaire: Questionnaire, answers: bytes) -> list[Check]:
    """Judge every check that the person answered. `questionnaire` comes from `scored`."""
    checks = []
    for question in questionnaire.with_role(Role.ATTENTION, Role.REPEAT):
        code = answers[questionnaire.positions[question.key]]
        first = answers[questionnaire.positions[question.repeats or question.key]]
        if check := judge(question, code, first):
            if check.reason:
                check = replace(check, reason=plain_text(check.reason, questionnaire.markdown))
            checks.append(check)
    return checks


def checked_positions(questionnaire: Questionnaire) -> list[int]:
    """The answers that `run_checks` looks at."""
    checks = questionnaire.with_role(Role.ATTENTION, Role.REPEAT)
    return [questionnaire.positions[key] for q in checks for key in (q.key, q.repeats) if key]


def judge(question: Question, code: int, first: int) -> Check | None:
    """`first` is the answer to the item that it repeats. Skipping or declining never fails."""
    if question.role is Role.ATTENTION:
        answered = code in question.points or code == question.expected
        return _attention(question, code) if answered else None
    if first in question.points and code in question.points:
        return _repeat(question, first, code)
    return None


def count_slips(checks: Iterable[Check]) -> int:
    return sum(not check.passed for check in checks)


def passes(checks: Iterable[Check]) -> bool:
    return count_slips(checks) < SLIPS_TO_FAIL


def is_fair(check: Question) -> bool:
    """Whether Prolific accepts it: it names its answer, or is a nonsense item with no midpoint."""
    return _names_its_answer(check) or not (check.ordered and len(check.points) % 2)


def accepted_codes(check: Question) -> set[int]:
    """The expected answer or, for a nonsense item, every answer on its side of the scale."""
    steps, expected = list(check.points), check.expected or 0
    if _names_its_answer(check) or not check.ordered or len(steps) % 2 or expected not in steps:
        return {expected}
    lower, upper = steps[: len(steps) // 2], steps[len(steps) // 2 :]
    return set(lower if expected in lower else upper)


def _names_its_answer(check: Question) -> bool:
    # Only Latin letters and digits join words here, as Chinese and Japanese have no spaces.
    label = re.escape(check.labels[check.expected or 0].casefold())
    return bool(re.search(f"(?<![a-z0-9]){label}(?![a-z0-9])", check.text.casefold()))


def _attention(question: Question, code: int) -> Check:
    if code in accepted_codes(question):
        return Check(question.key, "attention", passed=True)
    asked, chosen = question.labels[question.expected or 0], question.labels[code]
    if _names_its_answer(question):
        reason = f"Chose “{chosen}” when asked to choose “{asked}”."
    else:
        reason = f"Answered “{question.text}” with “{chosen}”, where “{asked}” was expected."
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
