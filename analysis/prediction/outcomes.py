"""What a study's verdicts are about: its choices to predict, its numbers and its outcome scales."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveys.core.dataset import Dataset
from surveys.core.kinds import Kind
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scores import score_of
from surveys.core.scoring import Purpose, Scale

# Added to a scale's key where a question has the same one.
OF_SCALE = " (scale)"
LONGEST_KEY = 500


@dataclass(frozen=True)
class Predicted:
    # For a scale, a number with its key, name and range.
    question: Question
    text: str
    asked: Sequence[Question]
    scale: Scale | None = None

    def values(self, dataset: Dataset) -> np.ndarray:
        """Of a number or a scale."""
        return score_of(dataset, self.scale) if self.scale else dataset.values(self.question.key)


def outcomes_of(questionnaire: Questionnaire) -> list[Predicted]:
    """The questions in their order, then the scales."""
    asked = (one for one in questionnaire.questions if one.role is Role.QUESTION)
    scales = (scale for scale in questionnaire.scales if scale.purpose is Purpose.OUTCOME)
    return [
        *(Predicted(one, questionnaire.full_text(one), [one]) for one in asked),
        *(_of_scale(scale, questionnaire) for scale in scales),
    ]


def numeric_outcomes(questionnaire: Questionnaire) -> dict[str, Predicted]:
    return {one.question.key: one for one in outcomes_of(questionnaire) if one.question.is_number}


def _of_scale(scale: Scale, questionnaire: Questionnaire) -> Predicted:
    key = scale.key
    if key in questionnaire.positions:
        key = key[: LONGEST_KEY - len(OF_SCALE)] + OF_SCALE
    # Someone who was shown fewer items has a smaller sum.
    ends = (*scale.score_range(), *scale.score_range(1))
    question = Question(
        key=key, text=scale.name or key, kind=Kind.NUMBER, minimum=min(ends), maximum=max(ends)
    )
    return Predicted(question, question.text, questionnaire.items_of(scale), scale)
