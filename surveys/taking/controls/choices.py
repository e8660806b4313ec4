"""A single choice: as a list, as a row of steps or as a drop-down."""

from django.http import QueryDict

from surveys.core.paging import is_statement, option_order
from surveys.core.question import Option, Question
from surveys.core.values import BLANK, Value
from surveys.taking.controls.base import Control, boxes_html, chosen_code, sent_for
from surveys.taking.sheet import Sheet

LONGEST_SCALE_IN_A_ROW = 7
LONGEST_LIST = 15
# A phone cuts off longer labels in a drop-down.
LONGEST_DROPDOWN_LABEL = 60


class Choice(Control):
    def read(self, sheet: Sheet, position: int, data: QueryDict) -> Value | None:
        question = sheet.layout.questions[position]
        if (sent := sent_for(question, data)) is None:
            return None
        if not sent and (not question.required or is_dropdown(question)):
            return BLANK
        return Value(chosen_code(sent, sheet.route.flow.offered(position)))

    def html(self, sheet: Sheet, position: int) -> str:
        question, error = sheet.layout.questions[position], sheet.error(position)
        as_dropdown, chosen = is_dropdown(question), sheet.value(position).code
        template, parts = "dropdown_option" if as_dropdown else "option", []
        has_boxes = position in sheet.boxes
        for option in shown_options(sheet, position):
            state = {"code": option.code, "label": option.label, "chosen": option.code == chosen}
            parts.append(sheet.render(template, position, **state))
            if has_boxes and not as_dropdown:
                parts.append(boxes_html(sheet, position, option.code))
        if as_dropdown:
            boxes = boxes_html(sheet, position)
            return sheet.render("dropdown", position, "".join(parts), boxes, error=error)
        in_a_row = _is_row(question) and not has_boxes
        return sheet.render("choice", position, "".join(parts), error=error, in_a_row=in_a_row)


def shown_options(sheet: Sheet, position: int) -> list[Option]:
    offered = sheet.route.flow.offered(position)
    in_order = option_order(sheet.layout.questionnaire, position, sheet.route.seed)
    return [option for option in in_order if option.code in offered]


def is_dropdown(question: Question) -> bool:
    if question.layout != "auto":
        return question.layout == "dropdown"
    return len(question.options) > LONGEST_LIST and all(
        len(label) <= LONGEST_DROPDOWN_LABEL and "![" not in label
        for label in question.labels.values()
    )


def _is_row(question: Question) -> bool:
    if question.layout != "auto":
        return question.layout == "row"
    return is_statement(question) and len(question.options) <= LONGEST_SCALE_IN_A_ROW
