"""Three ways to find a merge. Each sees only the rows it is given, so it can run inside a fold.

A search takes items (people, items) and labels 0..classes-1, and returns a partition of the
classes. Where the options have an order, only neighbours are merged.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtri

Partition = list[list[int]]
Search = Callable[[np.ndarray, np.ndarray, int, bool], Partition]

RARE_SHARE = 0.05
PERSONALITY_DIMENSIONS = 5
ALIKE_ABOVE_P = 0.05


def pool_rare(items: np.ndarray, labels: np.ndarray, classes: int, ordered: bool) -> Partition:
    """Join the rarest group to the next rarest, or its rarer neighbour, until none is rare."""
    shares = (np.bincount(labels, minlength=classes) / len(labels)).tolist()
    # In a long list every option is small, so rare also means under half an even share.
    rare = min(RARE_SHARE, 0.5 / classes)
    groups = _singletons(classes)
    while len(groups) > 2 and min(shares) < rare:
        rarest = shares.index(min(shares))
        near = (rarest - 1, rarest + 1) if ordered else range(len(groups))
        others = [other for other in near if other != rarest and 0 <= other < len(groups)]
        first, second = sorted((rarest, min(others, key=shares.__getitem__)))
        groups[first] += groups.pop(second)
        shares[first] += shares.pop(second)
    return groups


def balance(items: np.ndarray, labels: np.ndarray, classes: int, ordered: bool) -> Partition:
    """Two groups of nearly equal size, which is what the paper aimed for.

    Without an order this is a subset-sum problem, solved by dynamic programming.
    """
    counts = np.bincount(labels, minlength=classes)
    if ordered:
        cut = int(np.abs(2 * counts.cumsum()[:-1] - len(labels)).argmin()) + 1
        return [list(range(cut)), list(range(cut, classes))]
    ways: dict[int, list[int]] = {0: []}  # a set of classes for each number of people
    for label, count in enumerate(counts.tolist()):
        ways = {size + count: [*way, label] for size, way in ways.items()} | ways
    half = ways[min(ways, key=lambda size: abs(2 * size - len(labels)))]
    rest = [label for label in range(classes) if label not in half]
    return sorted([half, rest]) if half and rest else _singletons(classes)


def join_alike(items: np.ndarray, labels: np.ndarray, classes: int, ordered: bool) -> Partition:
    """Ward's (1963) clustering of the options, by the personality of those who chose them.

    Joining groups a and b costs n_a n_b / (n_a + n_b) |mean_a - mean_b|^2. If both come from one
    population, that is about chi-squared with a degree of freedom per component. Joining stops
    when the lowest cost is significant.
    """
    groups, scores = _singletons(classes), _component_scores(items)
    if not scores.shape[1]:
        return groups
    sizes = np.bincount(labels, minlength=classes).astype(float)
    sums = (labels == np.arange(classes)[:, None]) @ scores
    while len(groups) > 2:
        means = sums / np.maximum(sizes, 1)[:, None]
        weights = np.outer(sizes, sizes) / np.maximum(sizes + sizes[:, None], 1)
        costs = weights * np.square(means - means[:, None]).sum(axis=2)
        places = np.arange(len(groups))
        gaps = places - places[:, None]
        costs[gaps != 1 if ordered else gaps < 1] = np.inf
        if costs.min() > chdtri(scores.shape[1], ALIKE_ABOVE_P):
            break
        first, second = divmod(int(costs.argmin()), len(groups))
        groups[first] += groups.pop(second)
        sizes[first] += sizes[second]
        sums[first] += sums[second]
        sizes, sums = np.delete(sizes, second), np.delete(sums, second, axis=0)
    return groups


SEARCHES: dict[str, Search] = {"rare": pool_rare, "balance": balance, "alike": join_alike}


def _singletons(classes: int) -> Partition:
    return [[label] for label in range(classes)]


def _component_scores(items: np.ndarray) -> np.ndarray:
    """Each person on the items' leading principal components, scaled to unit variance."""
    means = np.nansum(items, axis=0, dtype=float) / np.maximum((~np.isnan(items)).sum(axis=0), 1)
    centred = np.nan_to_num(items - means)
    standard = centred / np.maximum(centred.std(axis=0), 1e-6)
    variances, axes = np.linalg.eigh(standard.T @ standard / len(items))
    kept = np.flatnonzero(variances > 1e-6)[-PERSONALITY_DIMENSIONS:]
    return standard @ axes[:, kept] / np.sqrt(variances[kept])
