"""The form for one question of any kind. `block_building` turns what it holds into a block."""

from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django import forms
from django.utils.translation import gettext_lazy as _

from surveys.core.codes import MAX_CODE, written
from surveys.core.conditions import Condition, Operator
from surveys.core.editing import taken_keys
from surveys.core.editing.arranging import Place, position_of
from surveys.core.editing.blocks import Block
from surveys.core.frozen import first_repeated
from surveys.core.keys import key_problem, new_key
from surveys.core.kinds import KINDS, Kind, Storage
from surveys.core.question import MAX_TEXT_CHARACTERS, ROLES_OF, Option, Question, Role
from surveys.editor.conditions import Conditions
from surveys.editor.forms import MAX_TEXT, ConditionText, PartForm, switch, whole_number
from surveys.editor.lines import Line, LinesField, blank_lines, tidy
from surveys.editor.queries import DraftState
from surveys.editor.question_types import (
    GROUP_SETTINGS,
    LIMITS,
    ROLE_NAMES,
    SETTINGS,
    TIMES,
    QuestionType,
    type_name,
    types_for,
)
from surveys.web.forms import LongText

MOST_ROWS = 1000
ALL_LIMITS = ("least", "most", "total", *LIMITS, "min_length", "max_length")
# A row with one of these roles keeps it, whatever its group is given.
CHECKS = (Role.ATTENTION, Role.REPEAT)


