"""The questionnaire as it is built, section by section."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from surveys.core.conditions import Condition
from surveys.core.kinds import Kind
from surveys.core.qualtrics.escaping import unpiped
from surveys.core.qualtrics.names import Names
from surveys.core.qualtrics.report import Unsupported
from surveys.core.qualtrics.truth import Truth
from surveys.core.question import Option, Question
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.scoring import Scoring, Variable
from surveys.core.sections import MAX_SECTIONS, Group, Randomiser, Section
from surveys.core.study_file.limits import Totals

MAX_RANDOMISERS = 200


@dataclass(eq=False)
class Part:
    """A section that is still being filled. One that stays empty is dropped."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    is_needed: bool = False


class Draft:
    def __init__(self) -> None:
        self.names = Names()
        # What no page asks and everything may look at, such as link parameters.
        self.start = Part("start")
        self.parts = [self.start]
        # Where a value goes that the current element of the flow needs. Everyone passes it.
        self.values = self.start
        self.groups: list[Group] = []
        self.variables: dict[str, Variable] = {}
        self._randomisers: list[tuple[list[list[Part]], int | None]] = []
        self._questions, self._sections, self._totals = 0, 1, Totals()

    def open(self, name: str, **settings: Any) -> Part:
        self.parts.append(Part(name, settings))
        return self.parts[-1]

    def open_values(self) -> None:
        self.values = self.open("values")

    def keep(self, part: Part) -> None:
        if not part.is_needed and part is not self.start:
            if self._sections == MAX_SECTIONS:
                raise Unsupported(f"A questionnaire may have up to {MAX_SECTIONS:,} sections.")
            self._sections += 1
        part.is_needed = True

    def add(self, part: Part, *questions: Question) -> None:
        if self._questions + len(questions) > MAX_QUESTIONS:
            raise Unsupported(f"A questionnaire may have up to {MAX_QUESTIONS:,} variables.")
        for question in questions:
            self._totals.add(question)
        if questions:
            self.keep(part)
        self._questions += len(questions)
        part.questions += questions

    def add_value(self, key: str, text: str, kind: Kind, **fields: Any) -> str:
        part = self.start if kind is Kind.PARAMETER else self.values
        self.add(part, Question(key=key, text=unpiped(text), kind=kind, required=False, **fields))
        return key

    def shuffle(self, arms: Sequence[list[Part]], subset: int | None) -> None:
        if subset:
            # An empty arm can be drawn too.
            for arm in arms:
                if not any(part.is_needed for part in arm):
                    self.keep(arm[0])
        kept = [kept for arm in arms if (kept := [part for part in arm if part.is_needed])]
        if len(kept) > 1:
            if len(self._randomisers) == MAX_RANDOMISERS:
                raise Unsupported(f"A questionnaire may have up to {MAX_RANDOMISERS} randomisers.")
            self._randomisers.append((kept, subset))

    def condition(self, truth: Truth) -> Condition | None:
        if isinstance(truth, Condition):
            return truth
        return None if truth else self._never

    @cached_property
    def _never(self) -> Condition:
        """Keeps in the draft what nobody is shown, so that the owner can give it a condition."""
        key, text = self.names.claim("always"), "Yes for everyone, so its opposite hides a question"
        options = (Option(code=1, label="Yes"),)
        self.add(self.start, Question(key=key, text=text, kind=Kind.DERIVED, options=options))
        return Condition(key=key, codes=(1,), negated=True)

    def questionnaire(self, **settings: Any) -> Questionnaire:
        names = Names()
        keys = {part: names.claim(part.name) for part in self.parts if part.is_needed}
        return Questionnaire(
            **settings,
            markdown=True,
            sections=tuple(
                Section.model_validate({"key": key, "page_size": 0} | part.settings)
                for part, key in keys.items()
            ),
            randomisers=tuple(
                Randomiser(
                    key=names.claim("order"),
                    arms=tuple(tuple(keys[part] for part in arm) for arm in arms),
                    subset=subset,
                )
                for arms, subset in self._randomisers
            ),
            groups=tuple(self.groups),
            questions=tuple(
                one.replace(section=key) for part, key in keys.items() for one in part.questions
            ),
            scoring=Scoring(variables=self.variables),
        )
