"""What a study asks. Keys and option codes are stable, so that versions can be pooled."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from surveys.core.codes import MAX_CODE

MAX_QUESTIONS = 5000
Code = Annotated[int, Field(ge=1, le=MAX_CODE)]
Key = Annotated[str, Field(min_length=1, max_length=500)]


class Role(StrEnum):
    ITEM = "item"  # a predictor, scored on a trait if it has one
    QUESTION = "question"  # predicted from the items
    DEMOGRAPHIC = "demographic"  # described, never modelled
    REPEAT = "repeat"  # an item asked again
    ATTENTION = "attention"  # has one right answer
    TEXT = "text"  # free text, stored apart from the answers


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def replace(self, **changes: Any) -> Self:
        """Copy with changes, validated again."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)

    def as_stored(self) -> dict[str, Any]:
        """For a JSON column."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def holds_nul(self) -> bool:
        """PostgreSQL can store it neither in text nor in JSON."""
        return bool(re.search(r"(?<!\\)(\\\\)*\\u0000", self.model_dump_json()))


class Option(Frozen):
    code: Code
    label: Annotated[str, Field(min_length=1)]
    # How an imported file spelt it, where that differs from the code.
    source_value: str | None = None
    # "Prefer not to say": stored and exported, but missing in every analysis.
    declines: bool = False
    screens_out: bool = False

    @property
    def value(self) -> str:
        """What stands for this option in files and commands."""
        return str(self.code) if self.source_value is None else self.source_value


class Condition(Frozen):
    key: Key
    codes: Annotated[tuple[Code, ...], Field(min_length=1)]


class Trait(Frozen):
    key: Key
    name: str


class Question(Frozen):
    key: Key
    text: Annotated[str, Field(min_length=1)]
    role: Role = Role.QUESTION
    options: tuple[Option, ...] = ()
    # The options run from low to high, so they are never shuffled and models use their order.
    ordered: bool = False
    required: bool = True
    trait: str | None = None
    reverse: bool = False
    repeats: Key | None = None
    expected: Code | None = None
    show_if: Condition | None = None
    topic: str = ""
    origin: str = ""
    sensitive: bool = False

    @cached_property
    def labels(self) -> dict[int, str]:
        return {option.code: option.label for option in self.options}

    @cached_property
    def substantive_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if not option.declines)

    @cached_property
    def points(self) -> dict[int, float]:
        """Each code's place on the scale: its value if all are numbers in order, else its rank."""
        options = self.substantive_options
        try:
            values = [float(option.value) for option in options]
        except ValueError:
            values = []
        if not values or values != sorted(values) or not all(map(math.isfinite, values)):
            values = [float(rank) for rank in range(1, len(options) + 1)]
        return {option.code: value for option, value in zip(options, values, strict=True)}

    @model_validator(mode="after")
    def check_options(self) -> Self:
        if self.role is Role.TEXT and self.options:
            raise ValueError("a free-text prompt has no options")
        if self.role is not Role.TEXT and not self.options:
            raise ValueError("it has no options")
        if self.role is Role.ITEM and all(option.declines for option in self.options):
            raise ValueError("an item needs an option that counts as an answer")
        if code := first_repeated(option.code for option in self.options):
            raise ValueError(f"two options have the code {code}")
        if self.role is Role.ATTENTION and self.expected not in self.labels:
            raise ValueError("an attention check needs `expected`, the code of one of its options")
        return self


class Questionnaire(Frozen):
    title: Annotated[str, Field(min_length=1, max_length=200)]
    language: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] = "en"
    consent: str = ""
    debrief: str = ""
    item_instructions: str = ""
    # The bundled form that the items come from, which decides the norms.
    inventory: str | None = None
    traits: tuple[Trait, ...] = ()
    page_size: Annotated[int, Field(ge=1, le=100)] = 10
    shuffle_items: bool = False
    shuffle_options: bool = False
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=MAX_QUESTIONS)]

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each key's byte sits in a response's answers."""
        return {question.key: position for position, question in enumerate(self.questions)}

    def __getitem__(self, key: str) -> Question:
        return self.questions[self.positions[key]]

    def with_role(self, *roles: Role) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.role in roles)

    @model_validator(mode="after")
    def check_references(self) -> Self:
        if key := first_repeated(question.key for question in self.questions):
            raise ValueError(f"two questions have the key {key!r}")
        traits = {trait.key for trait in self.traits}
        earlier: dict[str, Question] = {}
        for question in self.questions:
            if problem := broken_reference(question, earlier, traits):
                raise ValueError(f"question {question.key!r} {problem}")
            earlier[question.key] = question
        return self


def broken_reference(
    question: Question, earlier: Mapping[str, Question], traits: set[str]
) -> str | None:
    if question.trait is not None and question.trait not in traits:
        return f"is scored on {question.trait!r}, which is not among the traits"
    if question.role is Role.REPEAT:
        original = earlier.get(question.repeats or "")
        if original is None or original.labels.keys() != question.labels.keys():
            return "must repeat an earlier question that has the same options"
    if condition := question.show_if:
        if condition.key not in earlier:
            return f"is shown on an answer to {condition.key!r}, which does not come before it"
        if not earlier[condition.key].labels.keys() >= set(condition.codes):
            return f"is shown on an option that {condition.key!r} does not have"
    return None


def first_repeated(values: Iterable[Any]) -> Any:
    return next((value for value, count in Counter(values).items() if count > 1), None)


def pool(versions: Sequence[Questionnaire]) -> Questionnaire:
    """Join versions, oldest first, by key and code. The newest wording and order win."""
    if len(versions) == 1:
        return versions[0]
    questions: dict[str, Question] = {}
    traits: dict[str, Trait] = {}
    for version in reversed(versions):
        for trait in version.traits:
            traits.setdefault(trait.key, trait)
        for question in version.questions:
            newest = questions.setdefault(question.key, question)
            if options := _with_dropped_options(newest, question):
                questions[question.key] = newest.replace(options=options)
    # References were checked within each version; across them the order no longer matters.
    fields = {name: getattr(versions[-1], name) for name in Questionnaire.model_fields}
    fields.update(questions=tuple(questions.values()), traits=tuple(traits.values()))
    if len({version.inventory for version in versions}) > 1:
        fields["inventory"] = None
    return Questionnaire.model_construct(**fields)


def _with_dropped_options(newest: Question, older: Question) -> list[Option] | None:
    """Put options that only `older` has back after their old neighbour, so scales keep order."""
    if older.labels.keys() <= newest.labels.keys():
        return None
    options = list(newest.options)
    place = 0
    for option in older.options:
        codes = [known.code for known in options]
        if option.code in codes:
            place = codes.index(option.code) + 1
        else:
            options.insert(place, option)
            place += 1
    return options
