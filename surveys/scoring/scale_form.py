"""The form for one scale."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from surveys.core.errors import InputError
from surveys.core.keys import KEY_RULE, LEGAL_KEY, new_key
from surveys.core.question import Question
from surveys.core.rescoring import changed, with_points
from surveys.core.scale_editing import fitted_points, new_items, proposed_steps, revised_scales
from surveys.core.scale_text import read_items, read_steps, write_steps
from surveys.core.scoring import OptionPoints, Purpose, Scale, Scoring, Step, Variable
from surveys.core.steps import match_steps
from surveys.editor.forms import MAX_PASTED, MAX_TEXT, SeenForm
from surveys.scoring.forms import PURPOSE_CHOICES, StepField
from surveys.scoring.queries import ScoringState
from surveys.web.forms import LongText, errors_on

# With two ticks for each of 5,000 questions, this stays inside Django's limit on form fields.
MOST_CHOICES = 900


@dataclass
class OptionList:
    """Options that do not all match the steps, and the items that have them."""

    fields: dict[int, forms.BoundField]
    keys: list[str] = field(default_factory=list)


class ScaleForm(SeenForm):
    name = forms.CharField(label=_("Name"), max_length=500)
    key = forms.CharField(
        label=_("Key"),
        required=False,
        strip=False,
        help_text=_("Its column in exports. Left empty, it is made from the name."),
    )
    method = forms.ChoiceField(
        label=_("Score"),
        choices=[("mean", _("The mean of its items")), ("sum", _("The sum of its items"))],
        widget=forms.RadioSelect,
    )
    purpose = forms.ChoiceField(
        label=_("Purpose"), choices=PURPOSE_CHOICES, widget=forms.RadioSelect
    )
    feedback = forms.BooleanField(label=_("Show participants their own score"), required=False)
    steps = LongText(
        rows=8,
        label=_("One step on each line"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_(
            "Write “0 = Never” to give the points, or only the labels, from low to high, to count "
            "from 1. Leave this empty to see the steps that the ticked questions suggest."
        ),
    )
    items = forms.MultipleChoiceField(required=False)
    reversed = forms.MultipleChoiceField(required=False)
    pasted = LongText(
        rows=10,
        label=_("One new item on each line"),
        required=False,
        max_length=MAX_PASTED,
        help_text=_(
            "End a line with (R) to reverse it. Numbering is removed. The items go into the "
            "questionnaire’s draft, with the steps as their options."
        ),
    )

    instructions = LongText(
        rows=2,
        label=_("Instructions above them"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("The items get a section of their own."),
    )

    def __init__(self, state: ScoringState, old: Scale | None, data: Any = None) -> None:
        super().__init__(data, initial=_initial(old) | {"seen": state.fingerprint})
        self.state, self.old, self.study = state, old, state.pooled
        self.keys = {_token(key): key for key in state.scorable}
        for name in ("items", "reversed"):
            ticks: Any = self.fields[name]
            ticks.choices = self.keys.items()
            ticks.validate = self._check_ticks
        self.option_lists: list[OptionList] = []
        self.added: list[Question] = []
        self.steps_proposed = False

    def _check_ticks(self, tokens: list[str]) -> None:
        """Django's own check would search all choices for each tick."""
        if not self.keys.keys() >= set(tokens):
            raise forms.ValidationError(_("A ticked question is no longer in the study."))

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """A row for each question, with the scale's own items first."""
        ticked, turned = (set(self[name].value() or ()) for name in ("items", "reversed"))
        own = set(self.old.items if self.old else ())
        others: dict[str, list[str]] = {}
        for scale in self.study.scoring.scales:
            for key in scale.items if scale != self.old else ():
                others.setdefault(key, []).append(scale.key)
        rows = [
            {
                "question": self.state.scorable[key],
                "token": token,
                "own": key in own,
                "ticked": token in ticked,
                "reversed": token in turned,
                "scales": ", ".join(others.get(key, ())),
                "standing": self.state.standing(key),
            }
            for token, key in self.keys.items()
        ]
        return sorted(rows, key=lambda row: not row["own"])

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        if self.old and _one_line(key) == _one_line(self.old.key):
            return self.old.key
        key = key.strip() or new_key(self.cleaned_data.get("name", ""), ())
        if not LEGAL_KEY.fullmatch(key):
            raise forms.ValidationError(KEY_RULE)
        others = (scale for scale in self.study.scoring.scales if scale != self.old)
        if key.lower() in {scale.key.lower() for scale in others}:
            raise forms.ValidationError(_("Another scale has the key “%s”.") % key)
        return key

    def clean_reversed(self) -> list[str]:
        """The tick of an item that is being taken out goes with it."""
        ticked, turned = set(self.cleaned_data.get("items", ())), self.cleaned_data["reversed"]
        for token in turned:
            if token not in ticked and token not in self.initial["reversed"]:
                raise forms.ValidationError(
                    _("“%s” is ticked as reversed, but not as an item.") % self.keys[token]
                )
        return [token for token in turned if token in ticked]

    def clean(self) -> None:
        data = self.cleaned_data
        with errors_on(self, "pasted"):
            data["pasted"] = read_items(data.get("pasted", ""))
        if not self.errors and not data["items"] and not data["pasted"]:
            self.add_error("items", _("Tick at least one question, or paste new items."))
        if "steps" in data:
            with errors_on(self, "steps"):
                data["steps"] = self._steps()
        if not self.errors:
            with errors_on(self):
                self.scale = self._scale()
                self.scales = revised_scales(self.study.scoring, self.old, self.scale)
                self.points = fitted_points(self.study, self.scales)
                self._settle_options()

    def _steps(self) -> tuple[Step, ...]:
        typed = self.cleaned_data["steps"]
        keys = [self.keys[token] for token in self.cleaned_data.get("items", ())]
        if not typed and (proposed := proposed_steps(self.study, keys)):
            typed, self.steps_proposed = write_steps(proposed), True
            self.resend(steps=typed)
        # Stored steps need not be ones that could be typed, so they are kept if left as shown.
        stored = (scale.steps for scale in (self.old, *self.study.scoring.scales) if scale)
        return next((one for one in stored if write_steps(one) == typed), None) or read_steps(typed)

    def _scale(self) -> Scale:
        data = self.cleaned_data
        items, turned = ({self.keys[one] for one in data[name]} for name in ("items", "reversed"))
        # A pasted line that is already an item stands for it, so pasting twice adds nothing.
        own = {
            self.study.question(key).text: key
            for key in (*items, *(self.old.items if self.old else ()))
        }
        fresh = [text for text in data["pasted"] if text not in own]
        self.added = new_items(fresh, data["key"], data["steps"], self.study.positions)
        own |= {item.text: item.key for item in self.added}
        return Scale(
            items=(*items, *(own[text] for text in data["pasted"])),
            reversed=(*turned, *(own[text] for text, mark in data["pasted"].items() if mark)),
            **{
                name: data[name]
                for name in ("key", "name", "steps", "method", "purpose", "feedback")
            },
        )

    def _settle_options(self) -> None:
        """Add a field for each option of a list that needs a decision, and read those sent."""
        lists: dict[str, OptionList] = {}
        for key, points in self.points.items():
            question = self.study.question(key)
            if points.keys() >= question.labels.keys():
                continue
            # A choice counts only for the very options and steps that it was made for.
            shown = repr((question.options, sorted(points.items()), self.scale.steps))
            name = hashlib.sha256(shown.encode()).hexdigest()[:12]
            if name not in lists:
                lists[name] = self._option_list(name, question, points)
            lists[name].keys.append(key)
            fields = lists[name].fields
            self.points[key] = {code: self.cleaned_data.get(fields[code].name) for code in fields}
        self.option_lists = list(lists.values())

    def _option_list(self, list_name: str, question: Question, points: OptionPoints) -> OptionList:
        if len(self.fields) + len(question.options) > MOST_CHOICES:
            raise InputError(
                gettext(
                    "Too many of the ticked questions have options that do not match these steps."
                )
            )
        fields = {}
        for option in question.options:
            name = f"fit-{list_name}-{option.code}"
            self.fields[name] = choice = StepField(option, self.scale.steps, points)
            if name not in self.data:
                self.resend(**{name: choice.initial})
            try:
                self.cleaned_data[name] = choice.clean(self.data[name])
            except forms.ValidationError as error:
                self.add_error(name, error)
            fields[option.code] = self[name]
        return OptionList(fields)

    def scoring(self) -> Scoring:
        # A pasted item keeps its purpose if it ever leaves the scale.
        purpose = None if self.scale.purpose is Purpose.PREDICTOR else self.scale.purpose
        scoring = with_points(self.study.scoring, self.scales, self.points)
        variables = {
            item.key: Variable(purpose=purpose, points=match_steps(item, self.scale.steps))
            for item in self.added
        }
        return changed(scoring, variables=scoring.variables | variables)


def _initial(scale: Scale | None) -> dict[str, Any]:
    if scale is None:
        return {"method": "mean", "purpose": Purpose.PREDICTOR.value, "items": [], "reversed": []}
    return {name: getattr(scale, name) for name in ("key", "name", "method", "feedback")} | {
        "purpose": scale.purpose.value,
        "steps": write_steps(scale.steps),
        "items": [_token(key) for key in scale.items],
        "reversed": [_token(key) for key in scale.reversed],
    }


def _token(key: str) -> str:
    """An imported key can hold line ends, which a browser would change."""
    return quote(key, safe="")


def _one_line(text: str) -> str:
    return "".join(text.splitlines())
