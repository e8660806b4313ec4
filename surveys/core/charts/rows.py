"""Shapes with one labelled row per thing: bars and intervals."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from surveys.core.charts.drawing import (
    Chart,
    Format,
    Scale,
    across,
    decimal,
    filled,
    known,
    line,
    percent,
    rect,
    round_ticks,
    text,
)

# What fits a 320 px screen.
LABEL_CHARACTERS = 40


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float | None]
    tone: str = "accent"


@dataclass(frozen=True)
class IntervalRow:
    label: str
    value: float
    low: float
    high: float
    tone: str = "accent"


def bars(
    title: str,
    summary: str,
    labels: Sequence[str],
    series: Sequence[Series],
    *,
    form: Format = percent,
    most: float | None = None,
    label_header: str = "Answer",
) -> Chart:
    """Horizontal bars from zero: one per series under each label."""
    values = [value for one in series for value in one.values if value and known(value)]
    scale = Scale(min([0, *values]), most or max([0, *values]), 0, 84)
    thickness = 14 if len(series) == 1 else 11
    marks: list[str] = []
    y = 0.0
    for row, label in enumerate(labels):
        y = _write_label(marks, label, y)
        for one in series:
            value, end, written = one.values[row], scale(0), "–"
            if value is not None and known(value):
                start, end = sorted((scale(0), scale(value)))
                marks.append(rect(across(start), y, across(end - start), thickness, one.tone, rx=3))
                written = form(value)
            marks.append(text(across(end), y + thickness - 2, written, dx=6, font_size=12))
            y += thickness + 3
        y += 6
    return Chart(
        title,
        summary,
        header=[label_header, *(one.name for one in series)],
        rows=[[label, *(one.values[row] for one in series)] for row, label in enumerate(labels)],
        marks="".join(marks),
        height=y,
        legend=[(one.name, one.tone) for one in series] if len(series) > 1 else (),
    )


def intervals(
    title: str,
    summary: str,
    estimates: Sequence[IntervalRow],
    *,
    form: Format = decimal,
    reference: float | None = None,
    span: tuple[float, float] | None = None,
    label_header: str = "Measure",
) -> Chart:
    """A dot and its interval per row, with an optional reference mark such as zero."""
    ends = span or [end for one in estimates for end in (one.low, one.value, one.high)]
    ticks = round_ticks([*ends, *([] if reference is None else [reference])])
    scale = Scale(ticks[0], ticks[-1], 6, 94)
    marks: list[str] = []
    y = 0.0
    for one in estimates:
        y = _write_label(marks, f"{one.label}: {form(one.value)}", y) + 6
        marks.append(line("6%", y, "94%", y))
        if reference is not None:
            at = across(scale(reference))
            marks.append(line(at, y - 7, at, y + 7, "soft", stroke_width=1.5))
        band = {"stroke_width": 8, "stroke_linecap": "round", "opacity": 0.35}
        marks.append(line(across(scale(one.low)), y, across(scale(one.high)), y, one.tone, **band))
        marks.append(filled("circle", one.tone, cx=across(scale(one.value)), cy=y, r=5))
        # More room below than above, so that a label is seen to belong to the line under it.
        y += 20
    marks += [
        text(across(scale(tick)), y + 6, form(tick), text_anchor="middle", font_size=12)
        for tick in ticks
    ]
    return Chart(
        title,
        summary,
        header=[label_header, "Estimate", "Low", "High"],
        rows=[[one.label, one.value, one.low, one.high] for one in estimates],
        marks="".join(marks),
        height=y + 12,
    )


def _write_label(marks: list[str], label: str, y: float) -> float:
    for part in textwrap.wrap(label, LABEL_CHARACTERS, max_lines=3, placeholder="…"):
        y += 16
        marks.append(text(0, y - 3, part, "ink"))
    return y + 3
