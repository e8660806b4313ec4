"""Means, covariances and correlations of items that some people skipped."""

from dataclasses import dataclass

import numpy as np

# Below this, a variance is rounding error.
NO_VARIANCE = 1e-10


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


def pairwise_moments(points: np.ndarray) -> Moments:
    """`points` is (people, items), with NaN for a missing answer.

    >>> pairwise_moments(np.array([[1, 2], [2, 4], [3, 6], [9, np.nan]])).correlation[0, 1].round(9)
    np.float64(1.0)
    """
    missing = np.isnan(points)
    has_gap = missing.any(axis=1)
    # Moving each item near zero keeps the sums of squares from swallowing the variance.
    origin = np.fmax.reduce(points[:1000], axis=0, initial=-np.inf)
    origin[np.isinf(origin)] = 0
    shifted = points - origin
    shifted[missing] = 0
    products = shifted.T @ shifted
    # [i, j] sums item i over those who answered j: everyone, less the few who skipped j.
    skipped, partial = missing[has_gap].astype(float), shifted[has_gap]
    sums = shifted.sum(axis=0)[:, None] - partial.T @ skipped
    squares = products.diagonal()[:, None] - (partial**2).T @ skipped
    gaps = skipped.sum(axis=0)
    counts = len(points) - gaps[:, None] - gaps + skipped.T @ skipped
    with np.errstate(divide="ignore", invalid="ignore"):
        degrees = np.where(counts > 1, counts - 1, np.nan)
        covariance = (products - sums * sums.T / counts) / degrees
        variance = (squares - sums**2 / counts) / degrees
        variance[variance <= NO_VARIANCE] = np.nan
        correlation = np.clip(covariance / np.sqrt(variance * variance.T), -1, 1)
        means = origin + sums.diagonal() / np.where(counts > 0, counts, np.nan).diagonal()
    return Moments(means, covariance, correlation, counts)
