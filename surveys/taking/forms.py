"""The forms that participants send."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from surveys.core.codes import UNANSWERED
from surveys.core.errors import InputError
from surveys.core.questionnaire import Question, Role
from surveys.taking.answering import PageAnswers
from surveys.taking.snapshots import ResponseSnapshot

FIELD_PREFIX = "q-"
MAX_TEXT_CHARACTERS = 20_000


def field_name(question: Question) -> str:
    return FIELD_PREFIX + question.key


def page_stamp(snapshot: ResponseSnapshot, page: int) -> str:
    """A hidden field's value that ties a form to one page of one response."""
    return f"{snapshot.version_id}.{snapshot.order_seed}.{page}"


class PageForm:
    """A page of questions as sent. Django's fields would cost more than the rest of the request.

    An absent question keeps its stored answer. Data that this page could not have sent raises
    InputError.
    """

    def __init__(
        self, snapshot: ResponseSnapshot, page: int, positions: Sequence[int], data: QueryDict
    ) -> None:
        if data.get("stamp", page_stamp(snapshot, page)) != page_stamp(snapshot, page):
            raise InputError(
                _("This page was opened from another link, or the survey has changed.")
            )
        self.is_current = data.get("turn", str(snapshot.sequence_number)) == str(
            snapshot.sequence_number
        )
        self.goes_back = "back" in data
        self.errors: dict[int, str] = {}
        self.typed: dict[int, str] = {}
        questions = snapshot.layout.questions
        offered = {field_name(questions[position]): position for position in positions}
        codes, texts = {}, {}
        for name, values in data.lists():
            if not name.startswith(FIELD_PREFIX):
                continue
            if name not in offered or len(values) != 1:
                raise InputError(_("The questions on this page have changed since it was opened."))
            position = offered[name]
            if questions[position].role is not Role.TEXT:
                codes[position] = _code(questions[position], values[0])
                continue
            text = self.typed[position] = tidy_text(values[0])
            if problem := length_problem(text):
                self.errors[position] = problem
            # An empty box in a tab left open must not wipe out what was written in another.
            elif text or self.is_current:
                texts[position] = text
        self.answers = PageAnswers(codes, texts)


def _code(question: Question, value: str) -> int:
    if not value and not question.required:
        return UNANSWERED
    for code in question.labels:
        if str(code) == value:
            return code
    raise InputError(_("One of the answers is not among the choices offered."))


def tidy_text(typed: str) -> str:
    return typed.replace("\r\n", "\n").replace("\0", "").strip()


def length_problem(text: str) -> str:
    if len(text) <= MAX_TEXT_CHARACTERS:
        return ""
    lengths = {"most": MAX_TEXT_CHARACTERS, "now": len(text)}
    return _("Shorten this to %(most)d characters. It has %(now)d.") % lengths


class WritingForm(forms.Form):
    """A further text for one of the study's prompts."""

    text = forms.CharField(
        widget=forms.Textarea,
        error_messages={"required": gettext_lazy("Write something first.")},
    )

    def __init__(self, prompt: Question, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.prompt = prompt
        self.fields["text"].label = prompt.text

    def clean_text(self) -> str:
        text = tidy_text(self.cleaned_data["text"])
        if problem := length_problem(text):
            raise forms.ValidationError(problem)
        return text
