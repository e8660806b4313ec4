"""A single choice: as a list, as a row of steps or as a drop-down."""

from django.http import QueryDict

from surveys.core.paging import is_statement, option_order
from surveys.core.question import Option, Question
from surveys.core.route import VersionLayout
from surveys.core.values import BLANK, Value
from surveys.taking.caching import layout_cache
from surveys.taking.controls.base import Control, boxes_by_code, chosen_code, sent_for
from surveys.taking.sheet import GAP, Sheet, render_pieces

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
        boxes = boxes_by_code(sheet, position)
        codes = tuple([option.code for option in shown_options(sheet, position)])
        chosen, error = sheet.value(position).code, sheet.error(position)
        card = _card(sheet.layout, position, codes, chosen, error, frozenset(boxes))
        return sheet.join(card, *(boxes[code] for code in codes if code in boxes))


@layout_cache(maxsize=8192)
def _card(
    layout: VersionLayout,
    position: int,
    codes: tuple[int, ...],
    chosen: int,
    error: str,
    with_boxes: frozenset[int],
) -> list[str]:
    """With a gap for each option that has a box."""
    question = layout.questions[position]

    def option(template: str, code: int) -> str:
        state = {"code": code, "label": question.labels[code], "chosen": code == chosen}
        return render_pieces(layout, template, position, **state)[0]

    if is_dropdown(question):
        top, middle, bottom = render_pieces(layout, "dropdown", position, error=error)
        options = "".join(option("dropdown_option", code) for code in codes)
        return (top + options + middle + GAP * len(with_boxes) + bottom).split(GAP)
    in_a_row = _is_row(question) and not with_boxes
    top, bottom = render_pieces(layout, "choice", position, error=error, in_a_row=in_a_row)
    options = "".join(option("option", code) + GAP * (code in with_boxes) for code in codes)
    return (top + options + bottom).split(GAP)


def shown_options(sheet: Sheet, position: int) -> list[Option]:
    offered = sheet.route.flow.offered(position)
    in_order = option_order(sheet.layout.questionnaire, position, sheet.route.seed)
    return [option for option in in_order if option.code in offered]


def is_dropdown(question: Question) -> bool:
    if question.layout != "auto":
        return question.layout == "dropdown"
    return len(question.asked_options) > LONGEST_LIST and all(
        len(label) <= LONGEST_DROPDOWN_LABEL and "![" not in label
        for label in question.asked_labels
    )


def _is_row(question: Question) -> bool:
    if question.layout != "auto":
        return question.layout == "row"
    return is_statement(question) and len(question.asked_options) <= LONGEST_SCALE_IN_A_ROW
