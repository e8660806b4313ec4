"""The careless score: three signals, added without labels or fitted weights.

It is PerSense's own index. Its form was chosen on simulated carelessness
(benchmarks/careless_people.py).
"""

import numpy as np

# The smallest reference sample that anyone is compared with.
MIN_PEOPLE = 10
QUARTILE_RANGE_IN_SD = 1.349
# Keeps one absurd value from outweighing every other signal.
MOST_DEVIATIONS = 10
# Added to each person's variance, on a scale from 0 to 1, so that it is never zero.
VARIANCE_FLOOR = 0.003


def standardise(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The robust z-score, z(x) = (x - median) / (IQR / 1.349), among the `reference` people.

    Where the interquartile range is zero, the standard deviation is the divisor.
    """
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
    """How poorly a person's answers fit together, with z as in `standardise`:

        misfit = z(z(log(distance / sqrt(spread^2 + VARIANCE_FLOOR))) - z(predictability))

    `distance` is the squared Mahalanobis distance per answer, and `spread` is the standard
    deviation of the answers on a scale from 0 to 1. Their ratio is high for random answers and for
    straight lines alike. `predictability` is the correlation of the answers with what the person's
    other answers predict, so opinions that are unusual but consistent do not lower it.
    """
    ratio = (distance + 1e-9) / np.sqrt(spread**2 + VARIANCE_FLOOR)
    # One answer throughout has no correlation, which counts as 0.
    correlation = np.where(np.isnan(ratio), np.nan, np.nan_to_num(predictability))
    both = standardise(np.log(ratio), reference) - standardise(correlation, reference)
    return standardise(both, reference)


def repetition(next_same: np.ndarray, cycle_same: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """max(z(next_same), z(cycle_same) - 1): repeating the last answer, or repeating a cycle.

    The cycle is the best of several lengths, so it has to stand out further.
    """
    return np.fmax(standardise(next_same, reference), standardise(cycle_same, reference) - 1)


def careless_score(misfit: np.ndarray, haste: np.ndarray, repetition: np.ndarray) -> np.ndarray:
    """misfit + haste + log(1 + exp(repetition - 1)). Higher is more suspect; 0 is about typical.

    Repetition counts only once it stands out: random answers repeat little, and that must not
    excuse them. Without times, a person's speed counts as typical.

    >>> careless_score(np.array([0.0, 4.0]), np.array([0.0, np.nan]), np.zeros(2)).round(1)
    array([0.3, 4.3])
    """
    return misfit + np.nan_to_num(haste) + np.log1p(np.exp(np.nan_to_num(repetition) - 1))
