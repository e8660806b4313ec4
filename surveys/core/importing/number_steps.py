"""What numeric answers show of the steps that were offered.

An end step that nobody chose changes a score only through reversed items, which turn on both
ends. A code for "no answer" that is taken for a step changes every score that it is in.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from surveys.core.importing.answers import Answers
from surveys.core.tables.cells import distinct

Ends = tuple[float, float]
# A value that draws less than this share of the answers may be a slip or a missing code.
RARE = 0.03
# Below this part of an even share, a 0 may be a missing code although it is not rare.
UNCOMMON = 0.75
# Standard errors by which those who answered 0 must score low, for it to be a step.
CLEARLY_LOW = 3
# With this many answers, a column shows its own scale.
PLENTY = 100
# A step is ruled out if it would have drawn this many answers, and drew none.
EXPECTED = 5
LONGEST_RATING_SCALE = 11
CODES = (9, 77, 88, 98, 99, 999)
USUAL_ENDS = {(0, 1), (0, 4), (0, 6), (0, 10), (0, 100), (1, 5), (1, 7), (1, 10)}
KNOWN_ENDS = USUAL_ENDS | {(0, 2), (0, 3), (0, 8), (1, 2), (1, 3), (1, 4), (1, 6), (1, 9), (1, 11)}


def pooled_counts(items: Sequence[Answers]) -> Counter[float]:
    counts: Counter[float] = Counter()
    for item in items:
        counts.update({number: item.counts[value] for value, number in item.numbers.items()})
    return counts


def is_last_step(at_end: int, before_end: int, expected: int = EXPECTED) -> bool:
    """Whether a further step would have been seen, had the answers thinned out at the same rate."""
    return min(at_end, at_end**2 / max(before_end, 1)) >= expected


def ends_without_strays(counts: Counter[float]) -> Ends:
    """The lowest and highest value that is not likely to be a slip or a missing code."""
    steps = sorted(counts)
    if len(steps) <= LONGEST_RATING_SCALE + 3:
        for end, inward in ((-1, -2), (0, 1)):
            while len(steps) > 1 and _is_stray(steps[end], steps[inward], counts):
                del steps[end]
    else:
        # On a slider, only a value far from all others stands out.
        while len(steps) > 2 and steps[-1] in CODES and steps[-1] > 3 * steps[-2] > 0:
            del steps[-1]
        while len(steps) > 2 and steps[0] < 0 <= steps[1]:
            del steps[0]
    return steps[0], steps[-1]


def shown_ends(counts: Counter[float], *, has_reversed: bool) -> tuple[Ends, bool]:
    """The likeliest ends, and whether the answers between them admit no other reading."""
    low, high = ends_without_strays(counts)
    if low == 0 and _zero_may_be_a_code(counts, high):
        low = min(number for number in counts if number > 0)
    seen = low, high = math.floor(low), math.ceil(high)
    if low < 0 and abs(low + high) <= 1:
        # A scale that starts below 0 runs as far above it.
        reach = max(-low, high)
        return (-reach, reach), not has_reversed or _mirrors(counts, reach)
    likeliest = (min(low, 1), high) if high <= LONGEST_RATING_SCALE else seen
    if not has_reversed:
        return likeliest, True
    if seen in KNOWN_ENDS and not any(_may_reach(counts, seen, wider) for wider in KNOWN_ENDS):
        return likeliest, True
    if is_last_step(counts[high], counts[high - 1]):
        return likeliest, False
    longer = (ends for ends in sorted(USUAL_ENDS) if ends[0] == likeliest[0] and ends[1] >= high)
    return next(longer, likeliest), False


def zero_is_uncommon(counts: Counter[float], ends: Ends) -> bool:
    """Whether a scale that seems to start at 0 could start at 1, with 0 for skipped items."""
    even_share = counts.total() / max(ends[1] + 1, 1)
    return (
        ends[0] == 0 and 1 < ends[1] <= LONGEST_RATING_SCALE and counts[0] < UNCOMMON * even_share
    )


def zero_acts_as_a_step(items: Sequence[Answers], turned: Sequence[bool]) -> bool:
    """Whether people who answer 0 to one of a scale's items lean that way on its others.

    With r a person's sum of centred, keyed answers times their signed count of 0s, the test is
    sum(r) / sqrt(sum(r^2)) < -3. Skipping an item has no such direction.
    """
    if len(items) < 2:
        return False
    numbers = np.column_stack([_numbers_by_row(item) for item in items])
    answered = numbers > 0
    means = np.where(answered, numbers, 0).sum(axis=0) / np.maximum(answered.sum(axis=0), 1)
    signs = np.where(turned, -1, 1)
    others = (np.where(answered, numbers - means, 0) * signs).sum(axis=1)
    leaning = others * ((numbers == 0) * signs).sum(axis=1)
    return bool(leaning.sum() < -CLEARLY_LOW * np.sqrt((leaning**2).sum()))


def stops_short(item: Answers, ends: Ends) -> bool:
    """Whether an item is plainly on a shorter scale than the others, such as 1 to 5 beside 7."""
    counts = pooled_counts([item])
    top = max(counts, default=ends[1])
    piles_up = counts.total() >= PLENTY and counts[top] >= counts.total() / 10
    return piles_up and top <= ends[1] - 2 and ends[1] <= LONGEST_RATING_SCALE


def likely_missing_code(answers: Answers) -> str | None:
    """A number that sits apart from an unscored column's others, as 0 or 99 for no answer does."""
    if not answers.numbers or answers.counts.total() < PLENTY / 4:
        return None
    low, high = ends_without_strays(pooled_counts([answers]))
    codes = (value for value, number in answers.numbers.items() if number <= 0 or number in CODES)
    return next((value for value in codes if not low <= answers.numbers[value] <= high), None)


def _may_reach(counts: Counter[float], ends: Ends, wider: Ends) -> bool:
    """Whether answers between `ends` may have fallen short of `wider` ends."""
    low, high = ends
    if wider[0] == low and high < wider[1] <= LONGEST_RATING_SCALE:
        return not is_last_step(counts[high], counts[high - 1])
    if wider[1] == high and wider[0] < low:
        return not is_last_step(counts[low], counts[low + 1])
    return False


def _numbers_by_row(item: Answers) -> np.ndarray:
    places, cells = distinct(item.column)
    return np.array([item.numbers.get(item.form(cell), np.nan) for cell in cells])[places]


def _mirrors(counts: Counter[float], reach: int) -> bool:
    """Whether an end that nobody chose can be the mirror image of the other."""
    return all(
        counts[end] or not is_last_step(counts[end - step], counts[end - 2 * step])
        for end, step in ((reach, 1), (-reach, -1))
    )


def _zero_may_be_a_code(counts: Counter[float], high: float) -> bool:
    if not 1 < high <= LONGEST_RATING_SCALE:
        return False
    # Scales from 1 to 5, 7 or 9 with 0 for "no answer" are at least as common as those from 0.
    return high in (5, 7, 9) or counts[0] < RARE * counts.total() or 4 * counts[0] < counts[1]


def _is_stray(end: float, neighbour: float, counts: Counter[float]) -> bool:
    if 1 <= end <= 5:
        return False
    if abs(end - neighbour) > 1:
        looks_like_code = end in CODES or end <= -7 or 0 < -end < max(counts) - 1
        rare = counts[end] < RARE * counts.total()
        return looks_like_code or rare or abs(end) > 100
    if end == -1 and max(counts) > 2:
        return True
    return counts[end] * 15 < counts[neighbour] and counts[end] < RARE * counts.total() / 2
