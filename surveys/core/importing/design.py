"""The questionnaire and scoring that a table implies, alone or together with a study's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from surveys.core.editing.arranging import with_questions
from surveys.core.errors import InputError, Note
from surveys.core.frozen import first_repeated
from surveys.core.importing import options
from surveys.core.importing.answers import Answers, count_answers
from surveys.core.importing.fielded import with_options_for_codes
from surveys.core.importing.joining import (
    ON_SCORING_PAGE,
    check_labels,
    check_same_steps,
    extend_scored,
)
from surveys.core.importing.keying import Keying, find_keying, scales_of_study, with_typed_steps
from surveys.core.importing.matching import match_columns
from surveys.core.importing.missing import (
    MissingCodes,
    check_real_answers,
    missing_code_notes,
    with_missing_codes,
    without_coded_steps,
)
from surveys.core.importing.numbers import (
    NumberColumn,
    holds_quantities,
    number_notes,
    read_numbers,
)
from surveys.core.importing.options import Step
from surveys.core.importing.plan import ROLES, Plan
from surveys.core.importing.questions import OptionReader, key_for, new_question
from surveys.core.importing.scales import (
    check_known_columns,
    read_scored_columns,
    with_imported_scales,
    with_scales_of_known,
)
from surveys.core.importing.shorter_scales import check_answers_reach_ends
from surveys.core.instruments import load_inventory
from surveys.core.kinds import Kind
from surveys.core.plain import plainly
from surveys.core.question import IMPORTED, PURPOSES, Question, Role
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.scoring import OptionPoints, Scoring
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names


@dataclass(frozen=True)
class Destination:
    """The study that a table goes into."""

    title: str
    questionnaire: Questionnaire | None = None
    # Participants answer this questionnaire, so a file must fit it and cannot change what they see.
    fielded: bool = False
    # Both by key: every question and option ever published, and earlier files' missing codes.
    published: Mapping[str, Question] = field(default_factory=dict)
    missing: Mapping[str, Collection[str]] = field(default_factory=dict)
    # Nobody has answered it, so a new scale changes nobody's scores.
    is_draft: bool = False

    @property
    def scoring(self) -> Scoring:
        return self.questionnaire.scoring if self.questionnaire else Scoring()


@dataclass(frozen=True)
class Design:
    questionnaire: Questionnaire
    # All by column.
    questions: dict[str, Question]
    answers: dict[str, Answers]
    numbers: dict[str, NumberColumn]
    notes: list[Note]


def known_questions(
    source: Source, columns: Collection[str], questionnaire: Questionnaire | None
) -> dict[str, Question]:
    """The study's question for each column that has its key or its wording."""
    if questionnaire is None:
        return {}
    # A repeat has its original's wording, which would leave that wording with two meanings.
    asking = (one for one in questionnaire.questions if one.role is not Role.DISPLAY)
    texts = {one.key: "" if one.role is Role.REPEAT else one.text for one in asking}
    matches = match_columns(source, columns, texts, keys_first=True)
    return {column: questionnaire.question(key) for column, key in matches.items()}


def design_questionnaire(
    source: Source, plan: Plan, target: Destination, missing: MissingCodes
) -> Design:
    columns = [column for column in source.cells.columns if plan.uses.get(column) in ROLES]
    known = known_questions(source, columns, target.questionnaire)
    fresh = [column for column in columns if column not in known]
    keying = Keying()
    if any(ROLES[plan.uses[column]] is not Role.TEXT for column in fresh):
        keying = find_keying(source, plan)
    if target.questionnaire:
        known |= _same_items(keying, target.questionnaire, known)
    if target.questionnaire and target.fielded:
        asked = with_options_for_codes(
            target.questionnaire, source, known, missing, target.published
        )
        # A file holds labels as they are exported.
        target, plain = replace(target, questionnaire=asked), plainly(asked)
        known = {column: plain.question(question.key) for column, question in known.items()}
    _check_new_columns([column for column in fresh if column not in known], target)
    check_known_columns(keying, known, target.scoring)
    notes: list[str] = []
    if target.questionnaire and target.is_draft and plan.keys and not target.scoring.scales:
        keyed = find_keying(source, plan)
        scoring, notes = with_scales_of_known(target.scoring, keyed, known)
        target = replace(target, questionnaire=target.questionnaire.with_scoring(scoring))
        plan = plan.replace(keys=(), inventory=None)
    own = scales_of_study(target.scoring, known)
    plan = with_typed_steps(plan, [*keying.scales, *own])
    design = _Designer(source, plan, target, missing, keying, known).design(columns)
    check_answers_reach_ends(source, plan, own, known, design.answers, target.scoring)
    return replace(design, notes=[*notes, *design.notes])


