"""The numeric scale that scored items share. Reverse keying needs both of its true ends."""

import math
from collections import Counter
from collections.abc import Sequence

from surveys.core.codes import MAX_CODE
from surveys.core.errors import Advice
from surveys.core.importing.answers import Answers

INVENTORY_SCALE = range(1, 6)
# A step that draws less than this share of the answers is taken for a slip or a missing code.
RARE = 0.03
# With this many answers, a step that nobody took is not part of the scale.
PLENTY = 100
LONGEST_RATING_SCALE = 11
CODES = (9, 77, 88, 98, 99, 999)
SCALE_ADVICE = Advice("If the scale is wider,", "scale", "LOW:HIGH")


def inventory_scale(items: Sequence[Answers]) -> range:
    """1 to 5, unless the answers plainly use another scale."""
    counts = _pooled(items)
    # A missing code sits in a few cells or columns; a true step is spread over most of them.
    used = {
        step
        for step in (0, 6, 7)
        if counts[step] >= max(2, RARE * counts.total())
        and sum(step in item.numbers.values() for item in items) > len(items) / 3
    }
    if 6 in used:
        return range(0, 7) if 0 in used and not counts[7] else range(1, 8 if 7 in used else 7)
    return range(0, 5) if 0 in used and not counts[5] else INVENTORY_SCALE


def observed_scale(items: Sequence[Answers]) -> range:
    """From the lowest to the highest step that the items use, without their stray values."""
    counts = _pooled(items)
    settled = {item.numbers[value] for item in items for value in item.settled & {*item.numbers}}
    steps = sorted(counts)
    if len(steps) <= LONGEST_RATING_SCALE + 2:
        for end, inward in ((-1, -2), (0, 1)):
            while len(steps) > 1 and steps[end] not in settled:
                if not _is_stray(steps[end], steps[inward], counts):
                    break
                del steps[end]
    low, high = math.floor(steps[0]), math.ceil(steps[-1])
    # Rating scales start at 0 or 1, or run as far below 0 as above.
    if low < 0 and abs(low + high) <= 1:
        low, high = min(low, -high), max(high, -low)
    elif high <= LONGEST_RATING_SCALE:
        low = min(low, 1)
    return range(low, min(high, low + MAX_CODE - 1) + 1)


def likely_missing_code(answers: Answers) -> str | None:
    """A number that sits apart from an unscored column's others, as 0 or 99 for no answer does."""
    if not answers.numbers or answers.counts.total() < PLENTY / 4:
        return None
    scale = observed_scale([answers])
    codes = (value for value, number in answers.numbers.items() if number <= 0 or number in CODES)
    return next(
        (value for value in codes if not scale[0] <= answers.numbers[value] <= scale[-1]), None
    )


def trait_scale(items: Sequence[Answers], shared: range) -> range:
    """One keys file may cover inventories with different scales."""
    counts = _pooled(items)
    if counts.total() < PLENTY or max(counts) > shared[-1] - 2:
        return shared
    return observed_scale(items)


def check_within(item: Answers, scale: range, *, whole: bool) -> None:
    for value, number in item.numbers.items():
        if not scale[0] <= number <= scale[-1]:
            cause = f"this inventory runs from {scale[0]} to {scale[-1]}"
            advice = () if whole else (SCALE_ADVICE,)
            raise item.error(value, cause, *advice)
        if whole and not number.is_integer():
            raise item.error(
                value, f"this inventory has whole steps from {scale[0]} to {scale[-1]}"
            )


def _pooled(items: Sequence[Answers]) -> Counter[float]:
    counts: Counter[float] = Counter()
    for item in items:
        counts.update({number: item.counts[value] for value, number in item.numbers.items()})
    return counts


def _is_stray(end: float, neighbour: float, counts: Counter[float]) -> bool:
    if 1 <= end <= 5:
        return False
    if abs(end - neighbour) > 1:
        looks_like_code = end in CODES or end <= -7 or 0 < -end < max(counts) - 1
        rare = counts[end] < RARE * counts.total()
        return looks_like_code or rare or abs(end) > 100
    return counts[end] * 15 < counts[neighbour] and counts[end] < RARE * counts.total() / 2
