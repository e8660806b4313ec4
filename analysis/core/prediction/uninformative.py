"""People who answer without regard to the items. They do so on the questions too, which looks
like a link. Both checks are only for a long set of items that is not keyed one way.
"""

import numpy as np

from analysis.core.prediction.habits import agreement_in, correlations

# On fewer items than this, honest and careless answers look too much alike.
LONG = 20
NEARLY_ALL = 0.85
LONGEST_PERIOD = 12
# The share of the way from the usual rate of repeats to a perfect pattern.
PATTERN_STRENGTH = 0.6
# Items that correlate this much at some distance make honest answers repeat at that distance.
HONEST_REPETITION = 0.15
# The log odds that a person answers at random, before their answers are seen.
RANDOM_PRIOR = -2.5
MOST_SCALE_POINTS = 12
ROUNDS = 3


def uninformative(items: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Who gave one answer, or one short pattern, on nearly all items."""
    nobody = np.zeros(len(items), dtype=bool)
    answered = np.count_nonzero(~np.isnan(items), axis=1)
    if not (answered >= LONG).any():
        return nobody
    flat, patterned = _straight_liners(items, answered), _repeaters(items)
    suspects = flat | patterned.any(axis=0)
    if not suspects.any() or agreement_in(items[~suspects], keys) is None:
        return nobody
    between = correlations(items[~suspects])
    unexpected = [
        between.diagonal(period).mean() < HONEST_REPETITION
        for period in range(1, len(patterned) + 1)
    ]
    return flat | patterned[unexpected].any(axis=0)


def chance_of_random(items: np.ndarray) -> np.ndarray:
    """The probability that each person ticked at random, from a mixture of two kinds of people.

    The log likelihood ratio is halved, as the model of honest answers is rough. If it fits no
    better than chance for the median person, it is counted from theirs.
    """
    points = np.unique(items[~np.isnan(items)])
    chance = np.zeros(len(items), dtype=np.float32)
    if items.shape[1] >= LONG and 1 < len(points) <= MOST_SCALE_POINTS:
        for _ in range(ROUNDS):
            honest = 1 - chance
            ratio = -_log_shares(items, points, honest) - _log_coherence(items, honest)
            log_odds = (ratio - max(np.median(ratio), 0)) / 2 + RANDOM_PRIOR
            chance = np.exp(-np.logaddexp(0, -log_odds.clip(-30))).astype(np.float32)
    return chance


def _log_shares(items: np.ndarray, points: np.ndarray, honest: np.ndarray) -> np.ndarray:
    """Sum over items of log(K p): p is the share of the others who chose the same of K points."""
    alike = np.zeros(items.shape, dtype=np.float32)
    used = np.zeros(items.shape[1], dtype=np.float32)
    for point in points:
        chose = items == point
        alike += chose * (honest @ chose)
        used += chose.any(axis=0)
    known = ~np.isnan(items)
    others = np.maximum(honest @ known - honest[:, None], 0) + used / 2
    ratios = used * (np.maximum(alike - honest[:, None], 0) + 0.5) / np.maximum(others, 0.5)
    return np.log(np.where(known, ratios, 1)).sum(axis=1)


def _log_coherence(items: np.ndarray, honest: np.ndarray) -> np.ndarray:
    """The log likelihood ratio of the items' correlations C against none, at any scale.

    For k standardised answers z, it is -(log det C + k log(z' C^-1 z / z'z)) / 2. C is shrunk
    towards no correlation, and each person is taken out of it by the Sherman-Morrison formula.
    """
    (people, count), known, weights = items.shape, ~np.isnan(items), honest / honest.sum()
    if (trusted := 1 - 2 * count / (count + people)) <= 0:
        return np.zeros(people)
    z = np.nan_to_num(items)
    z = (z - weights @ z / np.maximum(weights @ known, 1e-9)) * known
    z /= np.sqrt(np.maximum(weights @ z**2, 1e-6))
    between = trusted * (z.T * weights) @ z + (1 - trusted) * np.eye(count)
    distance = np.vecdot(z @ np.linalg.inv(between).astype(np.float32), z)
    distance /= np.maximum(1 - trusted * weights * distance, 0.05)
    ratio = (distance + 1e-3) / (np.vecdot(z, z) + 1e-3)
    return -(np.linalg.slogdet(between)[1] / count + np.log(ratio)) * known.sum(axis=1) / 2


def _straight_liners(items: np.ndarray, answered: np.ndarray) -> np.ndarray:
    # An answer that fills over half of a row is its median. NaN is sorted last.
    usual = np.take_along_axis(np.sort(items, axis=1), answered[:, None] // 2, axis=1)
    flat = (answered >= LONG) & ((items == usual).sum(axis=1) >= NEARLY_ALL * answered)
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
