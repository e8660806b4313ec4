"""A page of questions, and the consent page, as HTML."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.html import escape

from surveys.core.codes import unpack_seconds
from surveys.core.paging import is_statement
from surveys.core.route import VersionLayout
from surveys.core.sections import GroupKind
from surveys.taking.caching import layout_cache
from surveys.taking.controls.base import control_for
from surveys.taking.controls.groups import GROUP_CONTROLS
from surveys.taking.controls.rows import questions_html
from surveys.taking.forms import page_stamp
from surveys.taking.rendering import render_html
from surveys.taking.sheet import GAP, Sheet
from surveys.taking.snapshots import TAB_NUMBERS, ResponseSnapshot


def page_html(
    snapshot: ResponseSnapshot, sheet: Sheet, *, was_stale: bool = False, was_early: bool = False
) -> str:
    wait = snapshot.seconds_to_wait(sheet.route, sheet.page)
    return sheet_html(
        sheet,
        unpack_seconds(snapshot.page_seconds),
        turn=str(snapshot.sequence_number),
        tab=str(secrets.randbelow(TAB_NUMBERS)),
        stamp=page_stamp(snapshot, sheet.page),
        wait=wait,
        # A page that was refused stays, or it would be sent again and again.
        turns_in=0 if sheet.errors else snapshot.seconds_until_turn(sheet.route, sheet.page),
        is_test=snapshot.is_test,
        shared_computer=snapshot.shared_computers,
        is_limited=snapshot.is_limited,
        # A count of the pages would tell which branches were taken.
        hides_progress=snapshot.is_limited and sheet.layout.questionnaire.has_flow,
        was_stale=was_stale,
        was_early=was_early and wait > 0,
    )


def sheet_html(
    sheet: Sheet,
    page_seconds: Sequence[float] = (),
    *,
    turn: str = "",
    tab: str = "",
    stamp: str = "",
    **context: Any,
) -> str:
    """`context` goes to taking/page.html, which is cached, so it holds nothing personal."""
    layout, route = sheet.layout, sheet.route
    render_frame = _frame if sheet.errors else _cached_frame
    section = route.sections[sheet.page]
    instructions = section.instructions
    if not layout.questionnaire.sections and is_statement(layout.questions[sheet.positions[0]]):
        instructions = layout.questionnaire.item_instructions
    frame = render_frame(
        layout,
        "page",
        progress=route.progress(sheet.page, page_seconds),
        heading=section.title,
        instructions=instructions,
        scripts=_scripts(sheet),
        has_groups=any(group for group, _ in sheet.runs),
        errors=tuple(_error_list(sheet)),
        **context,
    )
    questions = "".join(
        GROUP_CONTROLS[group.kind].html(sheet, group, rows)
        if group
        else questions_html(sheet, rows)
        for group, rows in sheet.runs
    )
    return sheet.join(frame, turn, tab, stamp, questions)


def consent_html(
    layout: VersionLayout,
    *,
    action: str,
    ticket: str,
    earlier: ResponseSnapshot | None,
    **context: Any,
) -> str:
    """`context` goes to taking/consent.html, and holds nothing personal."""
    render_frame = _frame if earlier else _cached_frame
    top, middle, bottom = render_frame(
        layout, "consent", minutes=layout.minutes, earlier=earlier, **context
    )
    return top + escape(action) + middle + ticket + bottom


def _scripts(sheet: Sheet) -> tuple[str, ...]:
    names = []
    for position in sheet.positions:
        question = sheet.layout.questions[position]
        group = sheet.layout.questionnaire.group_of(question)
        if group:
            names.append(GROUP_CONTROLS[group.kind].script)
        if not group or group.kind is not GroupKind.RANKING or question.box_for:
            names.append(control_for(question.kind).script)
    return tuple(f"js/taking/{name}.js" for name in dict.fromkeys(names) if name)


def _error_list(sheet: Sheet) -> Iterator[tuple[str, str, str]]:
    """Each error in the page's order, with the ID and the wording of its question."""
    errors = dict(sheet.errors)
    for position in sheet.positions if errors else ():
        question = sheet.layout.questions[position]
        group = sheet.layout.questionnaire.group_of(question)
        if group and group.key in errors:
            yield f"g{position}", sheet.plain(group.text or question.text), errors.pop(group.key)
        if question.key in errors:
            yield f"q{position}", sheet.plain(question.text), errors[question.key]


def _frame(layout: VersionLayout, template: str, **context: Any) -> list[str]:
    html = render_html(f"taking/{template}.html", layout.questionnaire, gap=GAP, **context)
    return html.split(GAP)


_cached_frame = layout_cache(maxsize=1024)(_frame)
