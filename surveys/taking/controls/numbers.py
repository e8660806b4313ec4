"""A number, and a slider, which is a number's box with a handle that a script brings to life."""

import math

from django.http import QueryDict
from django.utils.formats import get_format
from django.utils.html import escape

from surveys.core import typed_numbers
from surveys.core.codes import written
from surveys.core.question import Question
from surveys.core.values import BLANK, Value
from surveys.taking.controls.base import Control, Unfit, boxes_html, chosen_code, sent_for
from surveys.taking.controls.choices import shown_options
from surveys.taking.controls.texts import tidy_text
from surveys.taking.sheet import DECLINE_PREFIX, Sheet
from surveys.web.languages import gettext as _

# Unless it says otherwise, a slider moves in the largest power of ten that gives this many steps.
FEWEST_SLIDER_STEPS = 20


class Number(Control):
    script = "numbers"
    template = "number"

    def read(self, sheet: Sheet, position: int, data: QueryDict) -> Value | None:
        question, offered = sheet.layout.questions[position], sheet.route.flow.offered(position)
        sent = sent_for(question, data)
        # Checkboxes, because without a script a radio button cannot be cleared.
        codes = [chosen_code(one, offered) for one in data.getlist(DECLINE_PREFIX + question.key)]
        typed = tidy_text(sent or "")
        if len(codes) + bool(typed) > 1:
            raise Unfit(_("Give only one answer here."), Value(codes[0], text=typed))
        if typed:
            return Value(number=_number(typed, question))
        if codes:
            return Value(codes[0])
        return None if sent is None else BLANK

    def problem(self, question: Question, value: Value) -> str:
        return _("Enter a number.") if question.required and value == BLANK else ""

    def html(self, sheet: Sheet, position: int) -> str:
        question, value = sheet.layout.questions[position], sheet.value(position)
        declines = "".join(
            sheet.render(
                "decline",
                position,
                field=DECLINE_PREFIX + question.key,
                code=option.code,
                label=option.label,
                chosen=option.code == value.code,
            )
            for option in shown_options(sheet, position)
        )
        return sheet.render(
            self.template,
            position,
            escape(value.text if value.number is None else as_typed(value.number)),
            declines + boxes_html(sheet, position),
            error=sheet.error(position),
            keypad=_keypad(question),
            **self.details(question),
        )

    def details(self, question: Question) -> dict[str, object]:
        return {"hint": _range_in_words(question)}


class Slider(Number):
    template = "slider"

    def problem(self, question: Question, value: Value) -> str:
        return _("Choose an answer.") if question.required and value == BLANK else ""

    def details(self, question: Question) -> dict[str, object]:
        low, high = question.minimum or 0, question.maximum or 0
        decimals = question.decimals
        if decimals is None:
            decimals = max(math.ceil(math.log10(FEWEST_SLIDER_STEPS / (high - low or 1))), 0)
        return super().details(question) | {
            "low": written(low),
            "high": written(high),
            "step": written(10**-decimals),
            "ends": (as_typed(low), as_typed(high)),
            "decimal_mark": _decimal_mark(),
        }


def as_typed(number: float) -> str:
    return typed_numbers.as_typed(number, _decimal_mark())


def _decimal_mark() -> str:
    return "," if get_format("DECIMAL_SEPARATOR") == "," else "."


def _number(typed: str, question: Question) -> float:
    found = typed_numbers.readings(typed, question, _decimal_mark())
    if not found:
        problem = _("Enter one number, in digits.")
    elif len(found) > 1:
        meanings = {"one": as_typed(found[0]), "other": as_typed(found[1])}
        problem = _("Do you mean %(one)s or %(other)s? Type it that way.") % meanings
    elif not typed_numbers.in_range(found[0], question):
        problem = _range_in_words(question)
    elif not typed_numbers.is_too_fine(found[0], question):
        return found[0]
    elif question.decimals:
        problem = _("Round this to the nearest %s.") % as_typed(10**-question.decimals)
    else:
        problem = _("Enter a whole number.")
    raise Unfit(problem, Value(text=typed))


def _range_in_words(question: Question) -> str:
    limits = {"low": question.minimum, "high": question.maximum}
    typed = {name: as_typed(limit) for name, limit in limits.items() if limit is not None}
    if len(typed) == 2:
        return _("Enter a number from %(low)s to %(high)s.") % typed
    if "low" in typed:
        return _("Enter %(low)s or more.") % typed
    return _("Enter %(high)s or less.") % typed if typed else ""


def _keypad(question: Question) -> str:
    """A phone's number pads may have no minus sign."""
    if question.minimum is None or question.minimum < 0:
        return "text"
    return "numeric" if question.decimals == 0 else "decimal"
