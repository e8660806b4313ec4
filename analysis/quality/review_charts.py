"""One person's answers and page times, as pictures."""

import math
from typing import Any

from django.utils.translation import gettext as _

from analysis.quality.review import Person
from surveys.core.charts import Chart
from surveys.core.charts.drawing import TONES, across, element, line, rect, text

MARGIN = 6
# Bars are capped, so that one long pause does not flatten all the others.
TALLEST_BAR = 2.5


def answer_pattern(person: Person, height: int = 64) -> Chart:
    """A dot per rating from first to last, high answers at the top and failed checks in red."""
    ratings = person.ratings()
    trace, dots, failed_dots, rows, move = "", "", "", [], "M"
    for place, (question, code) in enumerate(ratings):
        failed = question.key in person.failed_checks
        answer = question.labels.get(code, _("No answer"))
        rows.append([place + 1, question.text, answer, _("Failed") if failed else ""])
        if code not in question.points:
            move = "M"
            continue
        low, high = min(question.points.values()), max(question.points.values())
        share = (question.points[code] - low) / ((high - low) or 1)
        at = f"{place + 0.5} {height - MARGIN - share * (height - 2 * MARGIN):.1f}"
        trace, move = f"{trace}{move}{at}", "L"
        dots += f"M{at}h0"
        failed_dots += f"M{at}h0" * failed
    # Stretched to any width, while the strokes, which also draw the dots, keep their size.
    stretched = element(
        "svg",
        _path(trace, "accent", 1.25, opacity=0.5)
        + _path(dots, "accent", 4)
        + _path(failed_dots, "bad", 9),
        viewBox=f"0 0 {max(len(ratings), 1)} {height}",
        preserveAspectRatio="none",
        overflow="visible",
    )
    guides = "".join(line(0, y, "100%", y) for y in (MARGIN, height / 2, height - MARGIN))
    return Chart(
        _("Answer pattern"),
        _("Each rating in the order shown, with high answers at the top. Failed checks are red."),
        [_("Place"), _("Item"), _("Answer"), _("Check")],
        rows,
        guides + stretched,
        height,
    )


def page_times(person: Person, height: int = 64, *, labelled: bool = False) -> Chart | None:
    """A bar per page, with a tick at the median person's time. None without page times."""
    seconds = person.page_seconds
    if not (timed := [own for own in seconds if not math.isnan(own)]):
        return None
    typical = [*person.typical_seconds, *[None] * len(seconds)][: len(seconds)]
    usual = max(filter(None, typical), default=max(timed))
    tallest = min(max(*timed, usual), TALLEST_BAR * usual) or 1
    width, marks, rows = 100 / len(seconds), [], []
    floor, room = (height - 20, height - 22) if labelled else (height, height - 2)
    for page, (own, median) in enumerate(zip(seconds, typical, strict=True)):
        left, right = (page + 0.12) * width, (page + 0.88) * width
        rows.append([page + 1, None if math.isnan(own) else round(own, 1), median])
        if not math.isnan(own):
            bar = max(min(own / tallest, 1) * room, 1)
            tip = _("Page %(page)d: %(seconds).0f s") % {"page": page + 1, "seconds": own}
            marks.append(rect(across(left), floor - bar, across(right - left), bar, "accent", tip))
            if labelled and len(seconds) <= 16:
                style: dict[str, Any] = {"text_anchor": "middle", "font_size": 11}
                marks.append(text(across((left + right) / 2), height - 4, f"{own:.0f}", **style))
        if median:
            y = floor - median / tallest * room
            marks.append(line(across(left), y, across(right), y, "ink", stroke_width=2))
    return Chart(
        _("Page times"),
        _("Seconds on each page. The line marks the median person."),
        [_("Page"), _("Seconds"), _("Median seconds")],
        rows,
        "".join(marks),
        height,
    )


def _path(steps: str, tone: str, width: float, opacity: float = 1) -> str:
    return element(
        "path",
        d=steps,
        fill="none",
        stroke=TONES[tone],
        class_=f"stroke-{tone}",
        stroke_width=width,
        stroke_linecap="round",
        stroke_linejoin="round",
        vector_effect="non-scaling-stroke",
        opacity=opacity,
    )
