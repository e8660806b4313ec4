"""Questions one below another, of which ratings that share their steps form a matrix."""

from itertools import groupby

from surveys.core.kinds import Kind
from surveys.core.paging import options_are_shuffled
from surveys.core.route import VersionLayout
from surveys.core.sections import Group
from surveys.taking.caching import layout_cache
from surveys.taking.controls.base import GroupControl, control_for
from surveys.taking.controls.choices import shown_options
from surveys.taking.sheet import Sheet

MOST_COLUMNS = 11
# Characters across all of a matrix's column headings, and the lines that one heading may take.
HEADING_WIDTH, HEADING_LINES = 80, 4
LONGEST_ROW_WORDING = 200


class Rows(GroupControl):
    is_one_answer = False

    def html(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        has_cards = all(sheet.layout.questions[row].kind is Kind.CHOICE for row in rows)
        return sheet.render("rows", rows[0], questions_html(sheet, rows), has_cards=has_cards)


def questions_html(sheet: Sheet, positions: list[int]) -> str:
    """A matrix is the same cards under a heading. The stylesheet joins them on a wide screen."""
    layout, parts = sheet.layout, []
    for steps, run in groupby(positions, lambda at: at not in sheet.boxes and _steps(layout, at)):
        rows = list(run)
        cards = "".join(control_for(layout.questions[at].kind).html(sheet, at) for at in rows)
        if steps and len(rows) > 1:
            labels = tuple(option.label for option in shown_options(sheet, rows[0]))
            cards = sheet.render("matrix", rows[0], cards, labels=labels)
        parts.append(cards)
    return "".join(parts)


@layout_cache(maxsize=8192)
def _steps(layout: VersionLayout, position: int) -> tuple[str, ...]:
    """The labels of a choice that fits in a matrix, and else none."""
    question = layout.questions[position]
    labels = question.asked_labels
    column = HEADING_WIDTH // max(len(labels), 1)
    fits = (
        question.kind is Kind.CHOICE
        and question.layout in ("auto", "row")
        and (question.group or (question.ordered and len(question.text) <= LONGEST_ROW_WORDING))
        and not options_are_shuffled(layout.questionnaire, question)
        and not any(option.when for option in question.options)
        and len(labels) <= MOST_COLUMNS
        and all(len(label) <= HEADING_LINES * column for label in labels)
    )
    return labels if fits else ()
