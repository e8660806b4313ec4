"""What keeps a person from going on from a page."""

from surveys.core.codes import unpack_seconds
from surveys.core.route import Route
from surveys.core.values import BLANK
from surveys.taking.controls.base import control_for
from surveys.taking.controls.groups import GROUP_CONTROLS
from surveys.taking.sheet import Sheet
from surveys.web.languages import gettext as _


def page_problems(sheet: Sheet) -> dict[str, str]:
    """A message for each question or group that needs another look, by its key."""
    questions, found = sheet.layout.questions, {}
    for group, rows in sheet.runs:
        if group and (control := GROUP_CONTROLS[group.kind]).is_one_answer:
            wrong = (_wrong_answer(sheet, row) for row in rows)
            found[group.key] = control.problem(sheet, group, rows) or next(filter(None, wrong), "")
        else:
            found |= {questions[row].key: _own_problem(sheet, row) for row in rows}
    for boxes in sheet.boxes.values():
        found |= {questions[box].key: _box_problem(sheet, box) for box in boxes}
    return {key: problem for key, problem in found.items() if problem}


def first_incomplete_page(route: Route, page_seconds: bytes) -> int | None:
    """Changing an earlier answer can bring up a question, or a page, that was already passed."""
    seconds, has_flow = unpack_seconds(page_seconds), route.layout.questionnaire.has_flow
    incomplete = (
        page
        for page in route.shown
        if page_problems(Sheet(route, page))
        # A screening-out answer that was only autosaved takes effect on submitting its page.
        or route.screens_out(page)
        or (has_flow and route.seconds_on(page, seconds) is None)
    )
    return next(incomplete, None)


def _own_problem(sheet: Sheet, position: int) -> str:
    question = sheet.layout.questions[position]
    problem = control_for(question.kind).problem(question, sheet.value(position))
    return problem or _wrong_answer(sheet, position)


def _wrong_answer(sheet: Sheet, position: int) -> str:
    question = sheet.layout.questions[position]
    if sheet.route.flow.holds(question.valid_if) or sheet.value(position) == BLANK:
        return ""
    return sheet.plain(question.invalid_message) or _("That is not right yet. Please look again.")


def _box_problem(sheet: Sheet, box: int) -> str:
    """A text beside an option that is not chosen is neither dropped nor taken for a choice."""
    if box not in sheet.route.hidden:
        return _own_problem(sheet, box)
    if sheet.value(box) == BLANK:
        return ""
    return _("Choose the option that this box belongs to, or empty the box.")
