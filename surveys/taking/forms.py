"""The forms that participants send."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from surveys.core.codes import UNANSWERED
from surveys.core.errors import InputError
from surveys.core.questionnaire import Question, Role
from surveys.core.route import Route
from surveys.taking import limited
from surveys.taking.answering import TAB_NUMBERS, PageAnswers
from surveys.taking.snapshots import ResponseSnapshot, survey_texts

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
        self, snapshot: ResponseSnapshot, route: Route, page: int, data: QueryDict
    ) -> None:
        if not snapshot.has_reached(route, page):
            raise InputError(_("This page is out of date."))
        if data.get("stamp", page_stamp(snapshot, page)) != page_stamp(snapshot, page):
            raise InputError(
                _("This page was opened from another link, or the survey has changed.")
            )
        self.snapshot, self.page, self.positions = snapshot, page, route.pages[page]
        self.goes_back, self.takes_break = "back" in data, "later" in data
        self.errors: dict[int, str] = {}
        self.typed: dict[int, str] = {}
        self.answers = self._read_answers(data)
        tab, turn = data.get("tab", "")[:10], str(snapshot.sequence_number)
        self.tab = int(tab) % TAB_NUMBERS if tab.isdecimal() else None
        wrote_last = snapshot.autosaved_by is not None and snapshot.autosaved_by in (
            self.tab,
            limited.author_number(snapshot, page),
        )
        # Whether its sender has seen everything that is stored.
        self.is_current = (wrote_last or data.get("turn", turn) == turn) and limited.may_open(
            snapshot, route, page
        )

    def _read_answers(self, data: QueryDict) -> PageAnswers:
        questions = self.snapshot.layout.questions
        offered = {field_name(questions[position]): position for position in self.positions}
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
            # An empty box must not wipe out a text that its sender was never shown.
            elif text or not limited.hides_answers(self.snapshot, self.page):
                texts[position] = text
        return PageAnswers(codes, texts)

    @cached_property
    def stored(self) -> dict[int, int | str]:
        """The codes and texts that this page's questions hold now, without the blanks."""
        has_prompt = self.snapshot.layout.text_positions.intersection(self.positions)
        texts = survey_texts(self.snapshot) if has_prompt else {}
        held = {at: texts.get(at) or self.snapshot.answers[at] for at in self.positions}
        return {position: answer for position, answer in held.items() if answer}

    @cached_property
    def changes(self) -> set[int]:
        sent = {**self.answers.codes, **self.typed}
        return {at for at, answer in sent.items() if (answer or None) != self.stored.get(at)}

    @property
    def would_overwrite(self) -> bool:
        """A page that is out of date may only repeat answers, and fill in required ones.

        An optional answer may be blank because it was cleared. A limited link gets no such
        leniency, which would let it test guesses at the stored answers.
        """
        if self.is_current:
            return False
        questions = self.snapshot.layout.questions
        return self.snapshot.is_limited or any(
            position in self.stored or not questions[position].required for position in self.changes
        )

    def unsaved_texts(self) -> list[str]:
        is_limited = self.snapshot.is_limited
        return [
            text for at, text in self.typed.items() if text and (is_limited or at in self.changes)
        ]

    @property
    def link_author(self) -> int | None:
        """A limited link's number, if the page will hold no answer but those sent through it."""
        if not self.snapshot.is_limited:
            return None
        unseen = self.stored.keys() - self.answers.codes.keys() - self.answers.texts.keys()
        if unseen and limited.hides_answers(self.snapshot, self.page):
            return None
        return limited.author_number(self.snapshot, self.page)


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
