"""Written answers, and text that asks nothing."""

from django.http import QueryDict
from django.utils.html import escape

from surveys.core.question import MAX_TEXT_CHARACTERS, Question
from surveys.core.values import Value
from surveys.taking.controls.base import Control, Unfit, sent_for
from surveys.taking.sheet import Sheet
from surveys.web.languages import gettext as _


class LongText(Control):
    script = "texts"
    template = "long_text"

    def read(self, sheet: Sheet, position: int, data: QueryDict) -> Value | None:
        if (sent := sent_for(sheet.layout.questions[position], data)) is None:
            return None
        value = Value(text=tidy_text(sent))
        if problem := length_problem(value.text):
            raise Unfit(problem, value)
        return value

    def problem(self, question: Question, value: Value) -> str:
        if not value.text:
            return _("Write an answer.") if question.required else ""
        if len(value.text) < question.min_length:
            lengths = {"least": question.min_length, "now": len(value.text)}
            return _("Write at least %(least)d characters. This has %(now)d.") % lengths
        return length_problem(value.text, question.max_length)

    def html(self, sheet: Sheet, position: int) -> str:
        question = sheet.layout.questions[position]
        return sheet.render(
            "box" if question.box_for else self.template,
            position,
            escape(sheet.value(position).text),
            hint=_hint(question),
            error=sheet.error(position),
        )


class ShortText(LongText):
    template = "short_text"


class Display(Control):
    def problem(self, question: Question, value: Value) -> str:
        return ""

    def html(self, sheet: Sheet, position: int) -> str:
        return sheet.render("display", position)


def tidy_text(typed: str) -> str:
    return typed.replace("\r\n", "\n").replace("\0", "").strip()


def length_problem(text: str, most: int = MAX_TEXT_CHARACTERS) -> str:
    if len(text) <= most:
        return ""
    lengths = {"most": most, "now": len(text)}
    return _("Shorten this to %(most)d characters. It has %(now)d.") % lengths


def _hint(question: Question) -> str:
    lengths = {"least": question.min_length, "most": question.max_length}
    if question.max_length == MAX_TEXT_CHARACTERS:
        return _("At least %(least)d characters.") % lengths if question.min_length > 1 else ""
    if question.min_length > 1:
        return _("From %(least)d to %(most)d characters.") % lengths
    return _("Up to %(most)d characters.") % lengths
