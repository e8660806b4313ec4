"""From a question's form to its block.

Only what was changed in the form is applied, so a setting that it does not show is never lost.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from surveys.core.conditions import Condition, Operator
from surveys.core.editing import built, changed, taken_keys
from surveys.core.editing.blocks import Block
from surveys.core.editing.pasting import is_no_answer
from surveys.core.errors import InputError
from surveys.core.keys import FreeKeys, key_problem, new_key
from surveys.core.kinds import Kind
from surveys.core.question import ROLES_OF, TICKED, Option, Question, Role
from surveys.core.sections import Group, GroupKind
from surveys.editor.lines import Line, tidy
from surveys.editor.question_form import CHECKS, QuestionForm, boxed_codes, right_codes, row_code
from surveys.editor.question_types import PAGING, SETTINGS

# What a question keeps when it becomes another kind.
OF_ANY_KIND = ("show_if", "origin", "group", "box_for", "pinned")
BOX_WORDING = "Please specify"


class BlockBuilder:
    """`block` is the result, and `renames` gives the new key of each old row and box."""

    def __init__(self, form: QuestionForm, *, as_new: bool = False) -> None:
        self.form, self.data, self.type, self.old = form, form.cleaned_data, form.type, form.old
        self.history, self.as_new = form.state.history, as_new
        self.is_retyped = not self.old or form.type is not form.types[form.initial["kind"]]
        self.taken = taken_keys(form.state.questionnaire, self.history)
        typed = (self.data["key"], *(line.detail for line in self.data["rows"]))
        self.free = FreeKeys((*self.taken, *typed))
        self.key = self.free.take(self.data["key"]) if as_new else self.data["key"]
        self.renames: dict[str, str] = {}
        self.block = self._group() if self.type.group else self._single()

    def _single(self) -> Block:
        old = self.old.first if self.old and not self.old.group else None
        fields = self._fields(old, self.key) | self._changes("text", "pinned", "invalid_message")
        fields |= self._paging() | {"show_if": self._show_if()}
        question = built(Question, **fields)
        question = changed(question, valid_if=self._valid_if(question, old))
        lines = zip(self.data["options"], question.asked_options, strict=False)
        boxed = [option.code for line, option in lines if "box" in line.flags]
        if "options" not in self.type.shared:
            boxed = (
                sorted(boxed_codes(self.old, old)) if self.old and old and question.options else []
            )
        return Block(questions=(question, *self._boxes(question, old, boxed)))

    def _group(self) -> Block:
        old = self.old if self.old and self.old.group else None
        kept = {row_code(row): row for row in old.rows} if old else {}
        questions: list[Question] = []
        for line in self.data["rows"]:
            before = kept.pop(line.code, None)
            row = self._row(line, before, is_first=not questions)
            had = sorted(boxed_codes(old, before)) if old and before else []
            boxed = had if row.kind is not Kind.TICK else (had or [TICKED]) * ("box" in line.flags)
            questions += [row, *self._boxes(row, before, [c for c in boxed if c in row.labels])]
        for name, held in Block(questions=tuple(questions)).times.items():
            if held != (seconds := self.data[name] or 0):
                timed = {name: seconds}
                questions = [one if one.box_for else one.replace(**timed) for one in questions]
        fields = old.group.field_values() if old and old.group and not self.is_retyped else {}
        fields |= self.form.changes(Group, ("text", *self.type.own), everything=self.is_retyped)
        fields |= {"key": self.key, "kind": self.type.group, "show_if": self._show_if()}
        return Block(questions=tuple(questions), group=built(Group, **fields))

    def _row(self, line: Line, old: Question | None, *, is_first: bool) -> Question:
        fields = self._fields(old, self._row_key(line, old))
        if old:
            self.renames[old.key] = fields["key"]
        was_first = bool(old and self.old and old is self.old.first)
        if is_first or was_first:
            fields["page_break"] = is_first and self.data["page_break"]
        fields |= {
            "group": self.key,
            "text": old.text if old and tidy(old.text) == line.label else line.label,
            "pinned": "pinned" in line.flags,
            "exclusive": "exclusive" in line.flags and self.type.kind is Kind.TICK,
        }
        return built(Question, **fields)

    def _row_key(self, line: Line, old: Question | None) -> str:
        if old and self.as_new:
            return self.free.take(old.key)
        if old and (self.form.was_published(old.key) or line.detail.split() == old.key.split()):
            return old.key
        if line.detail:
            if problem := key_problem(line.detail, self.taken - {old.key if old else ""}):
                raise InputError(problem)
            return line.detail
        if self.type.group is GroupKind.SEVERAL:
            return self.free.take(f"{self.key[:18]}_{new_key(line.label, ()).split('_')[0][:12]}")
        return self.free.take(f"{self.key[:26]}_1")

    def _fields(self, old: Question | None, key: str) -> dict[str, Any]:
        """A question's or a row's fields, with the settings that rows share."""
        is_fresh = self.is_retyped or old is None
        if old and not self.is_retyped:
            fields = old.field_values()
        else:
            fields = {name: getattr(old, name) for name in OF_ANY_KIND} if old else {}
            fields |= {"kind": self.type.kind, "required": self.type.on_page}
        names = [name for name in self.type.shared if name in SETTINGS[fields["kind"]]]
        is_check = self.type.group and fields.get("role") in CHECKS
        plain = [name for name in names if name != "options" and not (name == "role" and is_check)]
        fields |= self.form.changes(Question, plain, everything=is_fresh) | {"key": key}
        if isinstance(fields.get("marks"), str):
            fields["marks"] = [mark.strip() for mark in fields["marks"].splitlines()]
        if fields.get("role") not in ROLES_OF[fields["kind"]]:
            fields.pop("role", None)
        if fields.get("role") == Role.ITEM and "ordered" in names:
            # Shuffling must never scramble the steps of a rating.
            fields["ordered"] |= not old or old.role is not Role.ITEM or old.ordered
        if "options" in names and (is_fresh or self._shares_options(old)):
            fields |= self._options(old, key, fields)
        return fields

    def _shares_options(self, row: Question | None) -> bool:
        """A row that was given options of its own keeps them."""
        first = self.old.first if self.old else None
        return bool(row and first and row.asked_labels == first.asked_labels)

    def _options(self, old: Question | None, key: str, fields: dict[str, Any]) -> dict[str, Any]:
        lines: list[Line] = self.data["options"]
        shown: list[Line] = self.form.initial["options"]
        has_own = old and old.kind is not Kind.TICK and self._shares_options(old)
        like = old if has_own else self.old.first if self.old else None
        options = like.asked_options if like and like.kind is not Kind.TICK else ()
        kept = {line.code: (line, option) for line, option in zip(shown, options, strict=False)}
        unlisted = self._missing_codes(old)
        by_line = {name: option for name, (_, option) in kept.items()}
        codes = self._codes(key, lines, by_line, unlisted.values())
        known = {option.code: option for option in options} | self.history.options(key)
        labels, made = [line.label for line in lines], []
        for index, (line, code) in enumerate(zip(lines, codes, strict=True)):
            was, option = kept.get(line.code, (None, None))
            if was is None or option is None:
                is_rating = fields.get("role") == Role.ITEM
                declines = not line.flags and is_no_answer(labels, index, is_rating)
                was, option = Line(), Option(code=code, label=line.label, declines=declines)
            flags = (line.flags ^ was.flags) & {"declines", "screens_out", "pinned"}
            changes: dict[str, Any] = {name: name in line.flags for name in flags}
            changes |= {"label": line.label} if line.label != was.label else {}
            if line.detail != was.detail:
                changes["when"] = self.form.conditions.read(line.detail)
            if self.type.kind in (Kind.NUMBER, Kind.SLIDER):
                changes["declines"] = True
            stored = known.get(code, Option(code=code, label=line.label))
            made.append(changed(option, code=code, source_value=stored.source_value, **changes))
        for place, option in unlisted.items():
            if option.code not in codes:
                made.insert(place, option)
        if self.type.group:
            return {"options": made}
        right = (code for code, line in zip(codes, lines, strict=True) if "right" in line.flags)
        is_check = fields.get("role") == Role.ATTENTION
        return {"options": made, "expected": next(right) if is_check else None}

    def _missing_codes(self, old: Question | None) -> dict[int, Option]:
        """By place: the imported codes for no answer, which the form does not list."""
        if old is None or old.kind is Kind.TICK or self.as_new:
            return {}
        return {at: one for at, one in enumerate(old.options) if one.code in old.blank_codes}

    def _codes(
        self, key: str, lines: list[Line], kept: dict[str, Option], unlisted: Iterable[Option]
    ) -> list[int]:
        # If a published option is typed over and then added again, the added line is the old one.
        added = {line.label for line in lines if line.code not in kept}
        published = self.history.options(key)
        returning = {code for code, option in published.items() if option.label in added}
        staying = {name: one.code for name, one in kept.items() if one.code not in returning}
        wanted = [(staying.get(line.code), line.label) for line in lines]
        # The draft's codes count as used, so a new option never takes a removed one's code.
        drafted = {option.code: option for option in (*kept.values(), *unlisted)} | published
        values = (one.value for one in drafted.values())
        numbers = {int(value) for value in values if value.isascii() and value.isdigit()}
        return self.history.assign_codes(key, wanted, avoid={*drafted, *numbers})

    def _boxes(self, owner: Question, old: Question | None, codes: list[int]) -> Iterator[Question]:
        """The text boxes beside these options. Those that were there keep their settings."""
        if owner.box_for:
            return
        waiting = list(codes) if owner.on_page else []
        for box in self.old.boxes_of(old) if self.old and old else ():
            if box.box_for and (staying := [c for c in box.box_for.codes if c in codes]):
                key = self.renames[box.key] = self.free.take(box.key) if self.as_new else box.key
                beside = Condition(key=owner.key, codes=tuple(staying))
                yield box.replace(key=key, group=owner.group, box_for=beside)
                waiting = [code for code in waiting if code not in staying]
        for code in waiting:
            yield Question(
                key=self.free.take(f"{owner.key[:26]}_text"),
                text=BOX_WORDING,
                kind=Kind.SHORT_TEXT,
                required=False,
                group=owner.group,
                box_for=Condition(key=owner.key, codes=(code,)),
            )

    def _valid_if(self, question: Question, old: Question | None) -> Condition | None:
        """What the builder says, and that a right answer is chosen."""
        if "valid_if" not in self.type.own:
            return None
        is_plain = old and old.role is not Role.ATTENTION and right_codes(old)
        before = old.valid_if if old and not is_plain else None
        typed = self.form.conditions.read(self.data["valid_if"], before, question)
        lines = zip(self.data["options"], question.asked_options, strict=False)
        right = tuple(option.code for line, option in lines if "right" in line.flags)
        if not right or question.role is Role.ATTENTION or question.kind is not Kind.CHOICE:
            return typed
        right = (
            old.valid_if.codes
            if old and old.valid_if and {*old.valid_if.codes} == {*right}
            else right
        )
        chosen = Condition(key=question.key, codes=right)
        return Condition(operator=Operator.ALL, parts=(chosen, typed)) if typed else chosen

    def _show_if(self) -> Condition | None:
        before = self.old.head.show_if if self.old else None
        return self.form.conditions.read(self.data["show_if"], before)

    def _paging(self) -> dict[str, Any]:
        return self._changes(*PAGING)

    def _changes(self, *names: str) -> dict[str, Any]:
        shown = [name for name in names if name in ("text", *self.type.settings)]
        return self.form.changes(Question, shown, everything=self.is_retyped)
