"""A rough model of honest answers, against which careless ones are weighed.

`codes` is (people, items): each answer's place among the scale's points, or `points` if missing.
"""

from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

MOST_SCALE_POINTS = 12


class Coded(NamedTuple):
    points: np.ndarray
    codes: np.ndarray


def coded(items: np.ndarray) -> Coded | None:
    """None unless the items are a rating scale."""
    points = np.unique(items[~np.isnan(items)])
    if not 1 < len(points) <= MOST_SCALE_POINTS:
        return None
    # NaN sorts last, so a missing answer follows the points.
    return Coded(points, np.searchsorted(points, items).astype(np.uint8))


def counts_of(codes: np.ndarray, weights: np.ndarray, points: int) -> np.ndarray:
    """(items, points): the weight of those who gave each answer."""
    return np.column_stack([weights @ (codes == point) for point in range(points)])


def summed(tables: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """(people, tables): the sum of their answers' entries. `tables` is (tables, items, points)."""
    by_point = tables.T.astype(np.float32, order="C")
    given = (np.float32(1) * (codes == point) for point in range(len(by_point)))
    return reduce(np.add, map(np.matmul, given, by_point))


def _looked_up(table: np.ndarray, codes: np.ndarray, missing: float = 0) -> np.ndarray:
    """Each answer's entry in `table`, which is (items, points)."""
    padded = np.column_stack([table, np.full(len(table), missing)]).astype(np.float32)
    return padded.take(codes + padded.shape[1] * np.arange(len(table)))


def _normal_scores(shares: np.ndarray) -> np.ndarray:
    """(items, points), standardised. Unlike equal steps, they are near normal on skewed items."""
    scores = np.vectorize(NormalDist().inv_cdf)(shares.cumsum(axis=1) - shares / 2)
    scores -= np.vecdot(shares, scores)[:, None]
    return scores / np.sqrt(np.vecdot(shares, scores**2))[:, None]


def log_likelihood(codes: np.ndarray, honest: np.ndarray, points: int) -> np.ndarray:
    """Of honest answers: how common each is, and how well they fit the items' correlations C.

    For normal scores z, the second part is -(log det C + z' C^-1 z - z'z) / 2, with C shrunk
    towards no correlation. So that real and simulated people are judged alike, each person is left
    out of the counts, and out of C by the Sherman-Morrison formula.
    """
    count, known = codes.shape[1], codes < points
    counts = counts_of(codes, honest, points) + 0.5
    totals, own = counts.sum(axis=1, keepdims=True), honest[:, None]
    shares = (_looked_up(counts, codes, 2) - own) / (totals.T - own).clip(0.5)
    z = _looked_up(_normal_scores(counts / totals.astype(np.float64)), codes)
    weights = honest / (honest.sum() + count)
    # A missing answer scores 0. Left so, the item's variance would shrink and all answers look odd.
    between = (z.T * weights) @ z + np.diag(1 - weights @ known)
    distance = np.vecdot(z @ np.linalg.inv(between).astype(np.float32), z)
    distance /= np.maximum(1 - weights * distance, 0.05)
    misfit = np.linalg.slogdet(between)[1] * known.mean(axis=1) + distance - np.vecdot(z, z)
    return np.vecdot(np.log(shares), known) - misfit / 2
