"""What a questionnaire file may hold, and what it means to leave something out."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from surveys.core.codes import MAX_CODE
from surveys.core.frozen import Code
from surveys.core.kinds import Kind
from surveys.core.question import MAX_TEXT_CHARACTERS, ROLES_OF, Role
from surveys.core.scoring import MAX_SCALES, Points, Purpose
from surveys.core.sections import MAX_SECTIONS, Randomiser
from surveys.core.steps import declines

ANY_CASE = BeforeValidator(lambda word: str(word).strip().lower())


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class OptionEntry(Entry):
    label: Annotated[str, Field(min_length=1)]
    code: Code | None = None
    value: str | None = None
    declines: bool = False
    missing_code: bool = False
    screens_out: bool = False
    pinned: bool = False
    when: str | None = None

    @model_validator(mode="before")
    @classmethod
    def expand(cls, written: Any) -> Any:
        entry = written if isinstance(written, dict) else {"label": written}
        implied = entry.get("missing_code") is True or declines(str(entry.get("label")))
        return {"declines": implied} | entry


OptionList = Annotated[list[OptionEntry], Field(max_length=MAX_CODE)]


class QuestionEntry(Entry):
    key: str
    text: str | None = None
    role: Annotated[Role, ANY_CASE] | None = None
    kind: Annotated[Kind, ANY_CASE] | None = None
    options: OptionList | None = None
    scale: str | None = None
    ordered: bool | None = None
    required: bool = True
    trait: str | None = None
    reverse: bool = False
    repeats: str | None = None
    expected: str | None = None
    show_if: str | None = None
    show_if_answers: list[str] = []
    topic: str = ""
    origin: str = ""
    sensitive: bool = False
    # From here on as in `Question`, which checks the values.
    lead_in: str = ""
    section: str | None = None
    page_break: bool = False
    least_seconds: int = 0
    most_seconds: int = 0
    pinned: bool = False
    shuffle_options: bool | None = None
    layout: str = "auto"
    valid_if: str | None = None
    invalid_message: str = ""
    box_for: str | None = None
    exclusive: bool = False
    minimum: float | None = None
    maximum: float | None = None
    decimals: int | None = None
    unit: str = ""
    marks: list[str] = []
    start: float | None = None
    min_length: int = 0
    max_length: int = MAX_TEXT_CHARACTERS


class ScaleEntry(Entry):
    name: str = ""
    items: list[str] = []
    reversed: list[str] = []
    # Labels from low to high, which count from 1, or each label's points.
    steps: list[str] | dict[str, Points] | None = None
    method: Literal["mean", "sum"] = "mean"
    role: Purpose | None = None
    feedback: bool | None = None


class VariableEntry(Entry):
    role: Purpose | None = None
    ordered: bool | None = None
    points: dict[str, Points] = {}
    no_answer: list[str] = []


class Lists(Entry):
    traits: Annotated[dict[str, str], Field(max_length=MAX_SCALES)] = {}
    scoring: Annotated[dict[str, ScaleEntry], Field(max_length=MAX_SCALES)] = {}
    variables: dict[str, VariableEntry] = {}
    scales: dict[str, OptionList] = {}
    sections: Annotated[list[dict[str, Any]], Field(max_length=MAX_SECTIONS)] = []
    randomisers: list[Randomiser] = []
    questions: list[dict[str, Any]]


def implied_role(kind: Kind | None, is_scored: bool, repeats: str | None, expected: object) -> Role:
    if repeats is not None:
        return Role.REPEAT
    if expected is not None:
        return Role.ATTENTION
    return Role.ITEM if is_scored else ROLES_OF[kind or Kind.CHOICE][0]


def implied_order(role: Role, is_scored: bool, has_named_options: bool) -> bool:
    """Ratings run from low to high, so that shuffling never scrambles their steps."""
    return role is Role.ITEM or is_scored or has_named_options
