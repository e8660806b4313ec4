"""Taking habits out of the items, so that what is tested cannot be linked to an answer by them.

Adjusting for a measure of agreeing is not enough. The measure holds some of the traits, so the
items then seem to predict whatever agreeing does, more clearly the more people there are.

A habit moves item j by an amount B_j that follows from the item's answer shares, whatever it asks.
For items X and any weights W, the contrasts X (I - W (B'W)^-1 B') do not move with the habit. With
equal B and W, this is the usual subtraction of each person's mean answer.
"""

import numpy as np

from analysis.core.prediction.features import Features
from analysis.core.prediction.habits import shrunk_correlations

# Each direction that is taken out takes some of the traits with it.
ITEMS_PER_DIRECTION = 4


def ipsatise(values: np.ndarray, items: np.ndarray, *, thoroughly: bool) -> np.ndarray:
    """`values` is the standardised `items`. `thoroughly` covers any way of agreeing.

    The weights are those of generalised least squares, which leave the most of the traits.
    """
    loadings = _loadings(items)[:, : items.shape[1] // ITEMS_PER_DIRECTION if thoroughly else 1]
    weights = np.linalg.solve(shrunk_correlations(items), loadings)
    weights = weights @ np.linalg.pinv(loadings.T @ weights, 1e-9, hermitian=True)
    return values - (values @ weights @ loadings.T).astype(np.float32)


def _loadings(items: np.ndarray) -> np.ndarray:
    """B, (items, directions), in standard deviations of each item, the most important first.

    Slight agreeing moves every answer that is not held by an end of the scale. On up to five
    points, the directions together cover every habit that ignores what an item asks.
    """
    features, count = Features.learn(items), items.shape[1]
    low, high, answered = features.low, features.high, (~np.isnan(items)).mean(axis=0)
    bottom, second, last_but_one, top = (
        (items == point).mean(axis=0) for point in (low, low + 1, high - 1, high)
    )
    leaning = answered * (features.centre[:count] - (low + high) / 2)
    moved = [answered - (top + bottom) / 2, top - bottom, answered, leaning, second + last_but_one]
    return np.column_stack(moved) / features.spread[:count, None]
