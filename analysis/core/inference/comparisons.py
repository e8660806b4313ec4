"""Comparing conditions, or any groups: an overall test, and each pair with its effect size."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy  # Its `stats` is large, and loads on first use.
from scipy import special

from analysis.core.inference.design import Part, complete_cases, event_of
from analysis.core.inference.fitting import Estimate, Significance
from analysis.core.inference.results import (
    CONFIDENCE,
    UPPER_TAIL,
    Result,
    Table,
    bounded,
    figure,
    interval,
    listed,
    p_clause,
    p_value,
    places_for,
    record,
    title_of,
)
from analysis.core.inference.screening import odd_value_warnings
from analysis.core.inference.specification import Comparison
from analysis.core.inference.variables import Variable, Variables
from surveys.core import charts
from surveys.core.errors import InputError
from surveys.core.labels import shorten

MAX_GROUPS = 20
FEWEST_IN_A_GROUP = 3
LEAST_EXPECTED = 5


@dataclass(frozen=True)
class Contrast:
    """The second group, less the first."""

    difference: Estimate
    # Cohen's d, or for two classes the odds ratio, and its interval.
    effect: tuple[float, float, float]
    # Such as "t(41.20) = 2.10".
    test: str


def compare(asked: Comparison, variables: Variables, floor: int) -> Result:
    outcome, factor = variables[asked.outcome], variables[asked.groups]
    values = complete_cases(variables, asked.named_keys())
    levels, counts = np.unique(values[factor.key], return_counts=True)
    if len(levels) > MAX_GROUPS:
        raise InputError(
            f"{title_of(factor)} makes {len(levels):,} groups, and the most is {MAX_GROUPS}. "
            "Use it in a regression, or choose a subgroup."
        )
    fewest = max(floor, FEWEST_IN_A_GROUP)
    if (counts >= fewest).sum() < 2:
        raise InputError(f"Too few people: this needs two groups with at least {fewest} each.")
    used = np.isin(values[factor.key], levels[counts >= fewest])
    y, member = values[outcome.key][used], values[factor.key][used]
    warnings = odd_value_warnings(outcome, y, floor)
    if small := [_name_of(factor, at) for at in levels[counts < fewest].tolist()]:
        warnings.append(f"Groups of fewer than {fewest} people are left out: {listed(small)}.")
    measured = Part(outcome, event_of(outcome, y))
    levels = levels[counts >= fewest]
    names = [_name_of(factor, level) for level in levels.tolist()]
    groups = [measured.at(y[member == level]) for level in levels]
    if is_share := measured.level is not None:
        table = np.array([[one.sum(), len(one) - one.sum()] for one in groups])
        if table.min() < floor:
            raise InputError(f"In some group, fewer than {floor} people gave one of the answers.")
        if len(groups) > 2 and scipy.stats.contingency.expected_freq(table).min() < LEAST_EXPECTED:
            warnings.append(f"Some expected counts are under {LEAST_EXPECTED}, so χ² is rough.")
    elif constant := [name for name, one in zip(names, groups, strict=True) if np.ptp(one) == 0]:
        raise InputError(
            f"{measured.title} does not vary in {listed(constant)}, so it has no test."
        )
    return _report(measured.title, title_of(factor), names, groups, is_share, warnings)


def welch_anova(groups: list[np.ndarray]) -> Significance:
    """Welch (1951), as R's `oneway.test`. With weights w = n / s², their sum W, and k groups:

    F = sum(w (m - m_w)²) / (k - 1) / (1 + 2 (k - 2) L), where
    L = sum((1 - w / W)² / (n - 1)) / (k² - 1), on k - 1 and 1 / (3 L) degrees of freedom.
    """
    k, n = len(groups), np.array([len(one) for one in groups])
    means = np.array([one.mean() for one in groups])
    w = n / np.array([one.var(ddof=1) for one in groups])
    spread = float(((1 - w / w.sum()) ** 2 / (n - 1)).sum()) / (k**2 - 1)
    between = float(w @ (means - np.average(means, weights=w)) ** 2) / (k - 1)
    f, df = between / (1 + 2 * (k - 2) * spread), 1 / (3 * spread)
    return Significance(f, k - 1, df, float(special.fdtrc(k - 1, df, f)))


def cohens_d(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """The difference over the pooled SD. The interval inverts the noncentral t (Steiger, 2004)."""
    df, scale = len(first) + len(second) - 2, math.sqrt(1 / len(first) + 1 / len(second))
    pooled = math.sqrt((len(first) * first.var() + len(second) * second.var()) / df)
    d = float(second.mean() - first.mean()) / pooled
    low, high = special.nctdtrinc(df, [UPPER_TAIL, 1 - UPPER_TAIL], d / scale) * scale
    return d, float(low), float(high)


def holm(p: list[float]) -> list[float]:
    """Holm's (1979) adjustment: the i-th smallest of m is multiplied by m - i + 1.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(np.array(p)[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def _name_of(factor: Variable, level: float) -> str:
    """A bare code says little, and "2 − 1" would read as a sum."""
    label = shorten(factor.label_of(level))
    return f"{title_of(factor)} {label}" if label.isdecimal() else label


def _of_means(first: np.ndarray, second: np.ndarray) -> Contrast:
    se = math.sqrt(first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second))
    # For two groups, Welch's F is the square of his t.
    value, test = float(second.mean() - first.mean()), welch_anova([first, second])
    margin = float(special.stdtrit(test.df2, UPPER_TAIL)) * se
    difference = Estimate(value, se, value - margin, value + margin, test.p)
    clause = f"t({test.df2:.2f}) = {figure(value / se)}"
    return Contrast(difference, cohens_d(first, second), clause)


