"""How a study's answers are read: its scales, and what each option is worth.

This is kept apart from what was asked, so that a wrong key can be repaired at any time.
`surveys.core.questionnaire.scored` applies it, and `surveys.core.scores` computes the scores.
"""

from collections.abc import Container
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from surveys.core.codes import MAX_CODE
from surveys.core.frozen import Code, Frozen, Key, first_repeated

MAX_SCALES = 2000
MAX_POINTS = 10**9
Points = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_POINTS, le=MAX_POINTS)]
# By option code. None counts as no answer.
OptionPoints = dict[Code, Points | None]
# Sorted, so that moving a question does not change the scoring.
Keys = Annotated[tuple[Key, ...], AfterValidator(lambda keys: tuple(sorted(set(keys))))]


class Purpose(StrEnum):
    PREDICTOR = "predictor"
    OUTCOME = "outcome"
    BACKGROUND = "background"


class Step(Frozen):
    label: Annotated[str, Field(min_length=1)]
    points: Points


Steps = Annotated[
    tuple[Step, ...],
    Field(min_length=1, max_length=MAX_CODE),
    AfterValidator(lambda steps: tuple(sorted(steps, key=lambda step: step.points))),
]


class Scale(Frozen):
    key: Key
    name: str
    # From low to high. Two steps may be worth the same, as in the GHQ's 0-0-1-1.
    steps: Steps
    items: Keys
    reversed: Keys = ()
    method: Literal["mean", "sum"] = "mean"
    purpose: Purpose = Purpose.PREDICTOR
    # Whether participants are shown their own score.
    feedback: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return self.steps[0].points, self.steps[-1].points

    def score_range(self, shown: int | None = None) -> tuple[float, float]:
        """The lowest and highest score of someone who was shown this many items, or all."""
        times = (shown or len(self.items)) if self.method == "sum" else 1
        return self.ends[0] * times, self.ends[1] * times

    def restricted(self, keys: Container[str]) -> "Scale":
        """With only these of its items."""
        items, turned = (
            [key for key in part if key in keys] for part in (self.items, self.reversed)
        )
        return self if len(items) == len(self.items) else self.replace(items=items, reversed=turned)

    @model_validator(mode="after")
    def check_parts(self) -> Self:
        if label := first_repeated(step.label for step in self.steps):
            raise ValueError(f"the scale {self.key!r} has two steps called “{label}”")
        if strays := set(self.reversed) - set(self.items):
            raise ValueError(f"{min(strays)!r} is reversed, but is not an item of {self.key!r}")
        return self


class Variable(Frozen):
    """How one question is read, where that is not as it was asked."""

    # An item of a scale has its scale's purpose instead.
    purpose: Purpose | None = None
    ordered: bool | None = None
    # An item of a scale has an entry for every option.
    points: OptionPoints = {}


AS_ASKED = Variable()


class Scoring(Frozen):
    scales: Annotated[tuple[Scale, ...], Field(max_length=MAX_SCALES)] = ()
    # By question key.
    variables: dict[Key, Variable] = {}

    def scale(self, key: str) -> Scale | None:
        return next((scale for scale in self.scales if scale.key == key), None)

    def scales_of(self, item: str) -> list[Scale]:
        return [scale for scale in self.scales if item in scale.items]

    def first_scales(self) -> dict[str, Scale]:
        """By item key."""
        return {item: scale for scale in reversed(self.scales) for item in scale.items}

    def variable(self, key: str) -> Variable:
        return self.variables.get(key, AS_ASKED)

    def restricted(self, keys: Container[str]) -> "Scoring":
        """The part that concerns these questions."""
        scales = (scale.restricted(keys) for scale in self.scales)
        variables = {k: v for k, v in self.variables.items() if k in keys and v != AS_ASKED}
        kept = tuple(scale for scale in scales if scale.items)
        return Scoring.model_construct(scales=kept, variables=variables)

    @model_validator(mode="after")
    def check_scales(self) -> Self:
        if key := first_repeated(scale.key for scale in self.scales):
            raise ValueError(f"two scales have the key {key!r}")
        first_scale: dict[str, Scale] = {}
        for scale in self.scales:
            allowed = {None, *(step.points for step in scale.steps)}
            for item in scale.items:
                other = first_scale.setdefault(item, scale)
                if other.purpose is not scale.purpose:
                    raise ValueError(
                        f"{item!r} is in the {other.purpose} scale {other.key!r} and in the "
                        f"{scale.purpose} scale {scale.key!r}. An item serves one purpose"
                    )
                if strays := set(self.variable(item).points.values()) - allowed:
                    low, high = scale.ends
                    raise ValueError(
                        f"{item!r} has an option worth {strays.pop():g}, which is not a step of "
                        f"the scale {scale.key!r} ({low:g} to {high:g}). The items of a scale "
                        "share its steps, so items on other steps need a scale with another key"
                    )
        return self
