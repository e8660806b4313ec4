"""The forms that participants send."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.functional import cached_property

from surveys.core.careless.bot_signs import BotSign, is_instant
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.core.route import Route, VersionLayout
from surveys.core.values import BLANK, Value
from surveys.taking import limited
from surveys.taking.answering import PageAnswers
from surveys.taking.controls.base import Unfit, changed_questions, control_for
from surveys.taking.controls.groups import GROUP_CONTROLS
from surveys.taking.controls.texts import length_problem, tidy_text
from surveys.taking.sheet import DECLINE_PREFIX, FIELD_PREFIX, Sheet, field_name
from surveys.taking.snapshots import TAB_NUMBERS, ResponseSnapshot
from surveys.web.languages import gettext as _
from surveys.web.languages import gettext_lazy

# The trap is in taking/page.html, and static/js/taking/texts.js adds the others.
SIGN_FIELDS = {"remarks": BotSign.TRAP, "pasted": BotSign.PASTED, "instant": BotSign.INSTANT}


def page_stamp(snapshot: ResponseSnapshot, page: int) -> str:
    """A hidden field's value that ties a form to one page of one response."""
    return f"{snapshot.version_id}.{snapshot.order_seed}.{page}"


def texts_sent(layout: VersionLayout, data: QueryDict) -> list[str]:
    """What a form holds of the person's own writing, whichever page it came from."""
    names = (field_name(layout.questions[at]) for at in sorted(layout.text_positions))
    return [text for name in names if (text := tidy_text(data.get(name, "")))]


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
        if "stamp" in data and data["stamp"] != page_stamp(snapshot, page):
            raise InputError(
                _("This page was opened from another link, or the survey has changed.")
            )
        self.snapshot, self.page, self.sheet = snapshot, page, Sheet(route, page)
        self.goes_back = "back" in data and not snapshot.is_limited
        self.takes_break = "later" in data
        # Everything as it was entered, by position, and why some of it cannot be stored.
        self.entered: dict[int, Value] = {}
        self.errors: dict[int, str] = {}
        self._read(data)
        # An empty field must not wipe out an answer that its sender was never shown.
        keeps_blanks = not limited.hides_answers(snapshot, page)
        values = {
            position: value
            for position, value in self.entered.items()
            if position not in self.errors and (keeps_blanks or value != BLANK)
        }
        self.answers = PageAnswers(values, self._bot_signs(data))
        tab, turn = data.get("tab", "")[:10], str(snapshot.sequence_number)
        self.tab = int(tab) % TAB_NUMBERS if tab.isdecimal() else None
        wrote_last = snapshot.autosaved_by is not None and (
            snapshot.autosaved_by == self.tab
            or snapshot.autosaved_by == limited.author_number(snapshot, page)
        )
        # Whether its sender has seen everything that is stored.
        self.is_current = wrote_last or data.get("turn", turn) == turn

    def _read(self, data: QueryDict) -> None:
        sheet, questions = self.sheet, self.snapshot.layout.questions
        asked = {questions[position].key: position for position in sheet.positions}
        answered = {
            name.removeprefix(FIELD_PREFIX) for name in data if name.startswith(FIELD_PREFIX)
        }
        if not asked.keys() >= answered:
            raise changed_questions()
        for key, position in asked.items():
            if key not in answered and DECLINE_PREFIX + key not in data:
                continue
            try:
                if value := control_for(questions[position].kind).read(sheet, position, data):
                    self.entered[position] = value
            except Unfit as unfit:
                self.entered[position], self.errors[position] = unfit.entered, str(unfit)
        for group, rows in sheet.runs:
            if group:
                self.entered |= GROUP_CONTROLS[group.kind].read(sheet, group, rows, data)

    def _bot_signs(self, data: QueryDict) -> int:
        signs: int = sum(
            SIGN_FIELDS[name] for name in SIGN_FIELDS.keys() & data if data.get(name, "").strip()
        )
        if not self.written or (signs | self.snapshot.bot_signs) & BotSign.PASTED:
            return signs
        added = sum(len(text) - len(self.sheet.value(at).text) for at, text in self.written.items())
        seconds = self.snapshot.seconds_so_far(self.sheet.route, self.page)
        if seconds is not None and is_instant(added, seconds):
            signs |= BotSign.INSTANT
        return int(signs)

    @cached_property
    def written(self) -> dict[int, str]:
        prompts = self.snapshot.layout.text_positions
        return {at: value.text for at, value in self.entered.items() if at in prompts}

    @cached_property
    def stored(self) -> dict[int, Value]:
        """What this page's questions hold now, without the blanks."""
        held = {position: self.sheet.value(position) for position in self.sheet.positions}
        return {position: value for position, value in held.items() if value != BLANK}

    @cached_property
    def changes(self) -> set[int]:
        return {at for at, value in self.entered.items() if value != self.stored.get(at, BLANK)}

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
            text for at, text in self.written.items() if text and (is_limited or at in self.changes)
        ]

    @property
    def link_author(self) -> int | None:
        """A limited link's number, if the page will hold no answer but those sent through it."""
        if not self.snapshot.is_limited:
            return None
        unseen = self.stored.keys() - self.answers.values.keys()
        if unseen and limited.hides_answers(self.snapshot, self.page):
            return None
        return limited.author_number(self.snapshot, self.page)


class WritingForm(forms.Form):
    """A further text for one of the study's prompts."""

    text = forms.CharField(
        widget=forms.Textarea,
        error_messages={"required": gettext_lazy("Write something first.")},
    )

    def __init__(self, prompt: Question, label: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.prompt = prompt
        self.fields["text"].label = label

    def clean_text(self) -> str:
        text = tidy_text(self.cleaned_data["text"])
        if problem := length_problem(text):
            raise forms.ValidationError(problem)
        return text
