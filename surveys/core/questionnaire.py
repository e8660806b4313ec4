"""What a study asks, and how its versions are pooled and read."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from surveys.core import references
from surveys.core.codes import NUMBER_BYTES
from surveys.core.formatting import ShownPicture, pictures_in
from surveys.core.frozen import Frozen, unchecked
from surveys.core.kinds import Kind
from surveys.core.phrases import wording_problem
from surveys.core.piping import piped_keys
from surveys.core.question import PURPOSES, ROLE_FOR, ROLES_OF, Option, Question, Role
from surveys.core.scoring import Purpose, Scale, Scoring, Variable
from surveys.core.sections import MAX_SECTIONS, Group, Randomiser, Section

MAX_QUESTIONS = 5000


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
    # Its wording is Markdown, and may pipe in answers. Otherwise it is shown as typed.
    markdown: bool = False
    # Its own words for buttons, errors and notices, by their English: see surveys.core.phrases.
    phrases: Annotated[dict[str, str], Field(max_length=1000)] = {}
    # Sections have their own instructions, in place of `item_instructions`.
    sections: Annotated[tuple[Section, ...], Field(max_length=MAX_SECTIONS)] = ()
    randomisers: Annotated[tuple[Randomiser, ...], Field(max_length=200)] = ()
    groups: tuple[Group, ...] = ()
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=MAX_QUESTIONS)]
    # It belongs to the study, and is stored apart: see `Study.scorings`.
    scoring: Scoring = Scoring()
    # Likewise, by name: see `with_pictures`.
    pictures: Annotated[dict[str, ShownPicture], Field(exclude=True)] = {}

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each key's byte sits in a response's answers."""
        return {question.key: position for position, question in enumerate(self.questions)}

    def question(self, key: str) -> Question:
        return self.questions[self.positions[key]]

    def with_role(self, *roles: Role) -> tuple[Question, ...]:
        """Without the numbers, which have no options: see `numbers`."""
        return tuple(one for one in self.questions if one.role in roles and not one.is_number)

    def numbers(self, *roles: Role) -> tuple[Question, ...]:
        """The questions that are stored as numbers: all, or those with these roles."""
        return tuple(
            one for one in self.questions if one.is_number and (not roles or one.role in roles)
        )

    @cached_property
    def number_offsets(self) -> dict[int, int]:
        """Where each number starts in a response's answers, by its question's position."""
        return {
            self.positions[question.key]: len(self.questions) + NUMBER_BYTES * index
            for index, question in enumerate(self.numbers())
        }

    @property
    def answer_bytes(self) -> int:
        """The length of a response's answers."""
        return len(self.questions) + NUMBER_BYTES * len(self.number_offsets)

    @cached_property
    def groups_by_key(self) -> dict[str, Group]:
        return {group.key: group for group in self.groups}

    def group_of(self, question: Question) -> Group | None:
        return self.groups_by_key.get(question.group)

    @cached_property
    def rows(self) -> dict[str, list[Question]]:
        """Each group's questions, by its key, without the boxes beside them."""
        rows: dict[str, list[Question]] = {group.key: [] for group in self.groups}
        for question in self.questions:
            if question.group and not question.box_for:
                rows[question.group].append(question)
        return rows

    def full_text(self, question: Question) -> str:
        """For a reader of results, to whom a row means little without its group's wording."""
        group = self.group_of(question)
        return f"{group.text} – {question.text}" if group and group.text else question.text

    @cached_property
    def section_runs(self) -> list[tuple[Section, range]]:
        """Each section with the positions of its questions. Without sections, one holds all."""
        if not self.sections:
            return [(Section(key="all"), range(len(self.questions)))]
        sizes = Counter(question.section for question in self.questions)
        edges = pairwise(accumulate((sizes[section.key] for section in self.sections), initial=0))
        return [(one, range(*edge)) for one, edge in zip(self.sections, edges, strict=True)]

    @property
    def parts(self) -> list[Section | Group | Question]:
        return [*self.sections, *self.groups, *self.questions]

    @cached_property
    def randomised_sections(self) -> set[str]:
        return {key for randomiser in self.randomisers for key in randomiser.sections}

    @cached_property
    def depends_on(self) -> dict[str, set[str]]:
        """For each key, the questions whose answers decide if and how that one is shown."""
        return {question.key: self._looked_at_by(question) for question in self.questions}

    @cached_property
    def deciding_keys(self) -> set[str]:
        """The questions that some condition or some question's pipe looks at."""
        conditions = [one.show_if for one in self.sections] + [q.box_for for q in self.questions]
        keys = self._with_rows({key for one in conditions if one for key in one.question_keys()})
        return keys.union(*self.depends_on.values())

    @cached_property
    def impersonal_keys(self) -> set[str]:
        """The values that follow from chance alone, and so tell nothing of what a person gave."""
        keys: set[str] = set()
        for section, positions in self.section_runs:
            for question in self.questions[positions.start : positions.stop]:
                conditions = [option.when for option in question.options]
                if question.kind is Kind.DERIVED:
                    conditions += [question.show_if, section.show_if]
                sources = piped_keys(*question.labels.values())
                sources.update(*(one.question_keys() for one in conditions if one))
                is_given = question.on_page or question.kind is Kind.PARAMETER
                if not is_given and sources <= keys:
                    keys.add(question.key)
        return keys

    @cached_property
    def sensitive_branching_keys(self) -> set[str]:
        """The sensitive answers that can be told from what a person is shown, or may enter.

        In place of a sensitive derived value stand the answers that it comes from.
        """
        conditions = [part.show_if for part in self.parts]
        for question in self.questions:
            conditions += [option.when for option in question.options]
        keys = {key for one in conditions if one for key in one.question_keys()}
        for question in self.questions:
            if question.valid_if:
                keys |= question.valid_if.question_keys() - {question.key}
        sensitive = {key for key in self._with_sources(keys) if self.question(key).sensitive}
        derived = {question.key for question in self.questions if question.kind is Kind.DERIVED}
        return (sensitive | self._with_sources(sensitive & derived)) - derived

    @cached_property
    def has_flow(self) -> bool:
        """Whether anything may be hidden from a person, or is filled in for them."""
        return (
            any(one.show_if or one.box_for or not one.on_page for one in self.questions)
            or any(option.when for one in self.questions for option in one.options)
            or any(group.show_if for group in self.groups)
            or any(one.show_if or one.subset or one.ends for one in self.sections)
            or any(randomiser.subset for randomiser in self.randomisers)
        )

    @cached_property
    def option_flags(self) -> dict[tuple[int, int], int]:
        """By position and code: the bit of `Response.not_shown` for each conditional option."""
        conditional = (
            (position, option.code)
            for position, question in enumerate(self.questions)
            for option in question.options
            if option.when and question.on_page
        )
        return {option: bit for bit, option in enumerate(conditional, start=len(self.questions))}

    @property
    def flag_bytes(self) -> int:
        """The length of a response's `not_shown`."""
        return (len(self.questions) + len(self.option_flags) + 7) // 8 if self.has_flow else 0

    @cached_property
    def unconditional(self) -> frozenset[int]:
        """Positions of the questions that are asked, as they stand, whenever their section is."""
        decided_groups = {group.key for group in self.groups if group.show_if}
        return frozenset(
            position
            for position, one in enumerate(self.questions)
            if one.on_page
            and not (one.show_if or one.box_for or self.depends_on[one.key])
            and not (one.group in decided_groups or any(option.when for option in one.options))
        )

    @cached_property
    def looks_back(self) -> bool:
        """Whether its flow, its wording or a check of some answer needs earlier answers."""
        texts = [
            text for one in self.sections for text in (one.title, one.instructions, one.closing)
        ]
        in_sections = self.markdown and piped_keys(*texts, self.item_instructions, self.debrief)
        checks = any(question.valid_if for question in self.questions)
        return bool(self.has_flow or self.deciding_keys or in_sections or checks)

    @cached_property
    def picture_names(self) -> dict[str, str]:
        """The pictures that its wording shows, each with the alt text that it is given there."""
        if not self.markdown:
            return {}
        texts = [self.consent, self.item_instructions]
        texts += [text for s in self.sections for text in (s.title, s.instructions, s.closing)]
        texts += [group.text for group in self.groups]
        texts += [text for q in self.questions for text in (*q.wording, q.invalid_message)]
        return {
            name: alt for text in (*texts, self.debrief) for name, alt in pictures_in(text).items()
        }

    def _looked_at_by(self, question: Question) -> set[str]:
        group = self.group_of(question)
        conditions = [question.show_if, *(option.when for option in question.options)]
        conditions += [group.show_if] if group else []
        keys = {key for one in conditions if one for key in one.question_keys()}
        if self.markdown:
            keys |= piped_keys(*question.wording, group.text if group else "")
        return self._with_rows(keys)

    def _with_sources(self, keys: set[str]) -> set[str]:
        """With the questions whose answers go into theirs, by derivation or by a label's pipe."""
        keys = self._with_rows(keys)
        for question in reversed(self.questions):
            if question.key in keys and question.kind in (Kind.DERIVED, Kind.TICK):
                keys |= self.depends_on[question.key]
            elif question.key in keys and self.markdown:
                keys |= self._with_rows(piped_keys(*question.labels.values()))
        return keys

    def _with_rows(self, keys: set[str]) -> set[str]:
        """With each group's key replaced by those of its rows."""
        groups = keys & self.rows.keys()
        return (keys - groups) | {row.key for key in groups for row in self.rows[key]}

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
        choices = (one for one in self.with_role(Role.QUESTION) if one.kind is Kind.CHOICE)
        return [one for one in choices if one.key not in in_scales]

    def items_of(self, scale: Scale) -> list[Question]:
        """In the questionnaire's order."""
        places = sorted(self.positions[key] for key in scale.items if key in self.positions)
        return [self.questions[place] for place in places]

    def with_scoring(self, scoring: Scoring) -> "Questionnaire":
        """The same questions, as they were asked, beside this scoring. `scored` applies it."""
        return unchecked(self, scoring=scoring)

    def as_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"scoring"})

    @field_validator("phrases")
    @classmethod
    def check_phrases(cls, phrases: dict[str, str]) -> dict[str, str]:
        for phrase, wording in phrases.items():
            if problem := wording_problem(phrase, wording):
                raise ValueError(f"the wording of “{phrase}” cannot be used. {problem.rstrip('.')}")
        return dict(sorted(phrases.items()))

    @model_validator(mode="after")
    def check_references(self) -> Self:
        if problem := next(references.problems(self), None):
            raise ValueError(problem)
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
    return unchecked(questionnaire, questions=tuple(questions))


