"""What a questionnaire file may hold, and what it means to leave something out."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from surveys.core.codes import MAX_CODE
from surveys.core.frozen import Code
from surveys.core.questionnaire import Role
from surveys.core.scoring import MAX_SCALES, Points, Purpose
from surveys.core.steps import declines


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class OptionEntry(Entry):
    label: Annotated[str, Field(min_length=1)]
    code: Code | None = None
    value: str | None = None
    declines: bool = False
    missing_code: bool = False
    screens_out: bool = False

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
    role: Annotated[Role, BeforeValidator(lambda role: str(role).strip().lower())] | None = None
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
    questions: list[dict[str, Any]]


def implied_role(is_scored: bool, repeats: str | None, expected: object) -> Role:
    if repeats is not None:
        return Role.REPEAT
    if expected is not None:
        return Role.ATTENTION
    return Role.ITEM if is_scored else Role.QUESTION


def implied_order(role: Role, is_scored: bool, has_named_options: bool) -> bool:
    """Ratings run from low to high, so that shuffling never scrambles their steps."""
    return role is Role.ITEM or is_scored or has_named_options
