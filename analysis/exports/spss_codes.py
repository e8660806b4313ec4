"""The numbers that stand for a question's answers in SPSS, so that its statistics match ours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveys.core.tables.spelling import as_number

# Beyond this many, SPSS takes only a range.
MOST_MISSING_VALUES = 3


@dataclass(frozen=True)
class Answer:
    """An option, or a group of fused ones, as it is exported."""

    value: str
    label: str
    declines: bool
    # None where the answers have no order.
    points: float | None


@dataclass(frozen=True)
class SpssCoding:
    # By the value that other formats show.
    codes: dict[str, float]
    labels: dict[float, str]
    missing: list[float]


def spss_coding(answers: Sequence[Answer], *, ordered: bool) -> SpssCoding:
    """Numbers stay as they are, and words get numbers. `answers` run from low to high."""
    steps = [one for one in answers if not one.declines]
    codes = _step_codes(steps, ordered)
    declining = _missing_codes([one.value for one in answers if one.declines], [*codes.values()])
    codes |= declining
    labels = {codes[one.value]: one.label for one in answers}
    return SpssCoding(codes, labels, sorted(declining.values()))


def _step_codes(steps: Sequence[Answer], ordered: bool) -> dict[str, float]:
    values = [one.value for one in steps]
    numbers = _distinct_numbers(values)
    if len(numbers) == len(values):
        return numbers
    if not numbers:
        points = {one.value: one.points for one in steps if one.points is not None}
        if len(set(points.values())) == len(values):
            return points
        return {value: float(rank) for rank, value in enumerate(values, start=1)}
    if not ordered or list(numbers.values()) != sorted(numbers.values()):
        values.sort(key=lambda value: numbers.get(value, math.inf))
    # A word lies between its neighbours, or counts on from the end: 0, 1, 2, "More" gives 3.
    places = np.arange(len(values))
    known = [place for place, value in enumerate(values) if value in numbers]
    codes = np.interp(places, known, sorted(numbers.values()))
    codes += places - places.clip(known[0], known[-1])
    return dict(zip(values, codes.tolist(), strict=True))


def _missing_codes(values: Sequence[str], taken: Sequence[float]) -> dict[str, float]:
    """Their own numbers if SPSS can declare those, and else a run from -99, -999 or lower."""
    numbers = _distinct_numbers(values)
    if len(numbers) == len(values) <= MOST_MISSING_VALUES and not {*numbers.values()} & {*taken}:
        return numbers
    first = below_all(taken, first=-99)
    return {value: first - place for place, value in enumerate(values)}


def below_all(taken: Sequence[float], first: float) -> float:
    """
    >>> below_all([1, 5], -99), below_all([-500], -99)
    (-99.0, -999.0)
    """
    while first >= min(taken, default=0):
        first = 10 * first - 9
    return float(first)


def _distinct_numbers(values: Sequence[str]) -> dict[str, float]:
    """Those that are numbers. Empty if two are the same number, as 007 and 07 are."""
    numbers = {value: number for value in values if (number := as_number(value)) is not None}
    return numbers if len(set(numbers.values())) == len(numbers) else {}
