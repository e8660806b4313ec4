"""Choosing the answers under which a preview shows a page."""

import math
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from surveys.core.conditions import Condition, Operator, number_or_nan
from surveys.core.editing.blocks import Block
from surveys.core.editing.reach import Reach
from surveys.core.editing.rewiring import keys_named_by
from surveys.core.formatting import as_text
from surveys.core.frozen import Frozen, unchecked
from surveys.core.kinds import Kind, Storage
from surveys.core.labels import shorten
from surveys.core.piping import piped_keys
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route
from surveys.taking.preview import preview_route

Answers = dict[str, int | float | str]
# Orders that are tried, to find one whose random subset holds a question.
SEEDS_TRIED = 40


def answers_showing(questionnaire: Questionnaire, block: Block) -> Answers:
    """Those that lead to it, with an example for each that its wording pipes in."""
    reach, first = Reach(questionnaire), questionnaire.question(block.first.key)
    piped = piped_keys(block.head.text, *first.wording) & questionnaire.positions.keys()
    answered = (Condition(key=key, operator=Operator.ANSWERED) for key in sorted(piped))
    way = reach.way_to(first, *answered) or reach.way_to(first) or {}
    answers: Answers = {}
    for key, answer in way.items():
        question = questionnaire.question(key)
        if not _can_be_given(question) or not answer.shown:
            continue
        if question.storage is Storage.CODE:
            answers |= {key: answer.code} if answer.code else {}
        elif question.storage is Storage.TEXT:
            answers[key] = answer.text
        elif math.isfinite(number := number_or_nan(answer.text)):
            answers[key] = number
    return answers


def page_showing(route: Route, block: Block) -> int | None:
    position = route.layout.questionnaire.positions[block.first.key]
    return next((page for page in route.shown if position in route.pages[page]), None)


def seed_showing(questionnaire: Questionnaire, answers: Answers, block: Block) -> int:
    seeds = range(SEEDS_TRIED if block.first.on_page else 0)
    routes = ((seed, preview_route(questionnaire, answers, seed)) for seed in seeds)
    return next((seed for seed, route in routes if page_showing(route, block) is not None), 0)


class AnswersForm(forms.Form):
    """A field for each answer or assignment that something depends on."""

    seed = forms.IntegerField(
        required=False, min_value=0, max_value=2**31, widget=forms.HiddenInput
    )

    def __init__(self, questionnaire: Questionnaire, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        named = {
            key
            for part in (questionnaire, *questionnaire.parts)
            for key in keys_named_by(_as_shown(part), markdown=questionnaire.markdown)
        }
        self.keys = {}
        for position, question in enumerate(questionnaire.questions):
            if _can_be_given(question) and (question.key in named or question.group in named):
                self.keys[field_name(position)] = question.key
                self.fields[field_name(position)] = _field(question, questionnaire.markdown)

    def answers(self) -> Answers:
        """Leaves out whatever is not valid."""
        self.is_valid()
        given = ((key, self.cleaned_data.get(name)) for name, key in self.keys.items())
        return {key: value for key, value in given if value is not None and value != ""}


def _as_shown(part: Frozen) -> Frozen:
    """Neither a check nor a box changes what a page shows."""
    is_checked = isinstance(part, Question) and (part.valid_if or part.box_for)
    return unchecked(part, valid_if=None, box_for=None) if is_checked else part


def field_name(position: int) -> str:
    return f"answer-{position}"


def _can_be_given(question: Question) -> bool:
    return question.kind not in (Kind.DERIVED, Kind.RANDOM_NUMBER, Kind.DISPLAY)


def _field(question: Question, markdown: bool) -> forms.Field:
    shared: dict[str, Any] = {"label": shorten(as_text(question.text, markdown)), "required": False}
    if question.is_number:
        return forms.FloatField(**shared)
    if question.storage is Storage.TEXT:
        return forms.CharField(max_length=500, **shared)
    labels = [(one.code, shorten(as_text(one.label, markdown))) for one in question.asked_options]
    blank = [] if question.kind is Kind.ASSIGNMENT else [("", _("No answer"))]
    return forms.TypedChoiceField(choices=[*blank, *labels], coerce=int, **shared)