def as_read(question: Question, variable: Variable, of_scale: Purpose | None = None) -> Question:
    """With the role, order and points that the scoring gives it. `of_scale` is its scale's."""
    purpose, ordered = of_scale or variable.purpose, bool(of_scale) or variable.ordered
    role = ROLE_FOR[purpose] if purpose and question.role in PURPOSES else question.role
    role = role if role in ROLES_OF[question.kind] else question.role
    ordered = question.ordered if ordered is None else ordered
    points = {code: variable.points[code] for code in question.labels if code in variable.points}
    worth = [(code, value) for code, value in points.items() if value is not None]
    if (role, ordered, worth) == (question.role, question.ordered, list(question.points.items())):
        return question
    options = [
        unchecked(option, points=points[option.code], declines=points[option.code] is None)
        if option.code in points
        else option
        for option in question.options
    ]
    if worth and ordered:
        # An option that was added since has no known place.
        ordered = all(option.declines or option.points is not None for option in options)
        options.sort(key=lambda option: math.inf if option.points is None else option.points)
    return unchecked(question, role=role, ordered=ordered, options=tuple(options))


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
    groups = {group.key: group for version in versions for group in version.groups}
    return unchecked(
        versions[-1],
        questions=tuple(questions.values()),
        groups=tuple(groups.values()),
        inventory=inventory,
    )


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
