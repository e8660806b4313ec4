"""Choosing an analysis. The choices go in the address, so that a result can be linked to."""

from abc import abstractmethod
from collections.abc import Callable, Container
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from analysis.core.inference.specification import (
    MAX_INTERACTIONS,
    MAX_STEPS,
    Regression,
    Specification,
)
from analysis.core.inference.variables import Measure, Variable, variables_of
from analysis.statistics.services import MAX_NAME_LENGTH, specify
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.subgroups import write_subgroup

STEPS_AT_FIRST = 3
CHECKS = (Role.ATTENTION, Role.REPEAT)
HEADINGS = (_("Scales"), _("Conditions"), _("Background"), _("Questions"), _("Single items"))


def _as_stored(key: str) -> str:
    """Browsers send a key's line end as CRLF."""
    return key.replace("\r\n", "\n")


class OneVariable(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return _as_stored(str(super().to_python(value)))


class SomeVariables(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def to_python(self, value: Any) -> list[str]:
        return [_as_stored(key) for key in super().to_python(value) or ()]


class AnalysisForm(forms.Form):
    """Once it is valid, `asked` is its specification."""

    kind: str
    asked: Specification
    subgroup = forms.CharField(label=_("Subgroup"), required=False)

    def __init__(self, data: QueryDict, dataset: Dataset) -> None:
        self.dataset, self.variables = dataset, variables_of(dataset)
        self.named = {_as_stored(key) for _name, keys in data.lists() for key in keys}
        super().__init__(data if self.is_asked_by(data) else None, initial=data.dict())
        self.fields["subgroup"].help_text = (
            _("Leave it empty for everyone. It excludes nobody from the study. For example: %s")
            % self._example()
        )
        self.add_fields()

    def is_asked_by(self, data: QueryDict) -> bool:
        return True

    @abstractmethod
    def add_fields(self) -> None:
        """Add the fields that this kind of analysis needs."""

    def method(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "subgroup"}

    def clean(self) -> None:
        if not self.errors:
            try:
                method = {"kind": self.kind} | self.method()
                self.asked = specify(method, self.cleaned_data["subgroup"], self.dataset)
            except InputError as error:
                self.add_error(None, str(error))

    def one(self, label: Any, fits: Callable[[Variable], bool] = bool, **more: Any) -> OneVariable:
        choices = [("", "–"), *self._choices(fits, self.variables)]
        return OneVariable(label=label, choices=choices, **more)

    def some(
        self, label: Any, fits: Callable[[Variable], bool] = bool, **more: Any
    ) -> SomeVariables:
        # Scales' items and checks would bury the rest, so only those that are chosen are listed.
        choices = self._choices(fits, self.named)
        return SomeVariables(label=label, choices=choices, required=False, **more)

    def _choices(self, fits: Callable[[Variable], bool], items: Container[str]) -> list[Any]:
        questionnaire = self.dataset.questionnaire
        checks = (one.key for one in questionnaire.questions if one.role in CHECKS)
        minor = {*questionnaire.scoring.first_scales(), *checks}
        groups: list[list[tuple[str, str]]] = [[] for _heading in HEADINGS]
        for key, one in self.variables.items():
            is_item = one.measure is not Measure.SCALE and one.source.key in minor
            if fits(one) and (key in items or not is_item):
                belongs = (
                    one.measure is Measure.SCALE,
                    one.measure is Measure.CONDITION,
                    one.is_background,
                    not is_item,
                    True,
                )
                label = key if one.name == key else f"{shorten(one.name)} ({key})"
                groups[belongs.index(True)].append((key, label))
        return [pair for pair in zip(HEADINGS, groups, strict=True) if pair[1]]

    def _example(self) -> str:
        """From the study's own variables, so that it can be copied."""
        plain = sorted(
            (one for key, one in self.variables.items() if key.isidentifier()),
            key=lambda one: not one.is_background,
        )
        numbers = [
            f"{one.key} >= {18 if 'age' in one.key else 3}" for one in plain if one.is_numeric
        ]
        choices = [
            f'{one.key} == "{label}"'
            for one in plain
            if one.is_categorical and (label := next(iter(one.labels.values()), "")).isalnum()
        ]
        return " and ".join([*numbers[:1], *choices[:1]]) or "age >= 18"


def has_order(variable: Variable) -> bool:
    return not variable.is_categorical or len(variable.labels) == 2


class SampleForm(AnalysisForm):
    kind = "sample"

    def add_fields(self) -> None:
        hint = _("With none ticked, the background variables and the conditions.")
        self.fields["variables"] = self.some(_("Variables"), help_text=hint)


class CorrelationsForm(AnalysisForm):
    kind = "correlations"

    def add_fields(self) -> None:
        hint = _("With none ticked, all scales and numbers.")
        self.fields["variables"] = self.some(_("Variables"), has_order, help_text=hint)


class ScatterForm(AnalysisForm):
    kind = "scatter"

    def is_asked_by(self, data: QueryDict) -> bool:
        return "x" in data

    def add_fields(self) -> None:
        self.fields |= {"x": self.one(_("Across"), has_order), "y": self.one(_("Up"), has_order)}


class ComparisonForm(AnalysisForm):
    kind = "comparison"

    def is_asked_by(self, data: QueryDict) -> bool:
        return "outcome" in data

    def add_fields(self) -> None:
        self.fields["outcome"] = self.one(_("Outcome"))
        self.fields["groups"] = self.one(_("Groups"), lambda one: not one.is_numeric)


class RegressionForm(AnalysisForm):
    kind = "regression"
    centred = forms.BooleanField(
        label=_("Centre the numbers in an interaction"),
        help_text=_("A main effect then holds at its moderator’s mean, and not at 0."),
        required=False,
        initial=True,
    )

    def is_asked_by(self, data: QueryDict) -> bool:
        return "outcome" in data

    def add_fields(self) -> None:
        hint = _("A scale, a number or an ordered answer. Two classes get a logistic regression.")
        self.fields["outcome"] = self.one(_("Outcome"), help_text=hint)
        self.steps, self.interactions = [], []
        for n in range(1, max(self._offered("step", MAX_STEPS), STEPS_AT_FIRST) + 1):
            self.fields[f"step{n}"] = self.some(_("Step %d") % n)
            self.steps.append(self[f"step{n}"])
        for n in range(1, self._offered("predictor", MAX_INTERACTIONS) + 1):
            self.fields[f"predictor{n}"] = self.one(_("The effect of"), required=False)
            self.fields[f"moderator{n}"] = self.one(_("may depend on"), required=False)
            self.interactions.append((self[f"predictor{n}"], self[f"moderator{n}"]))
        # Only those of the model, once there is one.
        self.fields["categorical"] = self.some(
            _("Enter as categories"),
            lambda one: one.key in self.named and not one.predicts_as_categories,
            help_text=_("An ordered answer otherwise counts as its points."),
        )
        self.fields["numeric"] = self.some(
            _("Enter as numbers"),
            lambda one: one.key in self.named and one.predicts_as_categories and has_order(one),
            help_text=_("Imported background codes otherwise count as categories."),
        )

    def method(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        steps = [step for field in self.steps if (step := chosen[field.name])]
        pairs = [(chosen[one.name], chosen[other.name]) for one, other in self.interactions]
        if not steps:
            raise InputError(str(_("Tick at least one predictor.")))
        if any(any(pair) != all(pair) for pair in pairs):
            raise InputError(str(_("An interaction needs two variables.")))
        return {
            "outcome": chosen["outcome"],
            "steps": steps,
            "interactions": list(filter(all, pairs)),
            "categorical": chosen["categorical"],
            "numeric": chosen["numeric"],
            "centred": chosen["centred"],
        }

    def _offered(self, stem: str, most: int) -> int:
        """One more than are in use."""
        used = (n for n in range(1, most + 1) if self.data.get(f"{stem}{n}"))
        return min(max(used, default=0) + 1, most)


class SaveForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    specification = forms.CharField(widget=forms.HiddenInput)
    replacing = forms.IntegerField(
        widget=forms.HiddenInput, required=False, min_value=1, max_value=2**63 - 1
    )
    as_of = forms.DateTimeField(widget=forms.HiddenInput, required=False)

    def clean_specification(self) -> Specification:
        try:
            return Specification.model_validate_json(self.cleaned_data["specification"])
        except ValidationError:
            raise forms.ValidationError(_("Run the analysis again, and then save it.")) from None


def query_for(asked: Specification, questionnaire: Questionnaire, **more: Any) -> str:
    """The query that fills in the form of this analysis."""
    method = asked.method
    fields = method.model_dump(exclude={"kind", "steps", "interactions", "centred"})
    if isinstance(method, Regression):
        fields |= {f"step{n}": step for n, step in enumerate(method.steps, start=1)}
        for n, (predictor, moderator) in enumerate(method.interactions, start=1):
            fields |= {f"predictor{n}": predictor, f"moderator{n}": moderator}
        fields |= {"centred": "on"} if method.centred else {}
    if asked.subgroup:
        fields["subgroup"] = write_subgroup(asked.subgroup, questionnaire)
    return urlencode(fields | more, doseq=True)
