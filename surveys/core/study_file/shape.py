"""What a questionnaire file may hold, and what it means to leave something out."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from surveys.core.codes import MAX_CODE
from surveys.core.instruments import DECLINE_LABEL
from surveys.core.questionnaire import Code, Role


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class OptionEntry(Entry):
    label: Annotated[str, Field(min_length=1)]
    code: Code | None = None
    value: str | None = None
    declines: bool = False
    screens_out: bool = False

    @model_validator(mode="before")
    @classmethod
    def expand(cls, written: Any) -> Any:
        entry = written if isinstance(written, dict) else {"label": written}
        return {"declines": entry.get("label") == DECLINE_LABEL} | entry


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


class Lists(Entry):
    traits: dict[str, str] = {}
    scales: dict[str, OptionList] = {}
    questions: list[dict[str, Any]]


def implied_role(trait: str | None, repeats: str | None, expected: object) -> Role:
    if repeats is not None:
        return Role.REPEAT
    if expected is not None:
        return Role.ATTENTION
    return Role.QUESTION if trait is None else Role.ITEM
