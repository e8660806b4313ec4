"""A study's exclusion rules. Survey pages read them, so this module stays free of numpy."""

from typing import Annotated

from pydantic import AfterValidator, Field

from surveys.core.checks import SLIPS_TO_FAIL
from surveys.core.conditions import Condition
from surveys.core.frozen import Frozen

MAX_RULES_ON_ANSWERS = 30


def _one_comparison(rule: Condition) -> Condition:
    if rule.parts or len(rule.codes) > 1:
        raise ValueError("a rule on answers compares one variable with one value")
    return rule


class Rules(Frozen):
    """Each is off when None or False. By default only the designed checks exclude."""

    failed_checks: Annotated[int, Field(ge=SLIPS_TO_FAIL)] | None = SLIPS_TO_FAIL
    answered_percent: Annotated[int, Field(ge=1, le=100)] | None = None
    duplicates: bool = False
    seconds_per_answer: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    longstring: Annotated[int, Field(ge=2)] | None = None
    careless_score: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    # Anyone who meets one of these is excluded.
    answers: Annotated[
        tuple[Annotated[Condition, AfterValidator(_one_comparison)], ...],
        Field(max_length=MAX_RULES_ON_ANSWERS),
    ] = ()

    @property
    def need_screening(self) -> bool:
        """Whether judging a person takes more than their own check results."""
        return self != Rules(failed_checks=self.failed_checks)

    def allow_slips(self, slips: int) -> bool:
        return self.failed_checks is None or slips < self.failed_checks
