"""The forms for a section, a randomiser, and many questions at once."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from surveys.core.editing import built, fingerprint
from surveys.core.editing.arranging import Place, position_of
from surveys.core.editing.blocks import Block
from surveys.core.editing.pasting import questions_with_options, statements
from surveys.core.editing.sectioning import index_for
from surveys.core.keys import KEY_RULE, LEGAL_KEY, new_key
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.sections import MAX_SECTIONS, Ending, Randomiser, Section
from surveys.editor.conditions import Conditions
from surveys.editor.forms import (
    MAX_PASTED,
    MAX_TEXT,
    ConditionText,
    PartForm,
    SeenForm,
    switch,
    whole_number,
)
from surveys.editor.section_services import ORDER
from surveys.web.forms import LongText, errors_on


def _title() -> forms.CharField:
    hint = _("Participants see it above each page. It may stay empty.")
    return forms.CharField(label=_("Title"), required=False, max_length=MAX_TEXT, help_text=hint)


def _instructions() -> LongText:
    return LongText(rows=3, label=_("Instructions"), required=False, max_length=MAX_TEXT)


class SectionForm(PartForm):
    title = _title()
    instructions = _instructions()
    show_if = ConditionText(label=_("Who gets it"))
    ends = forms.ChoiceField(
        label=_("After this section"),
        required=False,
        choices=[
            ("", _("The survey goes on")),
            (Ending.COMPLETE, _("The survey ends, as complete")),
            (Ending.SCREENED_OUT, _("The survey ends, as screened out")),
        ],
        help_text=_("For an early ending, give a section a condition and no questions."),
    )
    closing = LongText(
        rows=2, label=_("What those who end here read"), required=False, max_length=MAX_TEXT
    )
    shuffle = switch(_("Shuffle its questions for each person"))
    subset = whole_number(_("Give each person only this many"), 1, MAX_QUESTIONS)
    page_size = whole_number(
        _("Most questions on a page"),
        0,
        100,
        _("Leave it empty to use the questionnaire’s limit, or type 0 for no limit."),
    )
    key = forms.CharField(
        label=_("Key"),
        required=False,
        strip=False,
        help_text=_("Its name for your team. Left empty, it is made from the title."),
    )

    def __init__(
        self, questionnaire: Questionnaire, old: Section | None, after: str, data: Any = None
    ) -> None:
        super().__init__(data)
        self.old, sections = old, questionnaire.sections
        self.others = [section.key for section in sections if section is not old]
        index = sections.index(old) if old else index_for(questionnaire, after)
        place = Place(section=sections[index - 1].key) if index else None
        position = position_of(questionnaire, place) if index or not sections else 0
        self.conditions = Conditions(questionnaire, position, None)
        self.initial = {"seen": "new"}
        if old:
            shown = {"seen": fingerprint(old), "show_if": self.conditions.write(old.show_if)}
            self.initial = old.field_values() | shown

    def clean_key(self) -> str:
        if self.old and self.is_as_shown("key"):
            return self.old.key
        key = self.cleaned_data["key"].strip()
        if key and not LEGAL_KEY.fullmatch(key):
            raise forms.ValidationError(KEY_RULE)
        if key in self.others:
            raise forms.ValidationError(_("Another section has the key “%s”.") % key)
        return key or new_key(self.cleaned_data.get("title") or "section", self.others)

    def section(self) -> Section:
        plain = [name for name in Section.model_fields if name not in ("key", "show_if")]
        fields = self.old.field_values() if self.old else {}
        fields |= self.changes(Section, plain, everything=not self.old)
        fields["key"] = self.cleaned_data["key"]
        fields["subset"] = fields["subset"] if fields["shuffle"] else None
        fields["show_if"] = self.conditions.read(
            self.cleaned_data["show_if"], fields.get("show_if")
        )
        return built(Section, **fields)


class RandomiserForm(SeenForm):
    subset = whole_number(
        _("Give each person only this many"), 1, MAX_SECTIONS, _("Left empty, everyone gets all.")
    )
    key = forms.CharField(label=_("Key"), max_length=500, help_text=_("Its name in exports."))

    def __init__(
        self, questionnaire: Questionnaire, old: Randomiser | None, data: Any = None
    ) -> None:
        super().__init__(data)
        self.old, self.sections = old, questionnaire.sections
        taken = [randomiser.key for randomiser in questionnaire.randomisers]
        self.initial = old.field_values() if old else {"key": new_key("order", taken)}
        self.initial["seen"] = fingerprint(questionnaire, ORDER)
        parts = {
            key: "joins" if n else "arm"
            for arm in (old.arms if old else ())
            for n, key in enumerate(arm)
        }
        choices = [
            ("", _("Stays in place")),
            ("arm", _("Shuffled")),
            ("joins", _("Follows the section above")),
        ]
        for index, section in enumerate(self.sections):
            self.fields[f"section-{index}"] = forms.ChoiceField(
                label=section.title or section.key,
                required=False,
                choices=choices,
                initial=parts.get(section.key, ""),
            )

    @property
    def section_fields(self) -> list[forms.BoundField]:
        return [self[f"section-{index}"] for index in range(len(self.sections))]

    def clean(self) -> None:
        self.arms: list[list[str]] = []
        above = ""
        for section, field in zip(self.sections, self.section_fields, strict=True):
            part = self.cleaned_data.get(field.name, "")
            if part == "joins" and not above:
                raise forms.ValidationError(
                    _("“%s” follows a section that stays in place.") % field.label
                )
            if part == "arm" and self.arms and not above:
                raise forms.ValidationError(
                    _("The shuffled sections must stand next to each other.")
                )
            self.arms += [[]] * (part == "arm")
            if above := part:
                self.arms[-1].append(section.key)
        if len(self.arms) < 2:
            raise forms.ValidationError(_("Choose at least two sections to shuffle."))

    def randomiser(self) -> Randomiser:
        data = self.cleaned_data
        return built(Randomiser, key=data["key"], arms=self.arms, subset=data["subset"])


class PasteForm(forms.Form):
    shape = forms.ChoiceField(
        label=_("What you have"),
        widget=forms.RadioSelect,
        initial="questions",
        choices=[
            ("questions", _("Questions, each followed by its own options")),
            ("statements", _("Statements that share their options, one on each line")),
        ],
    )
    pasted = LongText(rows=12, label=_("Paste them here"), max_length=MAX_PASTED)
    labels = LongText(
        rows=5,
        label=_("Their options"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("One on each line, from low to high."),
    )
    section = forms.ChoiceField(label=_("Put them in"), required=False)
    title = _title()
    instructions = _instructions()

    def __init__(self, questionnaire: Questionnaire, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        sections: Any = self.fields["section"]
        sections.choices = [
            ("", _("A new section")),
            *((one.key, one.title or one.key) for one in questionnaire.sections),
        ]
        self.blocks: list[Block] = []

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        labels = [line.strip() for line in data["labels"].splitlines() if line.strip()]
        if data["shape"] == "statements" and not labels:
            raise forms.ValidationError({"labels": _("Give the options that they share.")})
        with errors_on(self, "pasted"):
            is_rating = data["shape"] == "statements"
            text = data["pasted"]
            self.blocks = statements(text, labels) if is_rating else questions_with_options(text)

    def place(self) -> Place | Section:
        data = self.cleaned_data
        if data["section"]:
            return Place(section=data["section"])
        key = new_key(data["title"] or "section", ())
        return Section(key=key, title=data["title"], instructions=data["instructions"])
