"""What one question holds, whatever its kind."""

from collections.abc import Mapping
from typing import NamedTuple

from surveys.core.codes import UNANSWERED, with_answers, with_numbers
from surveys.core.questionnaire import Questionnaire


class Value(NamedTuple):
    """At most one part is set."""

    code: int = UNANSWERED
    number: float | None = None
    text: str = ""


BLANK = Value()


def with_values(questionnaire: Questionnaire, answers: bytes, values: Mapping[int, Value]) -> bytes:
    """Set the codes and numbers at some positions. Texts are stored elsewhere."""
    offsets = questionnaire.number_offsets
    numbers = {at: value.number for at, value in values.items() if at in offsets}
    codes = {at: value.code for at, value in values.items() if value.number is None}
    return with_answers(with_numbers(answers, offsets, numbers), codes)