def _of_shares(first: np.ndarray, second: np.ndarray) -> Contrast:
    """Fisher's exact test, Newcombe's (1998) interval, and Woolf's (1955) for the odds ratio."""
    table = np.array([[one.sum(), len(one) - one.sum()] for one in (second, first)])
    (p1, low1, high1), (p2, low2, high2) = _mean_of(first, True), _mean_of(second, True)
    low = p2 - p1 - math.hypot(p2 - low2, high1 - p1)
    high = p2 - p1 + math.hypot(high2 - p2, p1 - low1)
    difference = Estimate(
        p2 - p1, math.nan, low, high, float(scipy.stats.fisher_exact(table).pvalue)
    )
    ratio = margin = math.nan
    if table.all():
        ratio = float(table[0, 0] * table[1, 1] / (table[0, 1] * table[1, 0]))
        margin = math.exp(special.ndtri(UPPER_TAIL) * math.sqrt((1 / table).sum()))
    return Contrast(difference, (ratio, ratio / margin, ratio * margin), "Fisher’s exact test")


def _mean_of(group: np.ndarray, is_share: bool) -> tuple[float, float, float]:
    """With its interval: Wilson's for a share."""
    mean, n = float(group.mean()), len(group)
    if is_share:
        low, high = scipy.stats.binomtest(int(group.sum()), n).proportion_ci(CONFIDENCE, "wilson")
        return mean, float(low), float(high)
    margin = float(special.stdtrit(n - 1, UPPER_TAIL) * group.std(ddof=1)) / math.sqrt(n)
    return mean, mean - margin, mean + margin


def _overall(groups: list[np.ndarray], is_share: bool) -> str:
    everyone = np.concatenate(groups)
    explained = 1 - sum(len(one) * one.var() for one in groups) / (len(everyone) * everyone.var())
    if not is_share:
        return f"Welch’s {welch_anova(groups).clause}, η² = {bounded(explained)}"
    # For two classes, Pearson's χ² is N η², and Cramér's V is η.
    statistic, df = len(everyone) * max(explained, 0), len(groups) - 1
    test = Significance(statistic, df, math.inf, float(special.chdtrc(df, statistic)))
    return f"{test.clause}, Cramér’s V = {bounded(math.sqrt(statistic / len(everyone)))}"


def _report(
    outcome: str,
    factor: str,
    names: list[str],
    groups: list[np.ndarray],
    is_share: bool,
    warnings: list[str],
) -> Result:
    pairs = list(combinations(range(len(groups)), 2))
    contrasts = [(_of_shares if is_share else _of_means)(groups[a], groups[b]) for a, b in pairs]
    adjusted = holm([one.difference.p for one in contrasts])
    means = [_mean_of(one, is_share) for one in groups]
    places = max(places_for(one.difference.se) for one in contrasts)
    symbol, n = "OR" if is_share else "d", sum(map(len, groups))

    group_rows, described = [], []
    for name, group, (mean, low, high) in zip(names, groups, means, strict=True):
        centre, sd = figure(mean, places), figure(group.std(ddof=1), places)
        spread = [] if is_share else [sd]
        group_rows.append([name, f"{len(group):,}", centre, *spread, interval(low, high, places)])
        figures = f"{mean:.1%}" if is_share else f"M = {centre}, SD = {sd}"
        described.append(f"{name} ({figures}, n = {len(group):,})")

    pair_rows, records = [], []
    for (a, b), one, p in zip(pairs, contrasts, adjusted, strict=True):
        gap, (size, low, high) = one.difference, one.effect
        difference = [figure(gap.value, places), interval(gap.low, gap.high, places)]
        effect = [figure(size), interval(low, high)]
        pair_rows.append([f"{names[b]} − {names[a]}", *difference, *effect, p_value(p)])
        records.append(
            record(
                group=names[b],
                reference=names[a],
                mean=means[b][0],
                reference_mean=means[a][0],
                difference=gap.value,
                low=gap.low,
                high=gap.high,
                effect_size="odds_ratio" if is_share else "d",
                effect=size,
                effect_low=low,
                effect_high=high,
                p=gap.p,
                p_holm=p,
                n=len(groups[a]) + len(groups[b]),
            )
        )

    note = (
        "OR is the odds ratio, and p is from Fisher’s exact test."
        if is_share
        else "d is Cohen’s d, and p is from Welch’s t test, which allows unequal variances."
    )
    if len(groups) == 2:
        size, low, high = contrasts[0].effect
        test = f"{contrasts[0].test}, {p_clause(adjusted[0])}"
        if not math.isnan(size):
            test += f", {symbol} = {figure(size)}, 95% CI {interval(low, high)}"
    else:
        test = _overall(groups, is_share)
        note += (
            f" It is adjusted for {len(pairs)} comparisons by Holm’s method; the intervals are not."
        )
    centre_columns = ["Share"] if is_share else ["M", "SD"]
    tables = [
        Table(f"{outcome} by {factor}", [factor, "n", *centre_columns, "95% CI"], group_rows),
        Table(
            "Differences", ["Pair", "Difference", "95% CI", symbol, "95% CI", "p"], pair_rows, note
        ),
    ]
    chart = charts.intervals(
        f"{outcome} in each group",
        f"Each group’s {'share' if is_share else 'mean'}, with its 95% interval.",
        [charts.IntervalRow(name, *mean) for name, mean in zip(names, means, strict=True)],
        form=charts.percent if is_share else charts.decimal,
        label_header=factor,
    )
    # The later group first, as in the differences, so that the signs read the right way.
    order = described[::-1] if len(groups) == 2 else described
    sentence = f"{outcome} was compared between {listed(order)}: {test}."
    return Result(n, tables, sentence, warnings, records, [chart])
