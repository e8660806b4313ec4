"""The careless score: three signals, added without labels or fitted weights.

Its form was chosen on simulated carelessness (benchmarks/careless_people.py).
"""

import numpy as np

# Fewer people than this set no standard for anyone.
MIN_PEOPLE = 10
QUARTILE_RANGE_IN_SD = 1.349
# Keeps one absurd value from outweighing every other signal.
MOST_DEVIATIONS = 10
# A little variance for those who have none, as a share of the squared length of the scale.
VARIANCE_FLOOR = 0.003


def standardise(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Standard deviations from the median, by a spread that outliers do not widen."""
    known = values[reference & ~np.isnan(values)]
    if len(known) < MIN_PEOPLE:
        return np.full(len(values), np.nan)
    low, median, high = np.percentile(known, [25, 50, 75])
    spreads = ((high - low) / QUARTILE_RANGE_IN_SD, known.std(), np.inf)
    spread = next(spread for spread in spreads if spread > 1e-9)
    return np.clip((values - median) / spread, -MOST_DEVIATIONS, MOST_DEVIATIONS)


def misfit(
    distance: np.ndarray, spread: np.ndarray, predictability: np.ndarray, reference: np.ndarray
) -> np.ndarray:
    """How poorly a person's answers fit together, seen in two ways.

    One is `distance`, the squared Mahalanobis distance per answer, over `spread`, the standard
    deviation of the answers on a scale from 0 to 1. That ratio is high for random answers and for
    straight lines alike. The other is `predictability`, the correlation of the answers with what the
    person's other answers predict, which holds nobody's unusual opinions against them.
    """
    ratio = (distance + 1e-9) / np.sqrt(spread**2 + VARIANCE_FLOOR)
    # Someone who gave one answer throughout has no correlation, and followed nothing.
    followed = np.where(np.isnan(ratio), np.nan, np.nan_to_num(predictability))
    both = standardise(np.log(ratio), reference) - standardise(followed, reference)
    return standardise(both, reference)


def repetition(next_same: np.ndarray, cycle_same: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The stronger of two habits: giving the last answer again, and going round a cycle.

    The cycle is the best of several lengths, so it has to stand out further.
    """
    return np.fmax(standardise(next_same, reference), standardise(cycle_same, reference) - 1)


def careless_score(misfit: np.ndarray, haste: np.ndarray, repetition: np.ndarray) -> np.ndarray:
    """Higher is more suspect. A typical person has about 0.

    Repetition counts only once it stands out: random answers repeat little, and that must not
    excuse them. Without times, a person's speed counts as typical.

    >>> careless_score(np.array([0.0, 4.0]), np.array([0.0, np.nan]), np.zeros(2)).round(1)
    array([0.3, 4.3])
    """
    return misfit + np.nan_to_num(haste) + np.log1p(np.exp(np.nan_to_num(repetition) - 1))
