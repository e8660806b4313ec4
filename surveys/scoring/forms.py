"""What the Scoring forms share, and the form for one question."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from surveys.core.codes import written
from surveys.core.labels import shorten
from surveys.core.question import PURPOSES, Option, Question
from surveys.core.questionnaire import as_read
from surveys.core.rescoring import changed
from surveys.core.scale_editing import (
    option_points,
    sharing_no_answers,
    variable_for,
    with_same_options,
)
from surveys.core.scoring import MAX_POINTS, OptionPoints, Purpose, Scoring, Step
from surveys.editor.forms import SeenForm
from surveys.scoring.queries import ScoringState

PURPOSE_CHOICES = [
    (Purpose.PREDICTOR.value, _("Predictor: models learn from it")),
    (Purpose.OUTCOME.value, _("Outcome: models predict it")),
    (Purpose.BACKGROUND.value, _("Background: verdicts allow for it")),
]
NO_ANSWER = "none"


class StepField(forms.ChoiceField):
    """One of a scale's steps, or no answer. It cleans to the step's points, or to None."""

    def __init__(self, option: Option, steps: Iterable[Step], points: OptionPoints) -> None:
        labels: dict[str, list[str]] = {}
        for step in steps:
            labels.setdefault(written(step.points), []).append(shorten(step.label, 60))
        choices = [(worth, f"{worth} = {' / '.join(names)}") for worth, names in labels.items()]
        worth = points.get(option.code)
        chosen = NO_ANSWER if worth is None else written(worth)
        super().__init__(
            label=option.label,
            choices=[("", _("Choose…")), *choices, (NO_ANSWER, _("No answer"))],
            initial=chosen if option.code in points else "",
            error_messages={"required": _("Choose a step, or “No answer”.")},
        )

    def clean(self, value: Any) -> float | None:
        chosen = super().clean(value)
        return None if chosen == NO_ANSWER else float(chosen)


class RestoreForm(SeenForm):
    version = forms.IntegerField(min_value=1, max_value=2**63 - 1)


class VariableForm(SeenForm):
    """An item of a scale chooses among the scale's steps. Any other question takes numbers."""

    purpose = forms.ChoiceField(
        label=_("Purpose"), choices=PURPOSE_CHOICES, widget=forms.RadioSelect
    )
    ordered = forms.BooleanField(
        label=_("The options run from low to high"),
        required=False,
        help_text=_("Models and charts then use the order of the points."),
    )
    everywhere = forms.BooleanField(required=False)

    def __init__(self, state: ScoringState, question: Question, data: Any = None) -> None:
        self.study, self.question = state.pooled, question
        self.variable = self.study.scoring.variable(question.key)
        read = as_read(question, self.variable)
        initial = {"purpose": PURPOSES[read.role].value, "ordered": read.ordered}
        super().__init__(data, initial=initial | {"seen": state.fingerprint})
        self.scales = self.study.scoring.scales_of(question.key)
        self.alike = with_same_options(self.study, question)
        points = option_points(question, self.variable)
        if self.scales:
            del self.fields["purpose"], self.fields["ordered"]
        for option in question.options:
            name, worth = f"points-{option.code}", points[option.code]
            if self.scales:
                self.fields[name] = StepField(option, self.scales[0].steps, points)
                continue
            self.fields[name] = forms.FloatField(
                required=False,
                min_value=-MAX_POINTS,
                max_value=MAX_POINTS,
                initial=None if worth is None else written(worth),
                widget=forms.NumberInput({"aria-label": _("Points of “%s”") % option.label}),
            )
            self.fields[f"skip-{option.code}"] = forms.BooleanField(
                required=False, initial=worth is None
            )

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "option": option,
                "points": self[f"points-{option.code}"],
                "skip": None if self.scales else self[f"skip-{option.code}"],
            }
            for option in self.question.options
        ]

    def clean(self) -> None:
        if self.scales or self.errors:
            return
        data = self.cleaned_data
        names = {code: f"points-{code}" for code in self.question.labels}
        for code, name in names.items():
            if data[f"skip-{code}"]:
                data[name] = None
            elif data[name] is None and (data["ordered"] or data["purpose"] == Purpose.PREDICTOR):
                self.add_error(name, _("Give it points, or tick “No answer”."))
            elif data[name] is None:
                # Nothing is computed from the points of options without an order.
                used = {data.get(other) for other in names.values()}
                data[name] = next(float(n) for n in range(1, len(names) + 1) if n not in used)

    def scoring(self) -> Scoring:
        data, scoring = self.cleaned_data, self.study.scoring
        points = {code: data[f"points-{code}"] for code in self.question.labels}
        if data["everywhere"]:
            scoring = sharing_no_answers(self.study, self.question, points)
        if self.scales:
            variable = self.variable.replace(points=points)
        else:
            purpose = Purpose(data["purpose"])
            variable = variable_for(self.question, purpose, data["ordered"], points)
        return changed(scoring, variables=scoring.variables | {self.question.key: variable})
