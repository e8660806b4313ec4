"""Made-up numbers, texts and groups of answers that keep to a question's limits."""

import math
from collections.abc import Sequence

import numpy as np

from surveys.core.kinds import Kind
from surveys.core.question import Question
from surveys.core.sections import Group

# For a number that has no limit on one side.
USUAL_SPAN = 100
USUAL_DECIMALS = 2
FILLER = " It is simulated, and says nothing about anyone."


def number_range(question: Question) -> tuple[float, float, int]:
    """The lowest and highest number that can be given, and its decimals."""
    low, high = question.minimum, question.maximum
    if low is None:
        low = 0 if high is None or high > 0 else high - USUAL_SPAN
    high = low + USUAL_SPAN if high is None else high
    decimals = USUAL_DECIMALS if question.decimals is None else question.decimals
    first, last = round(low, decimals), round(high, decimals)
    first += 10**-decimals if first < low else 0
    last -= 10**-decimals if last > high else 0
    return round(first, decimals), round(max(first, last), decimals), decimals


def as_numbers(question: Question, standing: np.ndarray) -> np.ndarray:
    """Standard scores, spread so that the range holds 2.5 deviations on each side."""
    low, high, decimals = number_range(question)
    share = (0.5 + standing / 5).clip(0, 1)
    return np.asarray((low * (1 - share) + high * share).round(decimals).clip(low, high) + 0.0)


def made_up_text(question: Question, person: int) -> str:
    text = "simulated" if question.kind is Kind.PARAMETER else f"Simulated answer {person + 1}."
    text += FILLER * math.ceil((question.min_length + 1 - len(text)) / len(FILLER))
    text = text[: question.max_length]
    # A space at the end would not count towards the least length.
    return f"{text[:-1]}." if text.endswith(" ") else text


def fitted_ticks(
    group: Group, rows: Sequence[Question], wanted: Sequence[bool], rng: np.random.Generator
) -> list[bool]:
    """The `wanted` ticks, changed as little as the group's limits allow."""
    places = rng.permutation(len(rows)).tolist()
    usual = sorted((p for p in places if not rows[p].exclusive), key=lambda p: not wanted[p])
    alone = [place for place in places if rows[place].exclusive]
    count = sum(wanted[place] for place in usual)
    least = max(group.least, any(row.required for row in rows))
    ticked = alone[:1] if alone and not count else usual[: max(count, least)][: group.most]
    return [place in ticked for place in range(len(rows))]


def ranked(numbers: Sequence[float]) -> list[float]:
    """
    >>> ranked([7, 2, 7])
    [2.0, 1.0, 3.0]
    """
    return (np.argsort(np.argsort(numbers, kind="stable")) + 1.0).tolist()


def shared_out(total: float, rows: Sequence[Question], weights: Sequence[float]) -> list[float]:
    """Numbers that add up to `total`, as near to these proportions as the rows' limits allow."""
    lows = [row.minimum or 0 for row in rows]
    highs = [total - sum(lows) + low for low in lows]
    highs = [h if row.maximum is None else row.maximum for row, h in zip(rows, highs, strict=True)]
    shares: list[float] = []
    for place, row in enumerate(rows):
        left = total - sum(shares)
        spare = (left - sum(lows[place:])) * weights[place] / sum(weights[place:])
        share = round(lows[place] + spare, row.decimals or 0)
        least = max(lows[place], left - sum(highs[place + 1 :]))
        most = min(highs[place], left - sum(lows[place + 1 :]))
        shares.append(round(min(max(share, least), most), 9))
    return shares
