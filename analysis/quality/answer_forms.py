"""Rules on answers, as rows of a variable, a comparison and a value."""

import math
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from surveys.core.careless.rules import MAX_RULES_ON_ANSWERS
from surveys.core.codes import written
from surveys.core.conditions import ORDERINGS, Condition, Operator
from surveys.core.errors import InputError
from surveys.core.kinds import Storage
from surveys.core.labels import shorten
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.subgroups import check_new_subgroup

EMPTY_ROWS = 2
MOST_LABELS_NAMED = 12
NOT = "not_"
COMPARISONS = {
    "equals": _("is"),
    "not_equals": _("is not"),
    "below": _("is below"),
    "at_most": _("is at most"),
    "above": _("is above"),
    "at_least": _("is at least"),
    "not_answered": _("is not answered"),
    "answered": _("is answered"),
}


class AnswerRuleForm(forms.Form):
    """A row without a variable is no rule."""

    variable = forms.CharField(
        label=_("Variable"), required=False, widget=forms.TextInput({"list": "variables"})
    )
    comparison = forms.ChoiceField(label=_("Comparison"), choices=COMPARISONS)
    value = forms.CharField(label=_("Value"), required=False)

    def __init__(self, questionnaire: Questionnaire, row: int, **given: Any) -> None:
        super().__init__(prefix=f"rule{row}", auto_id=False, **given)
        self.questionnaire = questionnaire
        self.rule: Condition | None = None

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["variable"]:
            try:
                self.rule = _read_rule(self.questionnaire, **self.cleaned_data)
            except InputError as error:
                raise forms.ValidationError(str(error)) from None


def posted_rows(questionnaire: Questionnaire, posted: QueryDict) -> list[AnswerRuleForm]:
    rows = (AnswerRuleForm(questionnaire, row, data=posted) for row in range(MAX_RULES_ON_ANSWERS))
    return [form for form in rows if form.add_prefix("variable") in posted]


def rows_for(questionnaire: Questionnaire, rules: Sequence[Condition]) -> list[AnswerRuleForm]:
    """A row for each rule, then some empty ones."""
    filled = [_as_typed(rule, questionnaire) for rule in rules] + [{}] * EMPTY_ROWS
    return [
        AnswerRuleForm(questionnaire, row, initial=initial)
        for row, initial in enumerate(filled[:MAX_RULES_ON_ANSWERS])
    ]


def variable_names(questionnaire: Questionnaire) -> dict[str, str]:
    """What a rule may look at, by key."""
    asked = (q for q in questionnaire.questions if q.storage in (Storage.CODE, Storage.NUMBER))
    names = {scale.key: scale.name for scale in questionnaire.scales}
    return names | {question.key: questionnaire.full_text(question) for question in asked}


def _read_rule(
    questionnaire: Questionnaire, *, variable: str, comparison: str, value: str
) -> Condition:
    if variable not in (names := variable_names(questionnaire)):
        alike = [key for key in names if key.casefold() == variable.casefold()]
        if len(alike) != 1:
            problem = gettext("This study has no choice, number or scale “%s”.")
            raise InputError(problem % shorten(variable))
        variable = alike[0]
    operator, negated = Operator(comparison.removeprefix(NOT)), comparison.startswith(NOT)
    if operator is Operator.ANSWERED:
        return Condition(key=variable, operator=operator, negated=negated)
    question = questionnaire.question(variable) if variable in questionnaire.positions else None
    if question and operator not in ORDERINGS and (code := _code_of(value, question)):
        return Condition(key=variable, codes=(code,), negated=negated)
    rule = Condition(key=variable, operator=operator, value=_number(value), negated=negated)
    try:
        check_new_subgroup(rule, questionnaire)
    except InputError:
        problem = gettext("Answers to “%s” are words. Add a rule with “is” for each that you mean.")
        raise InputError(problem % variable) from None
    return rule


def _code_of(value: str, question: Question) -> int | None:
    """None for a number, unless `value` is one of its ways to give no answer."""
    labels = question.labels
    alike = [code for code, label in labels.items() if label == value] or [
        code for code, label in labels.items() if label.strip().casefold() == value.casefold()
    ]
    if len(alike) == 1:
        return alike[0]
    if question.is_number:
        return None
    named = [f"“{shorten(label)}”" for label in list(labels.values())[:MOST_LABELS_NAMED]]
    named += ["…"] * (len(labels) > MOST_LABELS_NAMED)
    raise InputError(gettext("The value must be one of its answers: %s.") % ", ".join(named))


def _number(value: str) -> str:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(gettext("The value must be a number, like 18 or 2.5."))
    return written(number)


def _as_typed(rule: Condition, questionnaire: Questionnaire) -> dict[str, str]:
    operator, value = rule.operator, rule.value
    if rule.codes:
        labels = (
            questionnaire.question(rule.key).labels if rule.key in questionnaire.positions else {}
        )
        operator, value = Operator.EQUALS, labels.get(rule.codes[0], "")
    return {"variable": rule.key, "comparison": NOT * rule.negated + operator, "value": value}
