"""The usual Table 1, and the scatter plot behind each of its cells."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from analysis.core.inference.results import (
    UPPER_TAIL,
    Record,
    Result,
    Table,
    bounded,
    figure,
    interval,
    p_clause,
    p_value,
    record,
    title_of,
)
from analysis.core.inference.sample import bin_edges, bin_of, has_whole_values, moments
from analysis.core.inference.screening import odd_value_warnings
from analysis.core.inference.specification import MAX_IN_A_TABLE, Correlations, Scatter
from analysis.core.inference.variables import Variable, Variables
from analysis.core.psychometrics import alpha
from surveys.core import charts
from surveys.core.covariances import pairwise_moments
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.scores import keyed_points
from surveys.core.scoring import Scale

SCATTER_BINS = 40
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))
PAIR_COLUMNS = ("r", "low", "high", "p")


@dataclass(frozen=True)
class Pearson:
    """Each is (variables, variables), over the people who have both. NaN is not computable."""

    r: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray
    n: np.ndarray

    def clause(self, x: int, y: int) -> str:
        limits = interval(self.low[x, y], self.high[x, y], is_bounded=True)
        estimate = f"r({self.n[x, y] - 2}) = {bounded(self.r[x, y])}"
        if not np.isnan(self.low[x, y]):
            estimate += f", 95% CI {limits}"
        return f"{estimate}, {p_clause(self.p[x, y])}"


def pearson(columns: np.ndarray, floor: int = 0) -> Pearson:
    """As R's `cor.test`. `columns` is (people, variables), with NaN for missing.

    t = r sqrt((n - 2) / (1 - r²)) has n - 2 degrees of freedom, and the interval is
    tanh(atanh(r) ± z / sqrt(n - 3)) (Fisher, 1921).
    """
    found = pairwise_moments(columns)
    n = found.answered_both.round().astype(int)
    r = np.where(n >= max(floor, 3), found.correlation, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * special.stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / (1 - r**2)))
        margin = special.ndtri(UPPER_TAIL) / np.sqrt(np.where(n > 3, n - 3, np.nan))
        return Pearson(r, np.tanh(np.arctanh(r) - margin), np.tanh(np.arctanh(r) + margin), p, n)


def numeric_variables(variables: Variables) -> list[Variable]:
    return [one for one in variables.values() if one.is_numeric]


def descriptive_records(dataset: Dataset, chosen: list[Variable]) -> list[Record]:
    records = []
    for one in chosen:
        values = one.values[~np.isnan(one.values)]
        found, is_scale = moments(values), isinstance(one.source, Scale)
        records.append(
            record(
                variable=one.key,
                name=one.name,
                kind="scale" if is_scale else "number",
                n=len(values),
                mean=found["mean"],
                sd=found["sd"],
                alpha=_alpha_of(dataset, one),
            )
        )
    return records


def pair_records(chosen: list[Variable], found: Pearson) -> list[Record]:
    return [
        record(
            x=chosen[x].key,
            y=chosen[y].key,
            **{name: getattr(found, name)[x, y] for name in PAIR_COLUMNS},
            n=int(found.n[x, y]),
        )
        for x, y in combinations(range(len(chosen)), 2)
    ]


def correlate_variables(chosen: list[Variable], floor: int = 0) -> Pearson:
    for one in chosen:
        # A correlation with it would tell the mean of those few people.
        if one.is_categorical and any(0 < (one.values == at).sum() < floor for at in one.labels):
            raise InputError(f"Fewer than {floor} people gave one of the answers to {one.key!r}.")
    return pearson(np.column_stack([one.values for one in chosen]), floor)


def check_ordered(chosen: list[Variable]) -> None:
    for one in chosen:
        if one.is_categorical and len(one.labels) > 2:
            raise InputError(
                f"The answers to {one.key!r} have no order, so they cannot count as numbers. "
                "Compare its groups instead."
            )


def correlate(asked: Correlations, dataset: Dataset, variables: Variables, floor: int) -> Result:
    usual = numeric_variables(variables)
    chosen = [variables[key] for key in dict.fromkeys(asked.variables)] or usual[:MAX_IN_A_TABLE]
    if len(chosen) < 2:
        raise InputError("Correlations need at least two scales, numbers or ordered choices.")
    found = correlate_variables(chosen, floor)
    warnings = _odd_values(chosen, floor)
    if not asked.variables and len(usual) > len(chosen):
        warnings.append(
            f"These are the first {len(chosen)} of {len(usual)} scales and numbers. "
            "The exported correlations table has them all."
        )
    return Result(
        n=len(dataset),
        tables=[_table_one(dataset, chosen, found, floor)],
        sentence=_strongest(chosen, found),
        warnings=warnings,
        records=pair_records(chosen, found),
        charts=[_heat_map(chosen, found)],
    )


def scatter(asked: Scatter, variables: Variables, floor: int) -> Result:
    chosen = [variables[asked.x], variables[asked.y]]
    found, (x_name, y_name) = correlate_variables(chosen, floor), map(title_of, chosen)
    if math.isnan(r := found.r[0, 1]):
        raise InputError(f"Too few people have both {x_name} and {y_name}, or one does not vary.")
    both = ~np.isnan(chosen[0].values + chosen[1].values)
    x, y = (one.values[both] for one in chosen)
    slope = r * y.std() / x.std()
    summary = "A larger dot stands for more people. The line is the least-squares fit."
    summary += _codings(chosen)
    if floor:
        summary += f" Places are rounded, and people are counted in whole {floor}s."
    plot = charts.scatter(
        f"{y_name} by {x_name}",
        summary,
        _dots(x, y, floor),
        fit=(y.mean() - slope * x.mean(), slope),
        x_name=x_name,
        y_name=y_name,
    )
    limits = interval(found.low[0, 1], found.high[0, 1], is_bounded=True)
    row = [f"{x_name} and {y_name}", f"{len(x):,}", bounded(r), limits, p_value(found.p[0, 1])]
    return Result(
        n=len(x),
        tables=[Table("Correlation", ["Variables", "n", "r", "95% CI", "p"], [row])],
        sentence=f"The correlation between {x_name} and {y_name} was {found.clause(0, 1)}."
        + _codings(chosen),
        warnings=_odd_values(chosen, floor),
        records=pair_records(chosen, found),
        charts=[plot],
    )


def _dots(x: np.ndarray, y: np.ndarray, floor: int) -> list[tuple[float, float, int]]:
    """The mean place and the count of the people in each cell of a grid, however many they are.

    With a floor, both are rounded, or a cell that gains one person would give their values away.
    """
    # A coarser grid leaves more cells above the floor.
    bins = SCATTER_BINS // 4 if floor else SCATTER_BINS
    x_edges, y_edges = bin_edges(x, bins), bin_edges(y, bins)
    across, up = bin_of(x, x_edges), bin_of(y, y_edges)
    _, cell, counts = np.unique(
        across * (up.max() + 1) + up, return_inverse=True, return_counts=True
    )
    if floor:
        x, y = _middles(x, x_edges)[across], _middles(y, y_edges)[up]
    places = ((np.bincount(cell, values) / counts).round(10).tolist() for values in (x, y))
    people = counts - counts % max(floor, 1)
    return [dot for dot in zip(*places, people.tolist(), strict=True) if dot[2]]


def _middles(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return (edges[:-1] + edges[1:] - has_whole_values(values)) / 2


def _alpha_of(dataset: Dataset, variable: Variable) -> float:
    if isinstance(variable.source, Scale):
        return float(alpha(keyed_points(dataset, variable.source)))
    return math.nan


def _odd_values(chosen: list[Variable], floor: int) -> list[str]:
    return [
        warning
        for one in chosen
        for warning in odd_value_warnings(one, one.values[~np.isnan(one.values)], floor)
    ]


def _table_one(dataset: Dataset, chosen: list[Variable], found: Pearson, floor: int) -> Table:
    def cell(x: int, y: int) -> str:
        if y >= x:
            return ""
        stars = next((stars for level, stars in STARS if found.p[x, y] < level), "")
        estimate = f"{bounded(found.r[x, y])}{stars}"
        limits = interval(found.low[x, y], found.high[x, y], is_bounded=True)
        return estimate if np.isnan(found.low[x, y]) else f"{estimate}\n{limits}"

    rows, others = [], range(len(chosen) - 1)
    for x, one in enumerate(chosen):
        values = one.values[~np.isnan(one.values)]
        is_shown = len(values) >= floor
        spread = moments(values if is_shown else values[:0])
        reliability = bounded(_alpha_of(dataset, one) if is_shown else math.nan)
        figures = [f"{len(values):,}", figure(spread["mean"]), figure(spread["sd"]), reliability]
        rows.append([f"{x + 1}. {title_of(one)}", *figures, *(cell(x, y) for y in others)])
    counts = found.n[np.triu_indices(len(chosen), 1)]
    people = " to ".join(f"{n:,}" for n in sorted({counts.min(), counts.max()}))
    return Table(
        "Means, standard deviations, reliabilities and correlations",
        ["Variable", "n", "M", "SD", "α", *(str(y + 1) for y in others)],
        rows,
        f"Pearson correlations, with 95% confidence intervals in brackets. Each uses everyone who "
        f"has both values (n = {people}). α is Cronbach’s alpha.{_codings(chosen)} "
        "* p < .05, ** p < .01, *** p < .001, not adjusted for the number of tests.",
    )


def _codings(chosen: list[Variable]) -> str:
    """Without them, the sign of a correlation with a two-way choice cannot be read."""
    return "".join(
        f" {title_of(one)} is coded "
        + ", ".join(f"{at:g} = {label}" for at, label in one.labels.items())
        + "."
        for one in chosen
        if one.is_categorical
    )


def _strongest(chosen: list[Variable], found: Pearson) -> str:
    pairs = [pair for pair in combinations(range(len(chosen)), 2) if not np.isnan(found.r[pair])]
    if not pairs:
        return "No correlation could be computed."
    x, y = max(pairs, key=lambda pair: abs(found.r[pair]))
    names = f"{title_of(chosen[x])} and {title_of(chosen[y])}"
    codings = _codings([chosen[x], chosen[y]])
    if len(pairs) == 1:
        return f"The correlation between {names} was {found.clause(x, y)}.{codings}"
    every = [found.r[pair] for pair in pairs]
    return (
        f"The {len(pairs):,} correlations ranged from {bounded(min(every))} to "
        f"{bounded(max(every))}. The strongest was between {names}, {found.clause(x, y)}.{codings}"
    )


def _heat_map(chosen: list[Variable], found: Pearson) -> charts.Chart:
    numbers = range(len(chosen))
    between = [
        [None if x == y or np.isnan(r := found.r[x, y]) else float(r) for y in numbers]
        for x in numbers
    ]
    return charts.heatmap(
        "Heat map",
        "A darker cell is a stronger correlation. Blue is positive, and orange negative.",
        [f"{at + 1}. {title_of(one)}" for at, one in enumerate(chosen)],
        [str(at + 1) for at in numbers],
        between,
        form=bounded,
        most=1,
        corner="Variable",
        label_characters=20,
    )
