"""The form for one question."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from surveys.core.codes import MAX_CODE
from surveys.core.conditions import Condition
from surveys.core.editing import fingerprint, taken_keys
from surveys.core.errors import InputError
from surveys.core.frozen import explain, first_repeated
from surveys.core.keys import key_problem, new_key
from surveys.core.labels import shorten
from surveys.core.questionnaire import PURPOSES, Option, Question, Role
from surveys.core.steps import declines, is_off_scale
from surveys.editor.forms import MAX_TEXT, SeenForm
from surveys.editor.queries import DraftState
from surveys.web.forms import LongText

ROLE_NAMES = {
    Role.QUESTION: _("Question to predict"),
    Role.ITEM: _("Personality item"),
    Role.DEMOGRAPHIC: _("Demographic or screener"),
    Role.ATTENTION: _("Attention check"),
    Role.TEXT: _("Free text"),
    Role.REPEAT: _("Repeat"),
    Role.RECORD: _("Recorded only"),
    Role.DISPLAY: _("Text that asks nothing"),
}
EFFECTS = [
    ("", _("Ordinary answer")),
    ("declines", _("Counts as no answer")),
    ("screens_out", _("Screens the person out")),
    ("declines screens_out", _("No answer, and screens out")),
    ("expected", _("Right answer to the check")),
]
PLAIN_FIELDS = ("text", "role", "ordered", "required", "topic", "sensitive")


@dataclass(frozen=True)
class OptionRow:
    code: str = ""  # empty for an option that is new
    label: str = ""
    effect: str = ""


class OptionRows(forms.Widget):
    """Rows arrive in the order of the page, so moving one needs no renumbering."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[OptionRow]:
        columns = (data.getlist(f"option_{part}") for part in ("code", "label", "effect"))
        return [OptionRow(*row) for row in zip_longest(*columns, fillvalue="")]


