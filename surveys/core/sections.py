"""What holds questions together: groups under one wording, sections, and their randomisers."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from surveys.core.conditions import Condition
from surveys.core.frozen import Frozen, Key

MAX_SECTIONS = 1000
Count = Annotated[int, Field(ge=1)]


class GroupKind(StrEnum):
    ROWS = "rows"  # a matrix, a form or a set of sliders
    SEVERAL = "several"  # ticks
    RANKING = "ranking"  # numbers, each place from 1 used once
    SUM = "sum"  # numbers that add up to `total`


class Group(Frozen):
    """One question with several answers. Its rows are the questions that name it, in a run."""

    key: Key
    text: str = ""
    kind: GroupKind = GroupKind.ROWS
    show_if: Condition | None = None
    shuffle: bool = False
    # How many may be ticked.
    least: Annotated[int, Field(ge=0)] = 0
    most: Count | None = None
    total: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def check_limits(self) -> Self:
        if self.most is not None and self.most < self.least:
            raise ValueError(f"{self.key!r} asks for more ticks than it allows")
        return self


class Ending(StrEnum):
    COMPLETE = "complete"
    SCREENED_OUT = "screened_out"


class Section(Frozen):
    key: Key
    title: str = ""
    # Above each of its pages.
    instructions: str = ""
    show_if: Condition | None = None
    # Its questions change places among themselves. A group moves as one.
    shuffle: bool = False
    # Each person gets only this many of the shuffled questions.
    subset: Count | None = None
    # None is the questionnaire's. With 0, only page breaks and conditions start a page.
    page_size: Annotated[int, Field(ge=0, le=100)] | None = None
    # Whoever is shown this section ends after it, so one without questions is an early ending.
    ends: Ending | None = None
    # On the closing page of those who end here.
    closing: str = ""

    @model_validator(mode="after")
    def check_subset(self) -> Self:
        if self.subset and not self.shuffle:
            raise ValueError(f"the section {self.key!r} draws a subset, so it must shuffle")
        return self


class Randomiser(Frozen):
    """Shows its arms in a random order. An arm is a run of sections, and the arms are adjacent.

    One randomiser may lie within an arm of another. To put people in balanced conditions, use a
    question of the kind `assignment` instead.
    """

    key: Key
    arms: Annotated[
        tuple[Annotated[tuple[Key, ...], Field(min_length=1)], ...], Field(min_length=2)
    ]
    # Each person gets only this many of the arms.
    subset: Count | None = None

    @property
    def sections(self) -> list[str]:
        return [key for arm in self.arms for key in arm]
