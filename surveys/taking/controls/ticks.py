"""Several choices."""

from django.http import QueryDict

from surveys.core.question import TICKED, UNTICKED
from surveys.core.sections import Group
from surveys.core.values import BLANK, Value
from surveys.taking.controls.base import (
    Control,
    GroupControl,
    boxes_html,
    chosen_code,
    control_for,
    is_required,
    sent_for,
)
from surveys.taking.sheet import GROUP_PREFIX, Sheet
from surveys.web.languages import gettext as _


class Tick(Control):
    def read(self, sheet: Sheet, position: int, data: QueryDict) -> Value | None:
        sent = sent_for(sheet.layout.questions[position], data)
        return None if sent is None else Value(chosen_code(sent, [TICKED]))

    def html(self, sheet: Sheet, position: int) -> str:
        chosen = sheet.value(position).code == TICKED
        tick = sheet.render("tick", position, code=TICKED, chosen=chosen)
        return tick + boxes_html(sheet, position)


class Several(GroupControl):
    script = "ticks"

    def read(
        self, sheet: Sheet, group: Group, rows: list[int], data: QueryDict
    ) -> dict[int, Value]:
        """A browser sends nothing for an empty checkbox, so a hidden field stands for the group."""
        unticked = [row for row in rows if sent_for(sheet.layout.questions[row], data) is None]
        if unticked != rows:
            return dict.fromkeys(unticked, Value(UNTICKED))
        return dict.fromkeys(rows, BLANK) if GROUP_PREFIX + group.key in data else {}

    def problem(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        ticked = [sheet.layout.questions[row] for row in rows if sheet.value(row).code == TICKED]
        least, most = _limits(sheet, group, rows)
        if alone := next((tick for tick in ticked if tick.exclusive), None):
            label = {"option": sheet.plain(alone.text)}
            return _("“%(option)s” cannot go with another choice.") % label * (len(ticked) > 1)
        if len(ticked) < least and (ticked or is_required(sheet, rows)):
            return _("Choose at least %d.") % least if least > 1 else _("Choose an answer.")
        return _("Choose at most %d.") % most if most and len(ticked) > most else ""

    def html(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        questions = sheet.layout.questions
        return sheet.render(
            "several",
            rows[0],
            "".join(control_for(questions[row].kind).html(sheet, row) for row in rows),
            marker=GROUP_PREFIX + group.key,
            hint=_hint(*_limits(sheet, group, rows)),
            required=is_required(sheet, rows),
            error=sheet.errors.get(group.key, ""),
        )


def _limits(sheet: Sheet, group: Group, rows: list[int]) -> tuple[int, int | None]:
    """Conditions may have left fewer choices than the group asks for."""
    combinable = sum(not sheet.layout.questions[row].exclusive for row in rows)
    return max(min(group.least, combinable), 1), group.most


def _hint(least: int, most: int | None) -> str:
    if most == least:
        return _("Choose %d.") % most
    if most and least > 1:
        return _("Choose from %(least)d to %(most)d.") % {"least": least, "most": most}
    if most:
        return _("Choose up to %d.") % most
    return _("Choose %d or more.") % least if least > 1 else _("Choose all that apply.")
