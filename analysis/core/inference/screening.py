"""Pointing out numbers that cannot be right. Nothing is removed."""

import math
import re

import numpy as np

from analysis.core.inference.results import listed, title_of
from analysis.core.inference.variables import Measure, Variable
from surveys.core.codes import written
from surveys.core.question import Question

OLDEST_AGE = 120
AGE_IN_YEARS = re.compile(
    r"(your |participant'?s? )?age( \(?(in )?years\)?)?"
    r"|(what is your age|how (many years )?old are you).*"
)
# In interquartile ranges. Tukey's 3 would point at everyone over 50 in a young sample.
FAR_OUT = 10
MOST_LISTED = 5


def possible_range(variable: Variable) -> tuple[float, float]:
    """The question's own limits, and those of a human life if it asks for an age."""
    if not isinstance(question := variable.source, Question):
        return -math.inf, math.inf
    low = -math.inf if question.minimum is None else question.minimum
    high = math.inf if question.maximum is None else question.maximum
    names = (
        re.sub(r"[\s_]+", " ", name).strip().casefold() for name in (question.key, question.text)
    )
    in_years = question.unit.casefold() in ("", "years") and "month" not in question.text.casefold()
    if in_years and any(map(AGE_IN_YEARS.fullmatch, names)):
        return max(low, 0), min(high, OLDEST_AGE)
    return low, high


def odd_values(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which values are impossible, and which others lie far from the rest. None is missing."""
    low, high = possible_range(variable)
    impossible = (values < low) | (values > high)
    far = np.zeros(len(values), dtype=bool)
    # Within known limits, as on a scale or a slider, no value is far out.
    if len(values) and variable.measure is Measure.NUMBER and math.isinf(high - low):
        first, third = np.quantile(values, [0.25, 0.75])
        if reach := FAR_OUT * (third - first):
            far = (values < first - reach) | (values > third + reach)
    return impossible, far & ~impossible


def odd_value_warnings(variable: Variable, values: np.ndarray, floor: int) -> list[str]:
    """With a `floor`, the values are not named: each is one person's answer."""
    warnings = []
    kinds = ("cannot be right", "{lie} far from all the others")
    for odd, fault in zip(odd_values(variable, values), kinds, strict=True):
        if not (count := int(odd.sum())):
            continue
        distinct = [written(value) for value in np.unique(values[odd])]
        named = [*distinct[:MOST_LISTED], *["others"] * (len(distinct) > MOST_LISTED)]
        fault = fault.format(lie="lies" if count == 1 and not floor else "lie")
        what = f"{count:,} value{'s' * (count > 1)} that {fault}: {listed(named)}"
        warnings.append(
            f"{title_of(variable)} has {f'values that {fault}' if floor else what}. "
            "The figures include everyone, unless you choose a subgroup or exclude them."
        )
    return warnings
