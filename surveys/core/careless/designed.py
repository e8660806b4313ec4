"""The designed checks, for many people at once."""

from collections.abc import Sequence

import numpy as np

from surveys.core.checks import judge
from surveys.core.codes import MAX_CODE, UNANSWERED
from surveys.core.dataset import Dataset
from surveys.core.questionnaire import Question


def count_checks(dataset: Dataset, checks: Sequence[Question]) -> tuple[np.ndarray, np.ndarray]:
    """How many of these attention or repeated items each person answered, and failed."""
    answered, failed = np.zeros((2, len(dataset)))
    for question in checks:
        # Each possible answer is judged once, by the function that judges a finished survey.
        outcomes = np.zeros((MAX_CODE + 1, MAX_CODE + 1), dtype=np.int8)
        for first in question.labels if question.repeats else [UNANSWERED]:
            for code in question.labels:
                if check := judge(question, code, first):
                    outcomes[first, code] = 1 if check.passed else -1
        firsts = dataset.column(question.repeats) if question.repeats else UNANSWERED
        outcome = outcomes[firsts, dataset.column(question.key)]
        answered += outcome != 0
        failed += outcome < 0
    return answered, failed
