"""One question and its options. Keys and option codes are stable, so versions can be pooled."""

import math
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from surveys.core.codes import NUMBER_GIVEN
from surveys.core.conditions import Condition, number_or_nan
from surveys.core.frozen import Code, Frozen, Key, first_repeated, unchecked
from surveys.core.kinds import KINDS, Kind, Storage
from surveys.core.numbered_labels import values_from_labels
from surveys.core.scoring import Points, Purpose

Number = Annotated[float, Field(allow_inf_nan=False)]
MAX_TEXT_CHARACTERS = 20_000
# The `origin` of a question that was made from a file's column.
IMPORTED = "Imported"


class Role(StrEnum):
    ITEM = "item"  # a predictor
    QUESTION = "question"  # predicted from the items
    DEMOGRAPHIC = "demographic"  # background: described, and allowed for in verdicts
    REPEAT = "repeat"  # an item asked again
    ATTENTION = "attention"  # has one right answer
    TEXT = "text"  # free text, stored apart from the answers
    RECORD = "record"  # stored and exported, but never modelled
    DISPLAY = "display"  # asks nothing


PURPOSES = {
    Role.ITEM: Purpose.PREDICTOR,
    Role.QUESTION: Purpose.OUTCOME,
    Role.DEMOGRAPHIC: Purpose.BACKGROUND,
}
ROLE_FOR = {purpose: role for role, purpose in PURPOSES.items()}
# The roles that a kind may have, where it cannot have all those of a choice. The first is usual.
ROLES_OF = {
    Kind.TICK: (Role.QUESTION, Role.DEMOGRAPHIC, Role.ITEM, Role.RECORD),
    Kind.NUMBER: (Role.QUESTION, Role.DEMOGRAPHIC, Role.RECORD),
    Kind.SLIDER: (Role.QUESTION, Role.DEMOGRAPHIC, Role.RECORD),
    Kind.SHORT_TEXT: (Role.TEXT,),
    Kind.LONG_TEXT: (Role.TEXT,),
    Kind.DISPLAY: (Role.DISPLAY,),
    Kind.ASSIGNMENT: (Role.DEMOGRAPHIC, Role.RECORD),
    Kind.PARAMETER: (Role.TEXT,),
    Kind.DERIVED: (Role.RECORD, Role.DEMOGRAPHIC),
    Kind.RANDOM_NUMBER: (Role.RECORD, Role.DEMOGRAPHIC),
    Kind.CHOICE: (
        *(Role.QUESTION, Role.ITEM, Role.DEMOGRAPHIC),
        *(Role.REPEAT, Role.ATTENTION, Role.RECORD),
    ),
}


class Option(Frozen):
    code: Code
    label: Annotated[str, Field(min_length=1)]
    # How an imported file spelt it, where that differs from the code.
    source_value: str | None = None
    # "Prefer not to say": stored and exported, but missing in every analysis.
    declines: bool = False
    # What an imported file wrote for "no answer", like -99. Nobody is offered it. While it
    # declines it reads as an empty cell, and the scoring can make it an answer again.
    missing_code: bool = False
    screens_out: bool = False
    # It keeps its place when the options are shuffled.
    pinned: bool = False
    # A choice offers it, or a derived value takes it, only if this holds.
    when: Condition | None = None
    # Set by `as_read`, and never stored with the questionnaire.
    points: Points | None = None
    # Set by its question, where the code would pass for the number in a label. Never stored.
    label_value: Annotated[str | None, Field(exclude=True)] = None

    @property
    def value(self) -> str:
        """What stands for this option in files and commands."""
        if self.source_value is not None:
            return self.source_value
        return self.label_value or str(self.code)


UNTICKED, TICKED = 1, 2
TICK_OPTIONS = (
    Option(code=UNTICKED, label="Not ticked", source_value="0"),
    Option(code=TICKED, label="Ticked", source_value="1"),
)


