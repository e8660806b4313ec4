"""Shapes with two axes: columns, lines, scatter plots and heat maps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from surveys.core.charts.drawing import (
    Chart,
    Format,
    Scale,
    across,
    decimal,
    filled,
    known,
    line,
    rect,
    round_ticks,
    text,
    whole,
)
from surveys.core.labels import shorten

LEFT, RIGHT, TOP = 12, 96, 26
MOST_AXIS_LABELS = 5
# The characters that fit on a phone.
LONGEST_AXIS_NAME = 48
MOST_POINTS_WITH_DOTS = 25


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    tone: str = "accent"
    dashed: bool = False
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


def columns(
    title: str,
    summary: str,
    labels: Sequence[str],
    values: Sequence[float],
    *,
    x_name: str,
    y_name: str,
    tone: str = "accent",
    form: Format = whole,
    height: int = 170,
) -> Chart:
    """Upright bars, for histograms and counts over time."""
    ticks = round_ticks([0, *values, *([4] if form is whole else [])])
    scale, marks = _y_axis(ticks, form, y_name, height)
    width = (RIGHT - LEFT) / max(len(labels), 1)
    every = math.ceil(len(labels) / MOST_AXIS_LABELS)
    for index, (label, value) in enumerate(zip(labels, values, strict=True)):
        left, top = LEFT + index * width, scale(value)
        box = (across(left + width * 0.08), top, across(width * 0.84), height - top)
        marks.append(rect(*box, tone, tip=f"{label}: {form(value)}", rx=2))
        if index % every == 0:
            marks.append(_x_label(left + width / 2, height + 16, shorten(label, 10)))
    marks.append(_x_label((LEFT + RIGHT) / 2, height + 34, _axis_name(x_name)))
    rows = list(zip(labels, values, strict=True))
    return Chart(title, summary, [x_name, y_name], rows, "".join(marks), height + 40)


def lines(
    title: str,
    summary: str,
    series: Sequence[Line],
    *,
    x_name: str,
    y_name: str,
    x_form: Format = whole,
    y_form: Format = decimal,
    height: int = 220,
) -> Chart:
    """Lines through points, with an upright interval at each point that has one."""
    every_y = [y for one in series for y in (*one.y, *(one.low or ()), *(one.high or ()))]
    y_scale, marks = _y_axis(round_ticks(every_y), y_form, y_name, height)
    x_ticks = round_ticks(x for one in series for x in one.x)
    x_scale, x_marks = _x_axis(x_ticks, x_form, x_name, height)
    marks += x_marks
    for one in series:
        marks += _draw_line(one, x_scale, y_scale)
    has_intervals = any(one.low for one in series)
    rows = [
        [one.name, x, y, *((one.low[at], one.high[at]) if one.low and one.high else (None, None))]
        for one in series
        for at, (x, y) in enumerate(zip(one.x, one.y, strict=True))
    ]
    width = 5 if has_intervals else 3
    return Chart(
        title,
        summary,
        header=["Series", x_name, y_name, "Low", "High"][:width],
        rows=[row[:width] for row in rows],
        marks="".join(marks),
        height=height + 40,
        legend=[(one.name, one.tone) for one in series] if len(series) > 1 else (),
    )


def scatter(
    title: str,
    summary: str,
    dots: Sequence[tuple[float, float, int]],
    *,
    fit: tuple[float, float],
    x_name: str,
    y_name: str,
    height: int = 340,
) -> Chart:
    """`dots` are x, y and a count, which a dot's area shows. `fit` is an intercept and a slope."""
    form, (intercept, slope) = "{:g}".format, fit
    ends = [pick((x for x, _, _ in dots), default=0) for pick in (min, max)]
    fitted = [intercept + slope * x for x in ends]
    y_ticks = round_ticks([*fitted, *(y for _, y, _ in dots)], 6)
    y_scale, marks = _y_axis(y_ticks, form, y_name, height)
    x_scale, x_marks = _x_axis(round_ticks(ends, 6), form, x_name, height)
    marks += x_marks
    most = max([4, *(count for _, _, count in dots)])
    for x, y, count in dots:
        cx, cy, radius = across(x_scale(x)), y_scale(y), max(8 * math.sqrt(count / most), 1.8)
        marks.append(filled("circle", "accent", cx=cx, cy=cy, r=radius, fill_opacity=0.45))
    marks += _draw_line(Line("", ends, fitted, "ink", dashed=True), x_scale, y_scale)
    return Chart(title, summary, [x_name, y_name, "People"], dots, "".join(marks), height + 40)