class QuestionForm(PartForm):
    kind = forms.ChoiceField(label=_("Kind"), required=False)
    text = LongText(rows=2, label=_("Wording"), required=False, max_length=MAX_TEXT)
    rows = LinesField(required=False)
    options = LinesField(required=False)
    ordered = switch(_("The options run from low to high"))
    shuffle_options = forms.NullBooleanField(
        label=_("Order of the options"),
        widget=forms.Select(
            choices=[
                ("", _("As the questionnaire says")),
                ("True", _("Shuffled, unless they run from low to high")),
                ("False", _("As listed")),
            ]
        ),
    )
    layout = forms.ChoiceField(
        label=_("Layout"),
        required=False,
        choices=[
            ("auto", _("Automatic")),
            ("list", _("A list")),
            ("row", _("A row")),
            ("dropdown", _("A drop-down")),
        ],
    )
    shuffle = switch(_("Shuffle them for each person"))
    least = whole_number(_("Fewest ticks"), 0, MOST_ROWS)
    most = whole_number(_("Most ticks"), 1, MOST_ROWS)
    total = forms.FloatField(label=_("They add up to"), required=False)
    minimum = forms.FloatField(label=_("Lowest"), required=False)
    maximum = forms.FloatField(label=_("Highest"), required=False)
    start = forms.FloatField(label=_("Where the handle rests at first"), required=False)
    decimals = whole_number(_("Decimal places"), 0, 9)
    unit = forms.CharField(label=_("Unit"), required=False, max_length=200)
    marks = LongText(
        rows=2,
        label=_("Labels along the slider"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("One on each line, from low to high."),
    )
    min_length = whole_number(_("Fewest characters"), 0, MAX_TEXT_CHARACTERS)
    max_length = whole_number(_("Most characters"), 1, MAX_TEXT_CHARACTERS)
    with_sections = switch(_("Add a section for each condition, shown only in that condition"))
    show_if = ConditionText(label=_("Who gets it"))
    valid_if = ConditionText(label=_("Nobody goes on until"))
    invalid_message = LongText(
        rows=1, label=_("Message after a wrong answer"), required=False, max_length=MAX_TEXT
    )
    role = forms.ChoiceField(
        label=_("Use in analyses"),
        required=False,
        choices=[one for one in ROLE_NAMES.items() if one[0] is not Role.REPEAT],
    )
    required = switch(_("An answer is required"))
    sensitive = switch(_("Sensitive (politics, religion…)"))
    page_break = switch(_("It starts a new page"))
    pinned = switch(_("It keeps its place when shuffled"))
    least_seconds = whole_number(_("Least time on its page, in seconds"), 0, 3600)
    most_seconds = whole_number(
        _("Most time on its page, in seconds"),
        0,
        3600,
        _("The page then turns by itself, unless a required answer is missing."),
    )
    key = forms.CharField(
        label=_("Key"),
        required=False,
        strip=False,
        help_text=_("Its column in exports. Left empty, it is made from the wording."),
    )
    lead_in = forms.CharField(
        label=_("Lead-in"), help_text=_("Shown before the wording."), required=False, max_length=200
    )
    topic = forms.CharField(label=_("Topic"), required=False, max_length=200)

    def __init__(
        self, state: DraftState, old: Block | None, place: Place | None, data: Any = None
    ) -> None:
        """`place` is where a new question goes."""
        super().__init__(data)
        self.state, self.old, self.place = state, old, place
        questionnaire = state.questionnaire
        position = position_of(questionnaire, Place(before=old.first.key) if old else place)
        own = old.first if old and not old.group else None
        self.conditions = Conditions(questionnaire, position, own)
        self.types = types_for(old)
        self.initial = self.values_of(old) if old else dict(NEW)
        kinds: Any = self.fields["kind"]
        kinds.choices = [(name, one.name) for name, one in self.types.items()]
        self.is_published = bool(old and any(map(self.was_published, old.keys)))
        if old and self.was_published(old.key):
            self.fields["key"].disabled = True
            self.fields["key"].help_text = _("Published, so it stays as it is.")

    def was_published(self, key: str) -> bool:
        return key in self.state.history.questions or key in self.state.history.groups

    def values_of(self, block: Block) -> dict[str, Any]:
        first = block.first
        shared = (*SETTINGS[first.kind], "pinned", "invalid_message", "page_break")
        values = {name: getattr(first, name) for name in shared}
        if block.group:
            roles = (row.role for row in block.rows if row.role not in CHECKS)
            values["role"] = next(roles, Role.QUESTION)
            values |= {n: getattr(block.group, n) for n in GROUP_SETTINGS[block.group.kind]}
        values = NEW | {name: _as_shown(name, value) for name, value in values.items()}
        is_checked_apart = block.group or (right_codes(first) and first.role is not Role.ATTENTION)
        return values | {
            "seen": block.fingerprint,
            "kind": type_name(block),
            "key": block.key,
            "text": block.head.text,
            **{name: seconds or None for name, seconds in block.times.items()},
            "show_if": self.conditions.write(block.head.show_if),
            "valid_if": "" if is_checked_apart else self.conditions.write(first.valid_if),
            "rows": [_row_line(row, block) for row in block.rows] if block.group else NEW["rows"],
            "options": [self._option_line(one, block) for one in first.asked_options]
            if first.kind is not Kind.TICK
            else [],
        }

    def _option_line(self, option: Option, block: Block) -> Line:
        flags = {name: getattr(option, name) for name in ("declines", "screens_out", "pinned")}
        if not block.group:
            flags["box"] = option.code in boxed_codes(block, block.first)
            flags["right"] = option.code in right_codes(block.first)
        ticked = frozenset(name for name, holds in flags.items() if holds)
        return Line(
            str(option.code), tidy(option.label), self.conditions.write(option.when), ticked
        )

    @cached_property
    def type(self) -> QuestionType:
        return self.types.get(self.data.get("kind", "")) or self.types[self.initial["kind"]]

    def option_lines(self) -> list[Line]:
        lines = self["options"].value()
        return [replace(line, tree=self.conditions.tree(line.detail)) for line in lines]

    def limits(self) -> list[forms.BoundField]:
        return [self[name] for name in ALL_LIMITS]

    def details(self) -> list[forms.BoundField]:
        return [self[n] for n in ("role", "layout", "shuffle_options", *TIMES, "lead_in", "topic")]

    def switches(self) -> list[forms.BoundField]:
        return [self[name] for name in ("required", "page_break", "sensitive", "pinned")]

    def clean_text(self) -> str:
        if not self.cleaned_data["text"] and not self.type.group:
            raise forms.ValidationError(_("This field is required."))
        return str(self.cleaned_data["text"])

    def clean_role(self) -> str:
        roles, role = ROLES_OF[self.type.kind], self.cleaned_data["role"]
        if role == Role.ATTENTION and self.type.group:
            raise forms.ValidationError(_("Make a row an attention check under its own key."))
        return role if role in roles else roles[0]

    def clean_rows(self) -> list[Line]:
        lines = self.cleaned_data["rows"] if self.type.group else []
        if self.type.group and not 1 <= len(lines) <= MOST_ROWS:
            raise forms.ValidationError(_("Give from 1 to %d of these.") % MOST_ROWS)
        return lines

    def clean_options(self) -> list[Line]:
        if "options" not in self.type.shared:
            return []
        lines = self.cleaned_data["options"]
        fewest = KINDS[self.type.kind].storage is Storage.CODE
        if not fewest <= len(lines) <= MAX_CODE:
            raise forms.ValidationError(_("Give from 1 to %d options.") % MAX_CODE)
        label = first_repeated(line.label for line in lines)
        if label and label != first_repeated(line.label for line in self.initial["options"]):
            raise forms.ValidationError(_("Two options have the label “%s”.") % label)
        return lines

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        if self.old and self.is_as_shown("key"):
            return self.old.key
        taken = taken_keys(self.state.questionnaire, self.state.history)
        taken -= {self.old.key} if self.old else set()
        if key.strip() and (problem := key_problem(key.strip(), taken)):
            raise forms.ValidationError(problem)
        return key.strip() or new_key(self.cleaned_data.get("text", ""), taken)

    def clean(self) -> None:
        # Another kind's settings are hidden, so their errors could not be corrected.
        for name in self.errors.keys() & ({*ALL_LIMITS, "start"} - {*self.type.settings}):
            del self.errors[name]
        right = sum("right" in line.flags for line in self.cleaned_data.get("options", ()))
        if self.cleaned_data.get("role") == Role.ATTENTION and right != 1 and not self.errors:
            self.add_error(
                "options",
                _("Mark exactly one right answer: press ⋯ beside it, and tick “Right answer”."),
            )


NEW: dict[str, Any] = {
    "seen": "new",
    "kind": "choice",
    "role": Role.QUESTION,
    "layout": "auto",
    "required": True,
    "options": [],
    "rows": blank_lines(3),
}


def right_codes(question: Question) -> tuple[int, ...]:
    """The options that an attention check expects, or that a plain check lets through."""
    if question.role is Role.ATTENTION and question.expected:
        return (question.expected,)
    check = question.valid_if or Condition(key=question.key, operator=Operator.SHOWN)
    is_plain = check.key == question.key and not check.negated and question.kind is Kind.CHOICE
    return check.codes if is_plain else ()


def boxed_codes(block: Block, row: Question) -> set[int]:
    return {code for box in block.boxes_of(row) if box.box_for for code in box.box_for.codes}


def row_code(row: Question) -> str:
    """An imported key can hold line ends, which a browser would change."""
    return quote(row.key, safe="")


def _row_line(row: Question, block: Block) -> Line:
    flags = {"exclusive": row.exclusive, "pinned": row.pinned, "box": block.boxes_of(row)}
    ticked = frozenset(name for name, holds in flags.items() if holds)
    return Line(row_code(row), tidy(row.text), "".join(row.key.splitlines()).strip(), ticked)


def _as_shown(name: str, value: Any) -> Any:
    """Limits that limit nothing are shown empty."""
    if name == "marks":
        return "\n".join(value)
    if (name, value) in (("least", 0), ("min_length", 0), ("max_length", MAX_TEXT_CHARACTERS)):
        return None
    return written(value) if isinstance(value, float) else value
