"""Choosing an experimental condition so that the conditions stay equally full."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random


def least_filled(
    codes: Sequence[int],
    earlier: tuple[int, ...],
    people: Mapping[tuple[int, ...], int],
    random: Random,
) -> int:
    """One of `codes`, for someone whose earlier assignments are `earlier`.

    `people` counts the others by those assignments and, last, by this one. The emptiest cell
    among the person's peers wins, then the condition that is emptiest overall, then chance.

    >>> least_filled([1, 2], (1,), {(1, 1): 1, (2, 2): 5}, Random())
    2
    """
    overall: Counter[int] = Counter()
    for cell, count in people.items():
        overall[cell[-1]] += count
    return min(
        codes, key=lambda code: (people.get((*earlier, code), 0), overall[code], random.random())
    )
