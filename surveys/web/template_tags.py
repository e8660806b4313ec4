"""Tags and filters that every template has."""

import io
import math
from base64 import b64encode
from numbers import Integral, Real
from typing import Any

from django import template
from django.forms.utils import flatatt
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from surveys.core.charts import Chart
from surveys.core.formatting import as_html, as_text, show_pictures
from surveys.core.questionnaire import Questionnaire
from surveys.core.spreadsheet import write_csv
from surveys.web.navigation import links_for

register = template.Library()
NO_VALUE = "–"


@register.inclusion_tag("partials/chart.html")
def chart(figure: Chart, heading: str = "h3") -> dict[str, Any]:
    """A chart with its sentence, its table and both as downloads."""
    table = io.StringIO()
    write_csv(table, figure.header, figure.rows)
    return {
        "chart": figure,
        "heading": heading,
        "svg": mark_safe(figure.svg()),
        "file_name": slugify(figure.title)[:60] or "chart",
        "svg_base64": b64encode(figure.svg(standalone=True).encode()).decode(),
        "csv_base64": b64encode(table.getvalue().encode("utf-8-sig")).decode(),
    }


@register.inclusion_tag("partials/tab.html", takes_context=True)
def tab(context: template.Context, url_name: str, label: str, *args: Any) -> dict[str, Any]:
    """A navigation link, marked as current on its own page and those below it."""
    url = reverse(url_name, args=args)
    path = context["request"].path
    current = path == url if url_name == "home" else path.startswith(url)
    return {"url": url, "label": label, "current": current}


@register.inclusion_tag("partials/study_navigation.html", takes_context=True)
def study_navigation(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    steps, places = links_for(request.study, request.role, request.path)
    return {"steps": steps, "places": places}


@register.simple_block_tag
def scrolling_table(
    content: str, label: str = "", *, labelled_by: str = "", id: str = "", tall: bool = False
) -> str:
    """Wrap a table in a box that scrolls, and that keyboards and screen readers can reach.

    Name the box with `label`, or with the ID of its heading in `labelled_by`.
    A `tall` box also scrolls vertically.
    """
    naming = {"aria-labelledby": labelled_by} if labelled_by else {"aria-label": label}
    return format_html(
        '<div class="{}"{} tabindex="0" role="group"{}>{}</div>',
        "scroll tall" if tall else "scroll",
        flatatt({"id": id or None}),
        flatatt(naming),
        content,
    )


@register.filter
def in_order(questionnaire: Questionnaire, keys: tuple[str, ...]) -> list[str]:
    """These keys, in the order of their questions."""
    return sorted(keys, key=questionnaire.positions.__getitem__)


@register.filter
def prose(text: str, questionnaire: Questionnaire) -> str:
    """A researcher's wording, in paragraphs."""
    return mark_safe(show_pictures(as_html(text, questionnaire.markdown), questionnaire.pictures))


@register.filter
def phrase(text: str, questionnaire: Questionnaire) -> str:
    """A researcher's wording, inside a heading or a label."""
    html = as_html(text, questionnaire.markdown, inline=True)
    return mark_safe(show_pictures(html, questionnaire.pictures))


@register.filter
def unformatted(text: str, questionnaire: Questionnaire) -> str:
    return as_text(text, questionnaire.markdown)


@register.filter
def percent(value: Any, places: int = 0) -> str:
    return f"{value:z.{places}%}".replace("-", "−") if _is_number(value) else NO_VALUE


@register.filter
def p_value(value: Any) -> str:
    """No p-value is 0, however small."""
    if not _is_number(value):
        return NO_VALUE
    return "<\N{NO-BREAK SPACE}0.001" if value < 0.001 else f"{value:.3f}"


@register.filter
def points(value: Any, places: int = 1) -> str:
    """A signed difference of two shares, in percentage points."""
    if not _is_number(value):
        return NO_VALUE
    return f"{100 * value:+z.{places}f}".replace("-", "−")


@register.filter
def number(value: Any, places: int = 2) -> Any:
    if isinstance(value, str) and value:
        return value
    if isinstance(value, Integral):
        return f"{int(value):,}"
    return f"{value:z,.{places}f}".replace("-", "−") if _is_number(value) else NO_VALUE


@register.filter
def amount(value: Any) -> str:
    """A quantity of any size, to three significant digits or the nearest whole number."""
    if not _is_number(value):
        return NO_VALUE
    return (f"{value:z,.0f}" if 100 <= abs(value) < 1e15 else f"{value:z.3g}").replace("-", "−")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
