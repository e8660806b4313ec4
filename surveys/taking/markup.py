"""A page of questions as HTML, joined from pieces that are rendered once per version."""

import secrets
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import mark_safe

from surveys.core.codes import unpack_seconds
from surveys.core.paging import is_statement, option_order
from surveys.core.route import Route, VersionLayout
from surveys.taking.answering import TAB_NUMBERS
from surveys.taking.forms import field_name, page_stamp
from surveys.taking.rendering import render_html
from surveys.taking.snapshots import ResponseSnapshot

# Marks where per-person content goes in a cached piece. Escaped text cannot contain it.
GAP = mark_safe("<gap>")
LONGEST_SCALE_IN_A_ROW = 7


def page_html(
    snapshot: ResponseSnapshot,
    route: Route,
    page: int,
    texts: Mapping[int, str],
    errors: Mapping[int, str],
    *,
    was_stale: bool = False,
) -> str:
    """The page with `route.answers` and `texts` filled in."""
    layout, positions = snapshot.layout, route.pages[page]
    render_frame: Callable[..., list[str]] = _frame.__wrapped__ if errors else _frame
    top, before_tab, before_stamp, before_questions, bottom = render_frame(
        layout,
        step=route.shown.index(page) + 1,
        steps=len(route.shown),
        may_end=page == route.shown[-1],
        minutes=route.minutes_left(page, unpack_seconds(snapshot.page_seconds)),
        statements=is_statement(layout.questions[positions[0]]),
        is_test=snapshot.is_test,
        shared_computer=snapshot.shared_computers,
        is_limited=snapshot.is_limited,
        was_stale=was_stale,
        errors=tuple((p, layout.questions[p].text, errors[p]) for p in positions if p in errors),
    )
    parts = [
        top,
        str(snapshot.sequence_number),
        before_tab,
        str(secrets.randbelow(TAB_NUMBERS)),
        before_stamp,
        page_stamp(snapshot, page),
        before_questions,
    ]
    for position in positions:
        opening, closing = _question(layout, position, errors.get(position, ""))
        parts.append(opening)
        if position in layout.text_positions:
            parts.append(escape(texts.get(position, "")))
        for option in option_order(layout.questionnaire, position, snapshot.order_seed):
            if option.code in layout.questions[position].blank_codes:
                continue
            chosen = option.code == route.answers[position]
            parts.append(_option(layout, position, option.code, chosen))
        parts.append(closing)
    return "".join([*parts, bottom])


@lru_cache(maxsize=1024)
def _frame(layout: VersionLayout, **context: Any) -> list[str]:
    return render_html("taking/page.html", layout.questionnaire, gap=GAP, **context).split(GAP)


@lru_cache(maxsize=8192)
def _question(layout: VersionLayout, position: int, error: str) -> list[str]:
    question = layout.questions[position]
    context = {
        "question": question,
        "position": position,
        "name": field_name(question),
        "in_a_row": is_statement(question) and len(question.options) <= LONGEST_SCALE_IN_A_ROW,
        "error": error,
        "gap": GAP,
    }
    return render_to_string("taking/question.html", context).split(GAP)


@lru_cache(maxsize=65536)
def _option(layout: VersionLayout, position: int, code: int, chosen: bool) -> str:
    question = layout.questions[position]
    context = {
        "name": field_name(question),
        "code": code,
        "label": question.labels[code],
        "chosen": chosen,
    }
    return render_to_string("taking/option.html", context)
