"""Conditions on a person's answers, joined with and, or and not."""

import math
import operator
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from surveys.core.codes import UNANSWERED
from surveys.core.frozen import Code, Frozen
from surveys.core.piping import fill, piped_keys
from surveys.core.tables.spelling import fold


class Operator(StrEnum):
    CHOSE = "chose"  # one of `codes`
    ANSWERED = "answered"
    SHOWN = "shown"
    # These compare with `value`: as numbers where both are, and else as text in any letter case.
    EQUALS = "equals"
    CONTAINS = "contains"
    BELOW = "below"
    AT_MOST = "at_most"
    ABOVE = "above"
    AT_LEAST = "at_least"
    # These join `parts`.
    ALL = "all"
    ANY = "any"


ORDERINGS = {
    Operator.BELOW: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.ABOVE: operator.gt,
    Operator.AT_LEAST: operator.ge,
}


class Answer(NamedTuple):
    """One person's answer, as conditions and piping see it."""

    shown: bool = False
    code: int = UNANSWERED
    # The option's label, the number or the text.
    text: str = ""


class Condition(Frozen):
    key: Annotated[str, Field(max_length=500)] = ""
    operator: Operator = Operator.CHOSE
    codes: tuple[Code, ...] = ()
    # It may pipe in another answer.
    value: str = ""
    parts: tuple["Condition", ...] = ()
    negated: bool = False

    def leaves(self) -> Iterator["Condition"]:
        """The parts that each look at one question."""
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    def question_keys(self) -> set[str]:
        return {key for leaf in self.leaves() for key in (leaf.key, *piped_keys(leaf.value))}

    def with_leaves(self, change: Callable[["Condition"], "Condition"]) -> "Condition":
        if not self.parts:
            return change(self)
        return self.replace(parts=[part.with_leaves(change) for part in self.parts])

    def holds(self, answer_to: Callable[[str], Answer]) -> bool:
        """
        >>> adult = Condition(key="age", operator="at_least", value="18")
        >>> [adult.holds(lambda key: Answer(text=age)) for age in ("18", "9", "", "infinity")]
        [True, False, False, False]
        >>> Condition(key="why", operator="contains", value="don't know").holds(
        ...     lambda key: Answer(text="I DON’T  know")
        ... )
        True
        """
        if self.parts:
            join = all if self.operator is Operator.ALL else any
            return join(part.holds(answer_to) for part in self.parts) != self.negated
        value = fill(self.value, lambda key: answer_to(key).text) if self.value else ""
        return self._is_met_by(answer_to(self.key), value) != self.negated

    def _is_met_by(self, answer: Answer, value: str) -> bool:
        match self.operator:
            case Operator.CHOSE:
                return answer.code in self.codes
            case Operator.ANSWERED:
                return bool(answer.text)
            case Operator.SHOWN:
                return answer.shown
            case Operator.CONTAINS:
                return fold(value) in fold(answer.text)
            case Operator.EQUALS:
                same_number = number_or_nan(answer.text) == number_or_nan(value)
                return same_number or fold(answer.text) == fold(value)
        return bool(ORDERINGS[self.operator](number_or_nan(answer.text), number_or_nan(value)))

    @model_validator(mode="after")
    def check_parts(self) -> Self:
        joins = self.operator in (Operator.ALL, Operator.ANY)
        if joins != bool(self.parts) or joins == bool(self.key):
            raise ValueError("a condition either looks at one question or joins other conditions")
        if (self.operator is Operator.CHOSE) != bool(self.codes):
            raise ValueError("a condition on a choice names at least one option, and no other does")
        return self


def number_or_nan(text: str) -> float:
    """NaN fails every comparison. Unlike in a file's cell, a comma is never a decimal mark."""
    try:
        number = float(text)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan
