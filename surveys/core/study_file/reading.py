import re
import tomllib
from collections import ChainMap
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from surveys.core.conditions import Condition
from surveys.core.editing import WORDING
from surveys.core.errors import InputError
from surveys.core.expressions import read_condition
from surveys.core.frozen import explain, first_repeated
from surveys.core.history import History
from surveys.core.instruments import load_inventory
from surveys.core.kinds import Kind
from surveys.core.phrases import require_known
from surveys.core.question import TICK_OPTIONS, Option, Question
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.references import broken_reference
from surveys.core.sections import Group, Section
from surveys.core.study_file.groups import read_group
from surveys.core.study_file.limits import Totals, check_nesting
from surveys.core.study_file.scoring import Keying, read_scoring
from surveys.core.study_file.shape import (
    Lists,
    OptionEntry,
    QuestionEntry,
    implied_order,
    implied_role,
)

MAX_BYTES = 2_000_000
SETTINGS = (*WORDING, "inventory", "markdown", "phrases")
QUESTION_HEADER = re.compile(r"\s*\[\[\s*questions\s*\]\]")


def decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"A questionnaire file may have up to {MAX_BYTES // 10**6} MB.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8 text. Save it as UTF-8 and try again.") from None


def read_questionnaire(text: str, history: History | None = None) -> Questionnaire:
    """`history` gives labels the codes that they were published with, and new ones fresh codes."""
    check_nesting(text)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.") from None
    try:
        _refuse_unknown(document, [*SETTINGS, *Lists.model_fields])
        settings = {name: document.pop(name) for name in SETTINGS if name in document}
        reader = _Reader(Lists.model_validate(document), history or History())
        questions = reader.read_questions(text)
        asked = Questionnaire(
            **settings,
            questions=questions,
            groups=tuple(reader.groups.values()),
            sections=reader.read_sections(),
            randomisers=tuple(reader.lists.randomisers),
        )
        require_known(asked.phrases)
        if asked.sections and asked.item_instructions:
            raise InputError(
                "`item_instructions` is for a file without sections. "
                "Give each section its `instructions` instead."
            )
        scoring = read_scoring(asked, reader.lists, reader.traits, reader.keying)
        questionnaire = asked.with_scoring(scoring)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    if questionnaire.holds_nul():
        raise InputError("The file holds a NUL character (\\u0000), which cannot be stored.")
    return questionnaire


