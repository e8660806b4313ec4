"""A few accessible SVG shapes. Each chart carries a sentence that says what it shows, and a table.

Horizontal positions are percentages, so a chart fills any width while its text keeps its size.
"""

from surveys.core.charts.drawing import Chart, Format, decimal, percent, tone_of_trait, whole
from surveys.core.charts.plots import Line, columns, heatmap, lines, scatter
from surveys.core.charts.rows import IntervalRow, Series, bars, intervals

__all__ = [
    "Chart",
    "Format",
    "IntervalRow",
    "Line",
    "Series",
    "bars",
    "columns",
    "decimal",
    "heatmap",
    "intervals",
    "lines",
    "percent",
    "scatter",
    "tone_of_trait",
    "whole",
]