def heatmap(
    title: str,
    summary: str,
    row_labels: Sequence[str],
    column_labels: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    form: Format = decimal,
    most: float | None = None,
    corner: str = "",
    label_characters: int = 16,
) -> Chart:
    """A shaded matrix with its numbers written in. Negative values take a second colour."""
    sizes = [abs(value) for row in values for value in row if value and known(value)]
    most = most or max(sizes, default=1)
    left, top, row_height = 38, 24, 28 if len(row_labels) <= 12 else 20
    width = (100 - left) / max(len(column_labels), 1)
    column_characters = max(int(width / 1.9), 2)
    beside = across(left - 1)
    marks = [text(beside, 15, corner, font_size=11, text_anchor="end")]
    for column, label in enumerate(column_labels):
        marks.append(_x_label(left + (column + 0.5) * width, 15, shorten(label, column_characters)))
    figures = []
    for row, label in enumerate(row_labels):
        y = top + row * row_height
        baseline = y + row_height / 2 + 3
        name = shorten(label, label_characters)
        marks.append(text(beside, baseline, name, "ink", font_size=12, text_anchor="end"))
        for column, value in enumerate(values[row]):
            if value is None or not known(value):
                continue
            x, tone = left + column * width, "accent" if value >= 0 else "trait-e"
            # Capped, so that the number stays readable on its cell in both themes.
            shade = 0.04 + 0.46 * min(abs(value) / most, 1)
            tip = f"{label}, {column_labels[column]}: {form(value)}"
            box = (across(x + 0.2), y, across(width * 0.96), row_height - 2)
            marks.append(rect(*box, tone, tip=tip, fill_opacity=shade, rx=3))
            if len(column_labels) <= 8:
                figures.append(_x_label(x + width / 2, baseline, form(value), "ink"))
    crowding = "crowded" if len(column_labels) > 5 else "roomy"
    marks.append(f'<g class="{crowding}">{"".join(figures)}</g>')
    rows = [[label, *row] for label, row in zip(row_labels, values, strict=True)]
    height = top + len(row_labels) * row_height
    return Chart(title, summary, [corner or "Row", *column_labels], rows, "".join(marks), height)


def _draw_line(one: Line, x_scale: Scale, y_scale: Scale) -> list[str]:
    marks = []
    if one.low and one.high:
        for x, low, high in zip(one.x, one.low, one.high, strict=True):
            at = across(x_scale(x))
            band = {"stroke_width": 6, "stroke_linecap": "round", "opacity": 0.25}
            marks.append(line(at, y_scale(low), at, y_scale(high), one.tone, **band))
    points = [
        (across(x_scale(x)), y_scale(y)) for x, y in zip(one.x, one.y, strict=True) if known(y)
    ]
    style = {"stroke_dasharray": "5 4"} if one.dashed else {"stroke_linecap": "round"}
    for (x1, y1), (x2, y2) in pairwise(points):
        marks.append(line(x1, y1, x2, y2, one.tone, stroke_width=2, **style))
    if not one.dashed and len(points) <= MOST_POINTS_WITH_DOTS:
        marks += [filled("circle", one.tone, cx=x, cy=y, r=3.5) for x, y in points]
    return marks


def _y_axis(ticks: list[float], form: Format, name: str, height: int) -> tuple[Scale, list[str]]:
    scale = Scale(ticks[0], ticks[-1], height, TOP)
    marks = [text(0, 11, _axis_name(name), font_size=12)]
    for tick in ticks:
        y = scale(tick)
        marks.append(line(across(LEFT), y, across(RIGHT), y))
        marks.append(text(across(LEFT), y + 4, form(tick), dx=-6, text_anchor="end", font_size=12))
    return scale, marks


def _x_axis(ticks: list[float], form: Format, name: str, height: int) -> tuple[Scale, list[str]]:
    scale = Scale(ticks[0], ticks[-1], LEFT, RIGHT)
    marks = [_x_label(scale(tick), height + 16, form(tick)) for tick in ticks]
    return scale, [*marks, _x_label((LEFT + RIGHT) / 2, height + 34, _axis_name(name))]


def _axis_name(name: str) -> str:
    """Cut in the middle, since the end holds the matrix row or key that tells two names apart."""
    if len(name) <= LONGEST_AXIS_NAME:
        return name
    end = name[-LONGEST_AXIS_NAME // 2 :]
    return shorten(name, LONGEST_AXIS_NAME - len(end)) + end


def _x_label(position: float, y: float, words: str, tone: str = "soft") -> str:
    return text(across(position), y, words, tone, text_anchor="middle", font_size=12)
