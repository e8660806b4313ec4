"""What an analysis asks. These values are stored with the study, and travel in bundles."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from surveys.core.conditions import Condition
from surveys.core.frozen import Frozen, Key, first_repeated

MAX_SAVED = 200
MAX_STEPS = 8
MAX_INTERACTIONS = 6
MAX_IN_A_TABLE = 60
MAX_PREDICTORS = 100
Keys = Annotated[tuple[Key, ...], Field(max_length=MAX_IN_A_TABLE)]
Step = Annotated[tuple[Key, ...], Field(min_length=1, max_length=MAX_PREDICTORS)]


class Sample(Frozen):
    kind: Literal["sample"] = "sample"
    # If empty, the background variables and the conditions.
    variables: Keys = ()

    def named_keys(self) -> list[str]:
        return list(self.variables)


class Correlations(Frozen):
    kind: Literal["correlations"] = "correlations"
    # If empty, the scales and the numbers.
    variables: Keys = ()

    def named_keys(self) -> list[str]:
        return list(self.variables)


class Scatter(Frozen):
    kind: Literal["scatter"] = "scatter"
    x: Key
    y: Key

    def named_keys(self) -> list[str]:
        return [self.x, self.y]

    @model_validator(mode="after")
    def check_variables(self) -> Self:
        if self.x == self.y:
            raise ValueError("a scatter plot needs two different variables")
        return self


class Regression(Frozen):
    kind: Literal["regression"] = "regression"
    outcome: Key
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]
    # Each is a predictor and its moderator. Together they make a last step.
    interactions: Annotated[tuple[tuple[Key, Key], ...], Field(max_length=MAX_INTERACTIONS)] = ()
    # Ordered choices that enter as categories, not as their points.
    categorical: Keys = ()
    # Those that enter as their points, where they would be categories.
    numeric: Keys = ()
    # Whether the numbers in interactions are measured from their means. R's `a * b` is without.
    centred: bool = False

    @property
    def centred_keys(self) -> list[str]:
        paired = dict.fromkeys(key for pair in self.interactions for key in pair)
        return list(paired) if self.centred else []

    @property
    def all_steps(self) -> list[tuple[str, ...]]:
        """With one more for any variable that only an interaction names, which needs it."""
        entered = {key for step in self.steps for key in step}
        lacking = (key for pair in self.interactions for key in pair if key not in entered)
        return [step for step in (*self.steps, tuple(dict.fromkeys(lacking))) if step]

    def named_keys(self) -> list[str]:
        return [self.outcome, *(key for step in self.all_steps for key in step)]

    @model_validator(mode="after")
    def check_terms(self) -> Self:
        outcome, *predictors = self.named_keys()
        if outcome in predictors:
            raise ValueError(f"{outcome!r} is the outcome, so it cannot also be a predictor")
        if key := first_repeated(predictors):
            raise ValueError(f"{key!r} is entered twice. Each step keeps all earlier predictors")
        if any(one == other for one, other in self.interactions):
            raise ValueError("an interaction needs two different variables")
        if first_repeated(map(frozenset, self.interactions)):
            raise ValueError("an interaction is named twice")
        if strays := {*self.categorical, *self.numeric} - set(predictors):
            raise ValueError(f"{min(strays)!r} has a coding, but is in no step")
        if both := set(self.categorical) & set(self.numeric):
            raise ValueError(f"{min(both)!r} can enter as categories or as a number, but not both")
        return self


class Comparison(Frozen):
    kind: Literal["comparison"] = "comparison"
    outcome: Key
    groups: Key

    def named_keys(self) -> list[str]:
        return [self.outcome, self.groups]

    @model_validator(mode="after")
    def check_variables(self) -> Self:
        if self.outcome == self.groups:
            raise ValueError("the outcome and the groups must be different variables")
        return self


Method = Annotated[
    Sample | Correlations | Scatter | Regression | Comparison, Field(discriminator="kind")
]


class Specification(Frozen):
    method: Method
    # Only these of the analysed people. It excludes nobody from anything else.
    subgroup: Condition | None = None

    def as_stored(self) -> dict[str, object]:
        """With its defaults, so that a plan means the same if they ever change."""
        return self.model_dump(mode="json")
