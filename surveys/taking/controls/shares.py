"""Numbers that share something out: the places of a ranking, and the parts of a constant sum."""

import math

from django.http import QueryDict

from surveys.core.codes import written
from surveys.core.sections import Group
from surveys.core.values import BLANK, Value
from surveys.taking.controls.base import GroupControl, Unfit, boxes_html, control_for, is_required
from surveys.taking.controls.numbers import as_typed
from surveys.taking.controls.rows import questions_html
from surveys.taking.sheet import Sheet
from surveys.web.languages import gettext as _

SUM_DECIMALS = 9


class Ranking(GroupControl):
    script = "ranking"

    def problem(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        places = [place for row in rows if (place := sheet.value(row).number) is not None]
        is_missing = any(
            sheet.value(row) == BLANK and sheet.layout.questions[row].required for row in rows
        )
        if is_missing or not set(places) <= set(range(1, len(rows) + 1)):
            return _("Give each a place from 1 to %d.") % len(rows)
        return _("Use each place only once.") if len(set(places)) < len(places) else ""

    def html(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        places = range(1, len(rows) + 1)
        parts = (
            sheet.render("place", row, places=places, chosen=sheet.value(row).number)
            + boxes_html(sheet, row)
            for row in rows
        )
        return sheet.render(
            "ranking",
            rows[0],
            "".join(parts),
            hint=_("Put these in order, with 1 as the first."),
            required=is_required(sheet, rows),
            error=sheet.errors.get(group.key) or next(filter(None, map(sheet.error, rows)), ""),
        )


class Sum(GroupControl):
    script = "sums"

    def read(
        self, sheet: Sheet, group: Group, rows: list[int], data: QueryDict
    ) -> dict[int, Value]:
        """Once the total is reached, an empty box is a share of nothing."""
        questions = sheet.layout.questions
        try:
            sent = {row: control_for(questions[row].kind).read(sheet, row, data) for row in rows}
        except Unfit:
            return {}
        total = _total([value for value in sent.values() if value])
        if total is None or total != group.total:
            return {}
        empty = [row for row in rows if sent[row] == BLANK and (questions[row].minimum or 0) <= 0]
        return dict.fromkeys(empty, Value(number=0.0))

    def problem(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        given = [(sheet.layout.questions[row], sheet.value(row)) for row in rows]
        if any(row.minimum is None and (value.number or 0) < 0 for row, value in given):
            return _("No share can be below 0.")
        total = _total([value for row, value in given])
        if group.total is not None and total != group.total:
            if total is None and not is_required(sheet, rows):
                return ""
            totals = {"total": as_typed(group.total), "now": as_typed(total or 0)}
            return _("Make these add up to %(total)s. They came to %(now)s.") % totals
        is_missing = any(row.required and value == BLANK for row, value in given)
        return _("Enter a number for each.") if is_missing else ""

    def html(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        total = group.total
        return sheet.render(
            "sum",
            rows[0],
            questions_html(sheet, rows),
            hint="" if total is None else _("These must add up to %s.") % as_typed(total),
            total="" if total is None else written(total),
            required=is_required(sheet, rows),
            error=sheet.errors.get(group.key, ""),
        )


def _total(values: list[Value]) -> float | None:
    numbers = [value.number for value in values if value.number is not None]
    return round(math.fsum(numbers), SUM_DECIMALS) if numbers else None
