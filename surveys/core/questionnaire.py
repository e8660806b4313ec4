"""What a study asks. Keys and option codes are stable, so that versions can be pooled."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, ValidationInfo, field_validator, model_validator

from surveys.core.frozen import Code, Frozen, Key, first_repeated
from surveys.core.numbered_labels import values_from_labels
from surveys.core.scoring import Points, Purpose, Scale, Scoring, Variable

Part = TypeVar("Part", bound=Frozen)
MAX_QUESTIONS = 5000
# The `origin` of a question that was made from a file's column.
IMPORTED = "Imported"


class Role(StrEnum):
    ITEM = "item"  # a predictor
    QUESTION = "question"  # predicted from the items
    DEMOGRAPHIC = "demographic"  # described, never modelled
    REPEAT = "repeat"  # an item asked again
    ATTENTION = "attention"  # has one right answer
    TEXT = "text"  # free text, stored apart from the answers


PURPOSES = {
    Role.ITEM: Purpose.PREDICTOR,
    Role.QUESTION: Purpose.OUTCOME,
    Role.DEMOGRAPHIC: Purpose.BACKGROUND,
}
ROLE_FOR = {purpose: role for role, purpose in PURPOSES.items()}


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


class Condition(Frozen):
    key: Key
    codes: Annotated[tuple[Code, ...], Field(min_length=1)]


class Question(Frozen):
    key: Key
    text: Annotated[str, Field(min_length=1)]
    role: Role = Role.QUESTION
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

    @cached_property
    def labels(self) -> dict[int, str]:
        return {option.code: option.label for option in self.options}

    @cached_property
    def substantive_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if not option.declines)

    @cached_property
    def blank_codes(self) -> list[int]:
        """The stored codes that read as an empty cell."""
        return [option.code for option in self.options if option.missing_code and option.declines]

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
            else _unchecked(one, label_value=values.get(one.code))
            for one in options
        )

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
    # The bundled form whose items it has, word for word.
    inventory: str | None = None
    page_size: Annotated[int, Field(ge=1, le=100)] = 10
    shuffle_items: bool = False
    shuffle_options: bool = False
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=MAX_QUESTIONS)]
    # It belongs to the study, and is stored apart: see `Study.scorings`.
    scoring: Scoring = Scoring()

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each key's byte sits in a response's answers."""
        return {question.key: position for position, question in enumerate(self.questions)}

    def __getitem__(self, key: str) -> Question:
        return self.questions[self.positions[key]]

    def with_role(self, *roles: Role) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.role in roles)

    @cached_property
    def scales(self) -> tuple[Scale, ...]:
        """The scoring's scales, with those of their items that this questionnaire has."""
        return self.scoring.restricted(self.positions).scales

    @property
    def predictor_scales(self) -> list[Scale]:
        return [scale for scale in self.scales if scale.purpose is Purpose.PREDICTOR]

    @property
    def feedback_scales(self) -> list[Scale]:
        return [scale for scale in self.scales if scale.feedback]

    @property
    def compared_questions(self) -> list[Question]:
        """Those on which participants see how others answered. An outcome scale's stay private."""
        in_scales = self.scoring.first_scales()
        return [one for one in self.with_role(Role.QUESTION) if one.key not in in_scales]

    def items_of(self, scale: Scale) -> list[Question]:
        """In the questionnaire's order."""
        places = sorted(self.positions[key] for key in scale.items if key in self.positions)
        return [self.questions[place] for place in places]

    def with_scoring(self, scoring: Scoring) -> "Questionnaire":
        """The same questions, as they were asked, beside this scoring. `scored` applies it."""
        return _unchecked(self, scoring=scoring)

    def as_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"scoring"})

    @model_validator(mode="after")
    def check_references(self) -> Self:
        if key := first_repeated(question.key for question in self.questions):
            raise ValueError(f"two questions have the key {key!r}")
        earlier: dict[str, Question] = {}
        for question in self.questions:
            if problem := broken_reference(question, earlier):
                raise ValueError(f"question {question.key!r} {problem}")
            earlier[question.key] = question
        return self


def scored(questionnaire: Questionnaire) -> Questionnaire:
    """The questionnaire as analyses read it, with its scoring applied to every question.

    Pages, participants' results, models and exports all start from this. What participants
    are shown does not: that is the questionnaire as it was published.
    """
    scoring = questionnaire.scoring
    purposes = {item: scale.purpose for scale in scoring.scales for item in scale.items}
    questions = []
    for question in questionnaire.questions:
        # A repeat is read as its original is.
        key = (question.role is Role.REPEAT and question.repeats) or question.key
        if variable := scoring.variables.get(key):
            question = as_read(question, variable, purposes.get(key))
        questions.append(question)
    return _unchecked(questionnaire, questions=tuple(questions))


def as_read(question: Question, variable: Variable, of_scale: Purpose | None = None) -> Question:
    """With the role, order and points that the scoring gives it. `of_scale` is its scale's."""
    purpose, ordered = of_scale or variable.purpose, bool(of_scale) or variable.ordered
    role = ROLE_FOR[purpose] if purpose and question.role in PURPOSES else question.role
    ordered = question.ordered if ordered is None else ordered
    points = {code: variable.points[code] for code in question.labels if code in variable.points}
    worth = [(code, value) for code, value in points.items() if value is not None]
    if (role, ordered, worth) == (question.role, question.ordered, list(question.points.items())):
        return question
    options = [
        _unchecked(option, points=points[option.code], declines=points[option.code] is None)
        if option.code in points
        else option
        for option in question.options
    ]
    if worth and ordered:
        # An option that was added since has no known place.
        ordered = all(option.declines or option.points is not None for option in options)
        options.sort(key=lambda option: math.inf if option.points is None else option.points)
    return _unchecked(question, role=role, ordered=ordered, options=tuple(options))


def _unchecked(part: Part, **changes: Any) -> Part:
    """As `replace`, for changes that cannot make it invalid."""
    fields = {name: getattr(part, name) for name in type(part).model_fields}
    return part.model_construct(**fields | changes)


def broken_reference(question: Question, earlier: Mapping[str, Question]) -> str | None:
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


def pool(versions: Sequence[Questionnaire]) -> Questionnaire:
    """Join versions, oldest first, by key and code. The newest wording and order win."""
    if len(versions) == 1:
        return versions[0]
    questions: dict[str, Question] = {}
    for version in reversed(versions):
        for question in version.questions:
            newest = questions.setdefault(question.key, question)
            if options := _with_dropped_options(newest, question):
                questions[question.key] = newest.replace(options=options)
    # References were checked within each version; across them the order no longer matters.
    inventories = {version.inventory for version in versions}
    inventory = inventories.pop() if len(inventories) == 1 else None
    return _unchecked(versions[-1], questions=tuple(questions.values()), inventory=inventory)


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