class _Reader:
    def __init__(self, lists: Lists, history: History) -> None:
        self.lists, self.history, self.traits = lists, history, dict(lists.traits)
        self.earlier: dict[str, Question] = {}
        self.groups: dict[str, Group] = {}
        # A question without `section` stays in that of the one before it.
        self.section = str(lists.sections[0].get("key", "")) if lists.sections else ""
        self.keying: Keying = {}
        self.totals = Totals()
        self.listed_in_scales = {key for scale in lists.scoring.values() for key in scale.items}

    def read_questions(self, text: str) -> tuple[Question, ...]:
        entries = self.lists.questions
        if len(entries) > MAX_QUESTIONS:
            raise InputError(f"A questionnaire may have up to {MAX_QUESTIONS:,} questions.")
        for index, entry in enumerate(entries):
            try:
                for question in self._expand(entry):
                    self._accept(question)
            except (InputError, ValidationError) as error:
                raise InputError(f"{_place(text, entries, index)}: {_problem(error)}") from None
        return tuple(self.earlier.values())

    def read_sections(self) -> tuple[Section, ...]:
        sections = []
        for entry in self.lists.sections:
            try:
                _refuse_unknown(entry, Section.model_fields)
                show_if = self._read(entry.get("show_if"))
                sections.append(Section.model_validate(entry | {"show_if": show_if}))
            except (InputError, ValidationError) as error:
                raise InputError(f"In section {len(sections) + 1}: {_problem(error)}") from None
        return tuple(sections)

    def _expand(self, entry: dict[str, Any]) -> Iterator[Question]:
        """Lazily, so that each of a group's rows can refer to those before it."""
        self.section = str(entry.get("section", self.section))
        if entry.keys() - {"section", "lead_in"} == {"include"}:
            inventory = load_inventory(str(entry["include"]))
            for scale in inventory.scoring.scales:
                self.traits.setdefault(scale.key, scale.name)
                keys = {item: item in scale.reversed for item in scale.items}
                self.keying.setdefault(scale.key, {}).update(keys)
            shared = {"section": self.section, "lead_in": entry.get("lead_in", "")}
            yield from (item.replace(**shared) for item in inventory.items)
            return
        if misplaced := (entry.keys() & SETTINGS) - QuestionEntry.model_fields.keys():
            raise InputError(f"`{min(misplaced)}` belongs at the top of the file, above any [ ].")
        group, rows = read_group(entry, self.earlier) if "rows" in entry else (None, [entry])
        if group and self.groups.setdefault(group.key, group) is not group:
            raise InputError(f"An earlier question has the key {group.key!r}.")
        for row in rows:
            _refuse_unknown(row, [*QuestionEntry.model_fields, "rows"])
            yield self._question(QuestionEntry.model_validate(row), group.key if group else "")

    def _accept(self, question: Question) -> None:
        if question.key in self.earlier:
            raise InputError(f"An earlier question has the key {question.key!r}.")
        if problem := broken_reference(question, self.earlier, self.groups):
            raise InputError(f"It {problem}.")
        if len(self.earlier) == MAX_QUESTIONS:
            raise InputError(
                f"A questionnaire may have up to {MAX_QUESTIONS:,} questions and rows."
            )
        self.totals.add(question, self.groups[question.group].text if question.group else "")
        self.earlier[question.key] = question

    def _question(self, entry: QuestionEntry, group: str) -> Question:
        original = self._earlier(entry.repeats, "repeats") if entry.repeats else None
        self._note_keying(entry)
        is_scored = entry.trait is not None or entry.key in self.listed_in_scales
        usual_options = TICK_OPTIONS if entry.kind is Kind.TICK else ()
        fields: dict[str, Any] = entry.model_dump(
            exclude={"scale", "show_if_answers", "trait", "reverse", "valid_if", "kind"}
        ) | {
            "role": entry.role
            or implied_role(entry.kind, is_scored, entry.repeats, entry.expected),
            "options": self._options(entry) or (original.options if original else usual_options),
            "show_if": self._condition(entry),
            "box_for": self._read(entry.box_for),
            "section": self.section,
            "group": group,
        }
        if entry.kind:
            fields["kind"] = entry.kind
        if entry.text is None:
            if original is None:
                raise InputError("`text` is missing.")
            fields["text"] = original.text
        if entry.ordered is None:
            implied = implied_order(fields["role"], is_scored, entry.scale is not None)
            fields["ordered"] = original.ordered if original else implied
        if entry.expected is not None:
            fields["expected"] = _code_of(entry.expected, fields["options"], "expected")
        question = Question(**fields)
        if entry.valid_if is None:
            return question
        known = ChainMap({question.key: question}, self.earlier)
        return question.replace(valid_if=read_condition(entry.valid_if, known))

    def _note_keying(self, entry: QuestionEntry) -> None:
        if entry.trait is not None:
            if entry.trait not in self.traits and entry.trait not in self.lists.scoring:
                raise InputError(f"It is scored on {entry.trait!r}, which is not among the traits.")
            self.keying.setdefault(entry.trait, {})[entry.key] = entry.reverse
        elif entry.reverse and entry.key in self.listed_in_scales:
            raise InputError("`reverse` goes with `trait`. Add it to its scale's `reversed` list.")

    def _options(self, entry: QuestionEntry) -> tuple[Option, ...]:
        listed: list[OptionEntry] = entry.options or []
        if entry.scale is not None:
            if entry.options is not None:
                raise InputError("Give `options` or `scale`, not both.")
            if entry.scale not in self.lists.scales:
                raise InputError(f"There is no {entry.scale!r} under [scales].")
            listed = self.lists.scales[entry.scale]
        if label := first_repeated(option.label for option in listed if not option.code):
            raise InputError(f"Two options have the label “{label}”.")
        codes = self.history.assign_codes(entry.key, [(one.code, one.label) for one in listed])
        values = {code: old.source_value for code, old in self.history.options(entry.key).items()}
        return tuple(
            Option(
                code=code,
                source_value=values.get(code) if option.value is None else option.value,
                when=self._read(option.when),
                **option.model_dump(exclude={"code", "value", "when"}),
            )
            for code, option in zip(codes, listed, strict=True)
        )

    def _condition(self, entry: QuestionEntry) -> Condition | None:
        if entry.show_if not in self.earlier and not entry.show_if_answers:
            return self._read(entry.show_if)
        if entry.show_if is None or not entry.show_if_answers:
            raise InputError("`show_if` and `show_if_answers` go together.")
        options = self._earlier(entry.show_if, "show_if").options
        codes = (_code_of(label, options, "show_if_answers") for label in entry.show_if_answers)
        return Condition(key=entry.show_if, codes=tuple(codes))

    def _read(self, condition: object) -> Condition | None:
        return None if condition is None else read_condition(str(condition), self.earlier)

    def _earlier(self, key: str, field: str) -> Question:
        if key not in self.earlier:
            raise InputError(f"`{field}` names {key!r}, but no earlier question has that key.")
        return self.earlier[key]


def _problem(error: InputError | ValidationError) -> str:
    return explain(error) if isinstance(error, ValidationError) else str(error)


def _code_of(label: str, options: tuple[Option, ...], field: str) -> int:
    for option in options:
        if option.label == label:
            return option.code
    labels = ", ".join(f"“{option.label}”" for option in options)
    raise InputError(f"`{field}` has “{label}”, which is not among the labels: {labels}.")


def _refuse_unknown(entry: dict[str, Any], known: Iterable[str]) -> None:
    names = list(known)
    for name in entry:
        if name not in names:
            close = get_close_matches(name.lower()[:50], names, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(names)}."
            raise InputError(f"`{name}` is not a setting here. {hint}")


def _place(text: str, entries: list[dict[str, Any]], index: int) -> str:
    key = entries[index].get("key")
    place = f"question {index + 1}" + (f" ({key})" if key else "")
    lines = [n for n, line in enumerate(text.split("\n"), start=1) if QUESTION_HEADER.match(line)]
    return f"Line {lines[index]}, {place}" if len(lines) == len(entries) else f"In {place}"
