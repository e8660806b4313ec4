"""Means, covariances and correlations of items that some people skipped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

# Below this, a variance is rounding error.
NO_VARIANCE = 1e-10
BLOCK_ANSWERS = 60_000
NEAR_ZERO = 11


@dataclass(frozen=True)
class Moments:
    """Each pair of items is described by the people who answered both. NaN is not computable."""

    means: np.ndarray
    covariance: np.ndarray
    correlation: np.ndarray
    answered_both: np.ndarray

    @property
    def varies(self) -> np.ndarray:
        return self.covariance.diagonal() > NO_VARIANCE


def in_blocks(points: np.ndarray) -> Iterator[np.ndarray]:
    """A few rows at a time, so that each step finds them still in the processor's cache."""
    step = max(BLOCK_ANSWERS // max(points.shape[1], 1), 500)
    return (points[start : start + step] for start in range(0, len(points), step))


def pairwise_moments(points: np.ndarray) -> Moments:
    """Sample moments under pairwise deletion, as R's `cov(use = "pairwise.complete.obs")`.

    `points` is (people, items), with NaN for a missing answer. With sums over the n people who
    answered both x and y, and var(x) = cov(x, x) over those same people:

        cov(x, y) = (sum(x y) - sum(x) sum(y) / n) / (n - 1)
        r(x, y) = cov(x, y) / sqrt(var(x) var(y))

    >>> pairwise_moments(np.array([[1, 2], [2, 4], [3, 6], [9, np.nan]])).correlation[0, 1].round(9)
    np.float64(1.0)
    """
    items = points.shape[1]
    # Shifting each item near zero avoids catastrophic cancellation in the sums of squares.
    origin = np.nan_to_num(np.fmax.reduce(points[:100], axis=0, initial=np.nan))
    if np.abs(origin).max(initial=0) <= NEAR_ZERO:
        origin = np.zeros(items)
    # [i, j] is about item i, among those who answered j: everyone, less the few who skipped j.
    products, sums, squares, counts = np.zeros((4, items, items))
    for block in in_blocks(points):
        shifted = block - origin if origin.any() else block.astype(float, copy=False)
        totals = np.ones(len(block)) @ shifted
        if np.isnan(totals).any():
            missing = np.isnan(shifted)
            shifted = np.where(missing, 0, shifted)
            totals, has_gap = shifted.sum(axis=0), missing.any(axis=1)
            skipped, partial = missing[has_gap].astype(float), shifted[has_gap]
            sums -= partial.T @ skipped
            squares -= (partial**2).T @ skipped
            gaps = skipped.sum(axis=0)
            counts += skipped.T @ skipped - gaps[:, None] - gaps
        products += shifted.T @ shifted
        sums += totals[:, None]
    squares += products.diagonal()[:, None]
    counts += len(points)
    with np.errstate(divide="ignore", invalid="ignore"):
        degrees = np.where(counts > 1, counts - 1, np.nan)
        covariance = (products - sums * sums.T / counts) / degrees
        variance = (squares - sums**2 / counts) / degrees
        variance[variance <= NO_VARIANCE] = np.nan
        correlation = np.clip(covariance / np.sqrt(variance * variance.T), -1, 1)
        means = origin + sums.diagonal() / np.where(counts > 0, counts, np.nan).diagonal()
    return Moments(means, covariance, correlation, counts)