@dataclass
class _Designer:
    source: Source
    plan: Plan
    target: Destination
    missing: MissingCodes
    keying: Keying
    # By column: the questions that the study has.
    known: Mapping[str, Question]
    # By question key: what each new option is worth.
    points: dict[str, OptionPoints] = field(default_factory=dict)

    def design(self, columns: Sequence[str]) -> Design:
        before = self.target.scoring
        keyed = {column for scale in self.keying.scales for column in scale.columns}
        scored = keyed - self.known.keys()
        scored |= {c for c, question in self.known.items() if before.scales_of(question.key)}
        closed = [column for column in columns if self._role(column) is not Role.TEXT]
        numbers = {c: self._read_numbers(c) for c in closed if self._is_number(c, c in scored)}
        closed = [column for column in closed if column not in numbers]
        answers = {column: self._count(column, column in scored) for column in closed}
        empty = [c for c in closed if c not in self.known and self._is_empty(answers[c], scored)]
        fresh = {c: answers[c] for c in closed if c not in self.known and c not in empty}
        steps, on_steps = read_scored_columns(self.source, self.plan, self.keying, fresh, before)
        items = {c: answers[c] for c in closed if self._role(c) is Role.ITEM and c not in scored}
        reader = OptionReader(self.source, self.plan, items)

        questions = {}
        for column in (column for column in columns if column not in empty):
            if column in numbers:
                questions[column] = numbers[column].question
            elif column not in answers:
                text = self.known.get(column) or new_question(self.source, column, Role.TEXT)
                questions[column] = text
            elif column in self.known:
                questions[column] = self._extended(answers[column], reader)
            elif column in steps:
                questions[column] = self._scored(answers[column], steps[column])
            else:
                questions[column] = self._new(answers[column], *reader.read(answers[column]))
        if not any(question.role is not Role.TEXT for question in questions.values()):
            raise InputError("None of the chosen columns holds answers. Choose at least one item.")

        asked = self._assemble(questions)
        new = {column: questions[column] for column in fresh}
        scoring = with_imported_scales(before, self.keying, new, self.points, asked.questions)
        notes = [*self.keying.notes, *on_steps, *reader.notes(), *self._kept_scoring(scored)]
        if empty:
            notes.append(f"Left out, because nobody answered them: {list_names(empty)}.")
        notes += missing_code_notes(self.source, answers.values(), scored)
        notes += number_notes(self.source, numbers, list(filter(self._is_guess, numbers)))
        return Design(asked.with_scoring(scoring), questions, answers, numbers, notes)

    def _is_number(self, column: str, is_scored: bool) -> bool:
        said, name = self.plan.is_number.get(column), list_names([column])
        if known := self.known.get(column):
            if said not in (None, known.is_number):
                raise InputError(
                    f"The study holds {name} as {'numbers' if known.is_number else 'choices'}, "
                    "and an import cannot change that. Import the file as a new study."
                )
            return known.is_number
        is_rating = is_scored or self._role(column) is Role.ITEM
        if said and is_rating:
            raise InputError(
                f"A number cannot be a predictor or a scale's item, so {name} must be read as "
                "choices, or else be a question or demographic in no scale."
            )
        if said is not None:
            return said
        has_steps = is_rating or column in self.plan.orders or column in self.plan.column_scales
        return not has_steps and holds_quantities(self.source, column, self.missing.of(column))

    def _is_guess(self, column: str) -> bool:
        return column not in self.known and column not in self.plan.is_number

    def _read_numbers(self, column: str) -> NumberColumn:
        known = self.known.get(column)
        if known:
            check_real_answers(known, self.missing.real(column), self.target.scoring)
        question = known or new_question(self.source, column, self._role(column), kind=Kind.NUMBER)
        published = self.target.published.get(question.key, question).options
        return read_numbers(
            self.source,
            column,
            question,
            self.missing.of(column, known),
            published=None if self.target.fielded else published,
            is_guess=self._is_guess(column),
        )

    def _role(self, column: str) -> Role:
        return self.known[column].role if column in self.known else ROLES[self.plan.uses[column]]

    def _labels(self, column: str) -> Mapping[str, str]:
        return self.source.value_labels.get(column, {})

    def _count(self, column: str, is_scored: bool) -> Answers:
        known = self.known.get(column)
        missing = self.missing.of(column, known)
        if known and known.blank_codes:
            known = known.replace(options=[one for one in known.options if not one.missing_code])
        return count_answers(
            self.source.cells[column],
            missing,
            known,
            labels=self._labels(column),
            is_item=is_scored or self._role(column) is Role.ITEM,
            real=self.missing.real(column),
        )

    def _is_empty(self, answers: Answers, scored: Collection[str]) -> bool:
        if answers.name in self.plan.orders:
            return False
        is_rating = answers.name in scored or self._role(answers.name) is Role.ITEM
        return not (answers.numbers or answers.words) if is_rating else not answers.counts

    def _new(
        self, answers: Answers, steps: Sequence[Step], ordered: bool, **fields: str
    ) -> Question:
        column = answers.name
        listed = with_missing_codes(
            options.as_options(answers, steps),
            answers,
            self._labels(column),
            given=self.missing.given(column),
        )
        role = self._role(column)
        return new_question(self.source, column, role, options=listed, ordered=ordered, **fields)

    def _scored(self, answers: Answers, steps: Sequence[Step]) -> Question:
        column = answers.name
        fields = {"text": self.keying.texts[column]} if column in self.keying.texts else {}
        fields |= {"origin": "IPIP"} if column in self.keying.inventory_columns else {}
        steps = without_coded_steps(steps, answers)
        question = self._new(answers, steps, True, **fields)
        worth = {one.code: step.points for one, step in zip(question.options, steps, strict=False)}
        self.points[question.key] = dict.fromkeys(question.labels) | worth
        return question

    def _extended(self, answers: Answers, reader: OptionReader) -> Question:
        known, scoring = self.known[answers.name], self.target.scoring
        check_labels(known, answers, self._labels(answers.name))
        check_real_answers(known, self.missing.real(answers.name), scoring)
        check_same_steps(self.source, self.plan, known, answers, scoring)
        if self.target.fielded or known.role not in PURPOSES:
            return known
        published = self.target.published.get(known.key, known).options
        has_points = any(one is not None for one in scoring.variable(known.key).points.values())
        question, added = known, OptionPoints()
        if has_points:
            question, added = extend_scored(
                self.source, self.plan, known, answers, scoring, published
            )
        elif known.origin == IMPORTED:
            question = reader.extend(known, answers, published)
        listed = with_missing_codes(
            question.options, answers, self._labels(answers.name), published=published
        )
        if listed == known.options:
            return known
        if has_points:
            taken = {option.code for option in published}
            new = (option.code for option in listed if option.code not in known.labels)
            stored = scoring.variable(known.key).points
            self.points[known.key] = {
                code: stored[code] if code in taken and code in stored else added.get(code)
                for code in new
            }
        return question.replace(options=listed)

    def _kept_scoring(self, scored: Collection[str]) -> list[str]:
        plan = self.plan
        told = plan.orders.keys() | plan.column_scales.keys()
        keyed = plan.keys or plan.inventory
        if any(keyed or (c in scored and (plan.scale or c in told)) for c in self.known):
            return [f"The study's items keep their scoring. To change it, do so {ON_SCORING_PAGE}."]
        return []

    def _assemble(self, questions: Mapping[str, Question]) -> Questionnaire:
        if key := first_repeated(question.key for question in questions.values()):
            raise InputError(f"Two columns would have the key {list_names([key])}. Rename one.")
        old = self.target.questionnaire
        if old and self.target.fielded:
            return old
        merged = {one.key: one for one in (*(old.questions if old else ()), *questions.values())}
        if len(merged) > MAX_QUESTIONS:
            raise InputError(f"A study can have at most {MAX_QUESTIONS:,} questions. Choose fewer.")
        if old:
            return with_questions(old, merged.values())
        return Questionnaire(
            title=self.target.title,
            inventory=self.plan.inventory if self._is_whole_form(questions) else None,
            questions=tuple(merged.values()),
        )

    def _is_whole_form(self, questions: Mapping[str, Question]) -> bool:
        """Norms hold only for all of an inventory's items, on its own scale."""
        if not self.plan.inventory:
            return False
        form, columns = load_inventory(self.plan.inventory).items, self.keying.inventory_columns
        steps = set(form[0].points.values())
        scored = [self.points[questions[c].key] for c in columns if c in questions]
        on_its_steps = all(set(points.values()) - {None} == steps for points in scored)
        return len(scored) == len(form) and on_its_steps


def _check_new_columns(columns: Sequence[str], target: Destination) -> None:
    if target.fielded and columns:
        raise InputError(
            f"The study has no question for {list_names(columns)}. Name each column after its "
            "question's key, leave it out, or import the file as a new study."
        )
    if dropped := [column for column in columns if key_for(column) in target.published]:
        raise InputError(
            f"An earlier version of the study had {list_names(dropped)}, whose answers must keep "
            "their meaning. Rename those columns, or leave them out."
        )


def _same_items(
    keying: Keying, questionnaire: Questionnaire, known: Mapping[str, Question]
) -> dict[str, Question]:
    """Columns that the inventory shows to be the study's items under another name."""
    taken = {question.key for question in known.values()}
    items = {
        item.text: item for item in questionnaire.with_role(Role.ITEM) if item.key not in taken
    }
    return {
        column: items.pop(text)
        for column, text in keying.texts.items()
        if column not in known and text in items
    }