class Question(Frozen):
    key: Key
    text: Annotated[str, Field(min_length=1)]
    role: Role = Role.QUESTION
    kind: Kind = Kind.CHOICE
    # Declared before the options, so that their validator sees it.
    origin: str = ""
    options: tuple[Option, ...] = ()
    # The options run from low to high, so they are never shuffled and models use their order.
    ordered: bool = False
    required: bool = True
    repeats: Key | None = None
    expected: Code | None = None
    show_if: Condition | None = None
    topic: str = ""
    sensitive: bool = False

    # Shown before its wording, and no part of it, as "I …" is before an IPIP item.
    lead_in: str = ""

    section: str = ""
    group: str = ""
    # It starts a page.
    page_break: bool = False
    # Its page cannot be left sooner.
    least_seconds: Annotated[int, Field(ge=0, le=3600)] = 0
    # Its page turns by itself after this long. 0 is never.
    most_seconds: Annotated[int, Field(ge=0, le=3600)] = 0
    # It keeps its place when its section, or its group, is shuffled.
    pinned: bool = False
    # None is as the questionnaire says.
    shuffle_options: bool | None = None
    layout: Literal["auto", "list", "row", "dropdown"] = "auto"
    # Nobody goes on until their answer meets this, as for a comprehension question.
    valid_if: Condition | None = None
    invalid_message: str = ""
    # A short text that is the box beside an option, such as "Other".
    box_for: Condition | None = None
    # A tick that rules out the others, such as "None of these".
    exclusive: bool = False

    # Of a number, a slider or a random number. Its options, if any, are ways to give no answer.
    minimum: Number | None = None
    maximum: Number | None = None
    decimals: Annotated[int, Field(ge=0, le=9)] | None = None
    unit: str = ""
    # Spread evenly along a slider.
    marks: tuple[str, ...] = ()
    # Where a slider's handle rests, which is no answer. Without it, none shows until touched.
    start: Number | None = None

    # Of a text.
    min_length: Annotated[int, Field(ge=0, le=MAX_TEXT_CHARACTERS)] = 0
    max_length: Annotated[int, Field(ge=1, le=MAX_TEXT_CHARACTERS)] = MAX_TEXT_CHARACTERS

    @property
    def storage(self) -> Storage:
        return KINDS[self.kind].storage

    @property
    def on_page(self) -> bool:
        return KINDS[self.kind].on_page

    @property
    def is_number(self) -> bool:
        return self.storage is Storage.NUMBER

    @property
    def wording(self) -> tuple[str, ...]:
        """The texts that may pipe in an answer."""
        return (self.text, *self.labels.values(), *self.marks)

    @cached_property
    def labels(self) -> dict[int, str]:
        return {option.code: option.label for option in self.options}

    @cached_property
    def substantive_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if not option.declines)

    @cached_property
    def word_labels(self) -> list[str]:
        """The answers that are not numbers, and so are neither above nor below one."""
        labels = (option.label for option in self.substantive_options)
        return [label for label in labels if math.isnan(number_or_nan(label))]

    @cached_property
    def blank_codes(self) -> list[int]:
        """The stored codes that read as an empty cell."""
        return [option.code for option in self.options if option.missing_code and option.declines]

    @cached_property
    def asked_options(self) -> tuple[Option, ...]:
        """Those that a participant may be offered."""
        return tuple(option for option in self.options if option.code not in self.blank_codes)

    @cached_property
    def asked_labels(self) -> tuple[str, ...]:
        return tuple(option.label for option in self.asked_options)

    @cached_property
    def points(self) -> dict[int, float]:
        """What each answer is worth, by code.

        The scoring says so for every item of a scale. For a question that it leaves alone, this
        is the option's value if all are numbers in order, and else its rank.
        """
        options = self.substantive_options
        scored = {option.code: option.points for option in options if option.points is not None}
        if len(scored) == len(options):
            return scored
        try:
            values = [float(option.value) for option in options]
        except ValueError:
            values = []
        if not values or values != sorted(values) or not all(map(math.isfinite, values)):
            values = [float(rank) for rank in range(1, len(options) + 1)]
        return {option.code: value for option, value in zip(options, values, strict=True)}

    @model_validator(mode="before")
    @classmethod
    def fill_in_kind(cls, given: Any) -> Any:
        """A kind implies its usual role, the role `text` a long text, and a tick its options."""
        if not isinstance(given, dict):
            return given
        kind = given.get("kind", Kind.LONG_TEXT if given.get("role") == Role.TEXT else Kind.CHOICE)
        if not isinstance(kind, str) or kind not in ROLES_OF:
            return given
        ticks = {"options": TICK_OPTIONS} if kind == Kind.TICK else {}
        return {"kind": kind, "role": ROLES_OF[Kind(kind)][0], **ticks} | given

    @field_validator("options")
    @classmethod
    def give_label_values(
        cls, options: tuple[Option, ...], known: ValidationInfo
    ) -> tuple[Option, ...]:
        """An imported question's codes are its file's own values, so they stay."""
        labels = {one.code: one.label for one in options if one.source_value is None}
        values = {} if known.data.get("origin") == IMPORTED else values_from_labels(labels)
        return tuple(
            one
            if one.label_value == values.get(one.code)
            else unchecked(one, label_value=values.get(one.code))
            for one in options
        )

    @model_validator(mode="after")
    def check_options(self) -> Self:
        if self.role is Role.TEXT and self.options:
            raise ValueError("a free-text prompt has no options")
        if self.role not in ROLES_OF[self.kind]:
            raise ValueError(
                f"a question of the kind `{self.kind}` cannot have the role `{self.role}`"
            )
        if self.storage is Storage.CODE and not self.options:
            raise ValueError("it has no options")
        if self.kind is Kind.DISPLAY and self.options:
            raise ValueError("a text that asks nothing has no options")
        if self.kind is Kind.TICK and not self.labels.keys() >= {UNTICKED, TICKED}:
            raise ValueError("a tick has no options of its own")
        if self.is_number and (self.substantive_options or NUMBER_GIVEN in self.labels):
            raise ValueError("a number may only have options that count as no answer")
        if self.role is Role.ITEM and all(option.declines for option in self.options):
            raise ValueError("an item needs an option that counts as an answer")
        if code := first_repeated(option.code for option in self.options):
            raise ValueError(f"two options have the code {code}")
        if self.role is Role.ATTENTION and self.expected not in self.labels:
            raise ValueError("an attention check needs `expected`, the code of one of its options")
        return self

    @model_validator(mode="after")
    def check_limits(self) -> Self:
        low, high = self.minimum, self.maximum
        if (low is None or high is None) and self.kind in (Kind.SLIDER, Kind.RANDOM_NUMBER):
            raise ValueError("it needs a `minimum` and a `maximum`")
        if (
            low is not None and high is not None and low > high
        ) or self.min_length > self.max_length:
            raise ValueError("its lower limit is above its upper limit")
        return self
