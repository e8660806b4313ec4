"""Who took part: each background variable's mean, SD and range, or its counts."""

import math
from itertools import pairwise

import numpy as np

from analysis.core.inference.results import (
    Record,
    Result,
    Table,
    figure,
    record,
    title_of,
)
from analysis.core.inference.screening import odd_value_warnings, odd_values
from analysis.core.inference.specification import MAX_IN_A_TABLE, Sample
from analysis.core.inference.variables import Measure, Variable, Variables
from surveys.core import charts
from surveys.core.charts.drawing import round_ticks
from surveys.core.small_groups import merged_bins, pooled

BINS = 24
MOST_BARS = 12
MOST_IN_THE_SENTENCE = 3
FIGURES = ("mean", "sd", "median", "min", "max")


def usual_variables(variables: Variables) -> list[Variable]:
    return [
        one for one in variables.values() if one.is_background or one.measure is Measure.CONDITION
    ]


def describe_sample(asked: Sample, variables: Variables, people: int, floor: int) -> Result:
    usual = usual_variables(variables)
    chosen = [variables[key] for key in dict.fromkeys(asked.variables)] or usual[:MAX_IN_A_TABLE]
    numbers, choices, clauses, records, figures, warnings = [], [], [], [], [], []
    if not asked.variables and len(usual) > len(chosen):
        warnings.append(f"These are the first {len(chosen)} of {len(usual)} background variables.")
    for one in chosen:
        values, title = one.values[~np.isnan(one.values)], title_of(one)
        if len(values) < floor:
            continue
        if one.is_numeric:
            found = moments(values)
            if floor:
                found |= dict.fromkeys(("median", "min", "max"), math.nan)
            records.append(_record(one, "", len(values), **found))
            numbers.append([title, f"{len(values):,}", *(figure(found[name]) for name in FIGURES)])
            warnings += odd_value_warnings(one, values, floor)
            if len(values) > 1:
                figures.append(_histogram(one, values, floor))
                clauses.append(f"{title}: M = {figure(found['mean'])}, SD = {figure(found['sd'])}")
        elif counts := _counts(one, people, floor):
            records += [_record(one, label, n, share=n / people) for label, n in counts]
            choices += [[title], *([a, f"{n:,}", figure(100 * n / people, 1)] for a, n in counts)]
            figures.append(_bars(one, counts, people))
            commonest = sorted(counts, key=lambda pair: -pair[1])[:MOST_IN_THE_SENTENCE]
            shares = (f"{n / people:.1%} “{label}”" for label, n in commonest if n)
            # A condition says nothing of who took part, so only the table has it unasked.
            if len(values) and (asked.variables or one.measure is not Measure.CONDITION):
                clauses.append(f"{title}: {', '.join(shares)}")
    tables = [
        Table("Numeric variables", ["Variable", "n", "M", "SD", "Mdn", "Min", "Max"], numbers),
        Table("Categorical variables", ["Variable", "n", "%"], choices, f"N = {people:,}."),
    ]
    sentence = f"The sample consisted of {people:,} participant{'s' * (people != 1)}"
    sentence += f" ({'; '.join(clauses)})." if clauses else "."
    return Result(people, [one for one in tables if one.rows], sentence, warnings, records, figures)


def moments(values: np.ndarray) -> dict[str, float]:
    """The SD divides by n - 1. No value is missing."""
    if not len(values):
        return dict.fromkeys(FIGURES, math.nan)
    sd = values.std(ddof=1) if len(values) > 1 else math.nan
    found = (values.mean(), sd, np.median(values), values.min(), values.max())
    return dict(zip(FIGURES, map(float, found), strict=True))


def has_whole_values(values: np.ndarray) -> bool:
    """Then each bin ends one short of the next."""
    return bool((values == values.round()).all())


def bin_edges(values: np.ndarray, count: int) -> np.ndarray:
    """Round edges, such that each bin holds its lower edge. Whole numbers get whole widths."""
    ticks = round_ticks([values.min(), values.max()], count)
    width = ticks[1] - ticks[0]
    if has_whole_values(values):
        width = max(width, 1)
    width = width or 1
    first, last = np.floor(np.array([values.min(), values.max()]) / width + 1e-9)
    return (np.arange(first, last + 2) * width).round(10)


def bin_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.searchsorted(edges[1:-1], values.round(10), side="right")


def _record(variable: Variable, answer: str, n: int, **figures: float) -> Record:
    blank = dict.fromkeys(("share", *FIGURES))
    return record(variable=variable.key, answer=answer, n=n, **blank | figures)


def _counts(variable: Variable, people: int, floor: int) -> list[tuple[str, int]]:
    counts = [(label, int((variable.values == at).sum())) for at, label in variable.labels.items()]
    if missing := people - sum(n for _, n in counts):
        counts.append(("No answer", missing))
    labels, (kept,) = pooled(
        [a for a, _ in counts], [[n for _, n in counts]], floor, "Other answers"
    )
    return list(zip(labels, kept, strict=True))


def _bars(variable: Variable, counts: list[tuple[str, int]], people: int) -> charts.Chart:
    summary = "The share of people who gave each answer."
    if variable.measure is Measure.CONDITION:
        summary = "The share of people in each condition."
    if len(counts) > MOST_BARS:
        counts = sorted(counts, key=lambda pair: -pair[1])[:MOST_BARS]
        summary = f"The share of people who gave each of the {MOST_BARS} commonest answers."
    shares = charts.Series("Share", [n / people for _, n in counts])
    return charts.bars(title_of(variable), summary, [label for label, _ in counts], [shares])


def _histogram(variable: Variable, values: np.ndarray, floor: int) -> charts.Chart:
    odd = np.logical_or(*odd_values(variable, values))
    summary = "How many people lie in each range."
    if odd.any() and (~odd).sum() >= max(floor, 1):
        values = values[~odd]
        summary += " The values that are pointed out above are not drawn."
    edges = bin_edges(values, BINS)
    counts = np.bincount(bin_of(values, edges), minlength=len(edges) - 1).tolist()
    short = has_whole_values(values)
    ranges = [(low, high - short) for low, high in pairwise(edges.tolist())]
    runs = merged_bins(counts, floor)
    ends = [(ranges[run.start][0], ranges[run.stop - 1][1]) for run in runs]
    labels = [f"{low:g}" if low == high else f"{low:g}–{high:g}" for low, high in ends]
    if floor:
        # The outer edges are often the lowest and the highest value, each one person's answer.
        labels[0], labels[-1] = f"{'≤' if short else '<'} {ends[0][1]:g}", f"≥ {ends[-1][0]:g}"
        labels = labels if len(labels) > 1 else ["Any"]
    return charts.columns(
        title_of(variable),
        summary,
        labels,
        [sum(counts[run.start : run.stop]) for run in runs],
        x_name=title_of(variable),
        y_name="People",
    )