class QuestionForm(SeenForm):
    text = LongText(rows=2, label=_("Wording"), max_length=MAX_TEXT)
    role = forms.ChoiceField(
        label=_("Kind"),
        choices=[one for one in ROLE_NAMES.items() if one[0] not in (Role.REPEAT, Role.DISPLAY)],
    )
    options = forms.Field(widget=OptionRows, required=False)
    ordered = forms.BooleanField(label=_("The options run from low to high"), required=False)
    show_if = forms.ChoiceField(label=_("Show it"), required=False)
    show_if_answers = forms.TypedMultipleChoiceField(
        label=_("Only to those who answered"),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    required = forms.BooleanField(label=_("An answer is required"), required=False)
    sensitive = forms.BooleanField(label=_("Sensitive (politics, religion…)"), required=False)
    key = forms.CharField(
        label=_("Key"),
        required=False,
        strip=False,
        help_text=_("Its column in exports. Left empty, it is made from the wording."),
    )
    topic = forms.CharField(label=_("Topic"), required=False, max_length=200)

    def __init__(
        self, state: DraftState, old: Question | None, data: Any = None, **initial: Any
    ) -> None:
        super().__init__(data, initial=_initial(old) | initial)
        self.state, self.old = state, old
        self.scales = state.scoring.scales_of(old.key) if old else []
        self.is_scorable = bool(old and old.role in PURPOSES)
        self.is_published = bool(old and old.key in state.history.questions)
        questionnaire = state.questionnaire
        before = questionnaire.questions[: questionnaire.positions[old.key] if old else None]
        earlier = {question.key: question for question in before if question.options}
        texts = {key: f"{key}: {shorten(one.text, 60)}" for key, one in earlier.items()}
        self.choose("show_if", _("To everyone"), texts)
        if decider := earlier.get(self["show_if"].value()):
            self.choose("show_if_answers", None, decider.labels)
        if self.is_published:
            self.fields["key"].disabled = True
            self.fields["key"].help_text = _("Published, so it stays as it is.")

    def choose(self, name: str, nothing: Any, choices: dict[Any, str]) -> None:
        field: Any = self.fields[name]
        field.choices = [*([("", nothing)] if nothing else []), *choices.items()]

    def clean_options(self) -> list[OptionRow]:
        if self.cleaned_data.get("role") == Role.TEXT:
            return []
        rows = [
            OptionRow(row.code, row.label.strip(), row.effect)
            for row in self.cleaned_data["options"]
            if row.label.strip()
        ]
        if not 1 <= len(rows) <= MAX_CODE:
            raise forms.ValidationError(_("Give from 1 to %d options.") % MAX_CODE)
        ProhibitNullCharactersValidator()("".join(row.label for row in rows))
        if label := first_repeated(row.label for row in rows):
            raise forms.ValidationError(_("Two options have the label “%s”.") % label)
        right_answers = sum(row.effect == "expected" for row in rows)
        if right_answers != (self.cleaned_data.get("role") == Role.ATTENTION):
            raise forms.ValidationError(
                _("An attention check has exactly one right answer, and other questions have none.")
            )
        return rows

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        if self.old and key == self.old.key:
            return key
        taken = set(taken_keys(self.state.questionnaire, self.state.history))
        taken -= {self.old.key} if self.old else set()
        if key.strip() and (problem := key_problem(key.strip(), taken)):
            raise forms.ValidationError(problem)
        return key.strip() or new_key(self.cleaned_data.get("text", ""), taken)

    def clean(self) -> None:
        if self.cleaned_data.get("show_if") and not self.cleaned_data.get("show_if_answers"):
            self.add_error("show_if_answers", _("Tick at least one answer."))

    def question(self, *, as_new: bool = False) -> Question:
        data, history = self.cleaned_data, self.state.history
        key = data["key"]
        if as_new:
            key = new_key(key, taken_keys(self.state.questionnaire, history))
        rows: list[OptionRow] = data["options"]
        kept = {str(option.code): option for option in self.old.options} if self.old else {}
        # If a published option is typed over and then added again, the added row is the old one.
        added, published = {row.label for row in rows if not row.code}, history.options(key)
        returning = {code for code, option in published.items() if option.label in added}
        codes_kept = {name: one.code for name, one in kept.items() if one.code not in returning}
        wanted = [(codes_kept.get(row.code), row.label) for row in rows]
        # The draft's codes count as used, so a new option never takes a removed one's code.
        drafted = {option.code: option for option in kept.values()} | published
        values = {
            int(one.value)
            for one in drafted.values()
            if one.value.isascii() and one.value.isdigit()
        }
        codes = history.assign_codes(key, wanted, avoid={*drafted, *values})
        options = [
            Option(
                code=code,
                label=row.label,
                source_value=drafted[code].source_value if code in drafted else None,
                declines="declines" in row.effect
                or (not row.code and _is_no_answer(row, rows, data)),
                missing_code=code in drafted and drafted[code].missing_code,
                screens_out="screens_out" in row.effect,
            )
            for code, row in zip(codes, rows, strict=True)
        ]
        right = (code for code, row in zip(codes, rows, strict=True) if row.effect == "expected")
        fields: dict[str, Any] = {name: data[name] for name in PLAIN_FIELDS} | {
            "key": key,
            "options": options,
            "expected": next(right, None),
            "origin": self.old.origin if self.old else "",
        }
        # Shuffling must never scramble the steps of a rating.
        fields["ordered"] |= data["role"] == Role.ITEM
        if data["show_if"]:
            fields["show_if"] = Condition(key=data["show_if"], codes=data["show_if_answers"])
        try:
            return Question(**fields)
        except ValidationError as error:
            raise InputError(explain(error)) from None


def _is_no_answer(row: OptionRow, rows: list[OptionRow], data: dict[str, Any]) -> bool:
    """Whether a new option's label says so. Inside a scale, "Don't know" may be its middle."""
    if row.effect:
        return False
    place, labels = rows.index(row), [one.label for one in rows]
    at_an_end = any(
        all(is_off_scale(one, labels) for one in side)
        for side in (labels[: place + 1], labels[place:])
    )
    return declines(row.label) or (data["role"] == Role.ITEM and at_an_end)


def _initial(question: Question | None) -> dict[str, Any]:
    if question is None:
        return {"seen": "new", "required": True, "options": [OptionRow()] * 3}
    condition = question.show_if
    return {name: getattr(question, name) for name in (*PLAIN_FIELDS, "key")} | {
        "seen": fingerprint(question),
        "options": [_row(option, question) for option in question.options],
        "show_if": condition.key if condition else "",
        "show_if_answers": condition.codes if condition else (),
    }


def _row(option: Option, question: Question) -> OptionRow:
    effect = " ".join(name for name in ("declines", "screens_out") if getattr(option, name))
    if option.code == question.expected:
        effect = "expected"
    return OptionRow(str(option.code), option.label, effect)
