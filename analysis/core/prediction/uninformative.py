"""People who answer without regard to the items. They do so on the questions too, which looks
like a link. They can be picked out only if the items are not keyed one way.
For those who tick at random, or slip too often to be picked out, see `guessing`.
"""

import numpy as np

from analysis.core.prediction.cycle_followers import cycle_followers
from analysis.core.prediction.cycles import LONGEST_PERIOD
from analysis.core.prediction.features import FEWEST_ITEMS_FOR_STYLE
from analysis.core.prediction.habits import agreement_in, correlations

# On fewer items than this, only one answer to every item stands out from honest answers.
LONG = 20
NEARLY_ALL = 0.85
# The share of the way from the usual rate of repeats to a perfect pattern.
PATTERN_STRENGTH = 0.6
# Items that correlate this much at some distance make honest answers repeat at that distance.
HONEST_REPETITION = 0.15


def uninformative(items: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Who gave one answer, or one short pattern, on nearly all items."""
    nobody = np.zeros(len(items), dtype=bool)
    answered = np.count_nonzero(~np.isnan(items), axis=1)
    if not (answered >= FEWEST_ITEMS_FOR_STYLE).any():
        return nobody
    careless = _straight_liners(items, answered) | cycle_followers(items)
    patterned = _repeaters(items)
    suspects = careless | patterned.any(axis=0)
    if not suspects.any() or agreement_in(items[~suspects], keys) is None:
        return nobody
    between = correlations(items[~suspects])
    unexpected = [
        between.diagonal(period).mean() < HONEST_REPETITION
        for period in range(1, len(patterned) + 1)
    ]
    return careless | patterned[unexpected].any(axis=0)


def _straight_liners(items: np.ndarray, answered: np.ndarray) -> np.ndarray:
    # An answer that fills over half of a row is its median. NaN is sorted last.
    usual = np.take_along_axis(np.sort(items, axis=1), answered[:, None] // 2, axis=1)
    needed = np.where(answered >= LONG, NEARLY_ALL * answered, answered)
    flat = (items == usual).sum(axis=1) >= needed.clip(FEWEST_ITEMS_FOR_STYLE)
    for answer in np.unique(usual[flat]):
        # On a checklist of rare things, "never" throughout is what most honest people say.
        if ((items == answer).sum(axis=0) > len(items) / 2).mean() >= NEARLY_ALL:
            flat &= usual[:, 0] != answer
    return flat


def _repeaters(items: np.ndarray) -> np.ndarray:
    """(periods, people): whose answers keep repeating those given 1, 2, ... items earlier."""
    known = ~np.isnan(items)
    periods = range(1, min(LONGEST_PERIOD, items.shape[1] - LONG) + 1)
    found = np.zeros((len(periods), len(items)), dtype=bool)
    for row, period in zip(found, periods, strict=True):
        pairs = np.count_nonzero(known[:, period:] & known[:, :-period], axis=1)
        repeats = np.count_nonzero(items[:, period:] == items[:, :-period], axis=1)
        usual = repeats.sum() / max(pairs.sum(), 1)
        # Where most answers repeat anyway, as on yes-or-no items, a pattern proves nothing.
        if usual < 0.45:
            row[:] = (pairs >= LONG) & (repeats >= (usual + PATTERN_STRENGTH * (1 - usual)) * pairs)
    return found
