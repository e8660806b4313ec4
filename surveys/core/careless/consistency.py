"""Consistency and outlier indices: a person's answers against each other and the sample's.

`points` is (people, items), before reverse keying unless said otherwise. NaN is a missing answer
on the way in and "not computable" on the way out.
"""

from collections.abc import Sequence

import numpy as np

from surveys.core.covariances import NO_VARIANCE, Moments

# Two pairs of numbers always correlate perfectly.
MIN_PAIRS = 3


def irv(points: np.ndarray) -> np.ndarray:
    """Intra-individual response variability (Dunn et al. 2018).

    IRV = sqrt(sum((x - mean(x))^2) / (k - 1)), over a person's k answers x.

    >>> irv(np.array([[1, 3, 5], [2, 2, 2], [4, np.nan, np.nan]])).tolist()
    [2.0, 0.0, nan]
    """
    missing = np.isnan(points)
    deviations, counts = _centred(points, missing)
    return np.sqrt(_dot(deviations, deviations) / np.where(counts > 1, counts - 1, np.nan))


def row_correlation(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Pearson's r within each row, over the columns that both sides have.

    >>> row_correlation(np.array([[1.0, 2, 3], [2, 2, 2]]), np.array([[6.0, 4, 2]])).tolist()
    [-1.0, nan]
    """
    missing = np.isnan(left) | np.isnan(right)
    (left, counts), (right, _) = _centred(left, missing), _centred(right, missing)
    left_squares, right_squares = _dot(left, left), _dot(right, right)
    computable = (counts >= MIN_PAIRS) & (np.minimum(left_squares, right_squares) > NO_VARIANCE)
    spread = np.sqrt(np.where(computable, left_squares * right_squares, np.nan))
    return np.clip(_dot(left, right) / spread, -1, 1)


def person_total(points: np.ndarray, moments: Moments) -> np.ndarray:
    """The person-total correlation, r(a person's answers, the items' means) (Curran 2016)."""
    return row_correlation(points, moments.means[None, :])


def even_odd(scales: Sequence[np.ndarray]) -> np.ndarray:
    """Correlate the means of the odd and even items across scales, given as keyed points.

    This is even-odd consistency (Johnson 2005). The correlation r gets the Spearman-Brown
    correction, 2r / (1 + r), and is floored at -1. Higher is more consistent.
    """
    odd, even = (np.array([_mean(scale[:, half::2]) for scale in scales]).T for half in (0, 1))
    correlation = np.maximum(row_correlation(odd, even), -1 / 3)
    return np.maximum(2 * correlation / (1 + correlation), -1)


def strongest_pairs(moments: Moments, cutoff: float, most: int) -> np.ndarray:
    """(pairs, 2) of items that correlate beyond `cutoff`; a negative one finds antonyms."""
    first, second = np.triu_indices(len(moments.means), 1)
    strength = np.sign(cutoff) * moments.correlation[first, second]
    beyond = np.flatnonzero(strength > abs(cutoff))
    chosen = beyond[np.argsort(-strength[beyond], kind="stable")[:most]]
    return np.column_stack([first[chosen], second[chosen]])


def pair_consistency(points: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Psychometric synonyms (Meade & Craig 2012) or antonyms (Johnson 2005).

    The correlation, within a person, between the first and second items of the pairs.
    """
    return row_correlation(points[:, pairs[:, 0]], points[:, pairs[:, 1]])


class ItemDistribution:
    """A multivariate normal model of the items, for outlier distances (Meade & Craig 2012).

    With z a person's standardised answers and R the correlations of p items among n people:

        squared Mahalanobis distance   D^2 = z' R^-1 z
        shrunken precision matrix      P = ((1 - a) R + a I)^-1, where a = 2p / (n + 2p)
        shrunken distance              z' P z
        item j given the others        E[z_j] = -sum(P_jk z_k for k != j) / P_jj

    The shrinkage weight a is PerSense's own. A missing answer counts as the item's mean.
    """

    def __init__(self, moments: Moments, people: int) -> None:
        varies = moments.varies
        sds = np.sqrt(np.where(varies, moments.covariance.diagonal(), 0))
        scale = 1 / np.where(varies, sds, np.inf)
        correlation = np.nan_to_num(moments.covariance) * np.outer(scale, scale)
        eigenvalues, vectors = np.linalg.eigh(correlation)
        items = int(varies.sum())
        self.means, self.axes = moments.means, scale[:, None] * vectors
        # With no more people than items, everyone is equally far from the centre.
        self.computable = 0 < items < people - 1
        exact = 1 / np.where(eigenvalues > 1e-8, eigenvalues, np.inf)
        # Pulling the correlations towards zero keeps a small sample from fitting its own noise.
        shrinkage = 2 * max(items, 1) / (people + 2 * max(items, 1))
        shrunk = 1 / ((1 - shrinkage) * np.maximum(eigenvalues, 0) + shrinkage)
        self.weights = np.array([exact, shrunk])
        precision = (vectors * shrunk) @ vectors.T
        self.slopes = np.outer(scale, sds) * (np.eye(len(sds)) - precision / precision.diagonal())

    def compare(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Squared Mahalanobis distances, as usual and with shrunken correlations, and each answer
        as the person's other answers predict it.
        """
        deviations = (points - self.means).T
        deviations[np.isnan(deviations)] = 0
        exact, shrunk = self.weights @ (self.axes.T @ deviations) ** 2
        predicted = (self.slopes.T @ deviations).T + self.means
        return exact if self.computable else np.full(len(points), np.nan), shrunk, predicted


def _mean(points: np.ndarray) -> np.ndarray:
    missing = np.isnan(points)
    counts = points.shape[1] - missing.sum(axis=1)
    return np.where(missing, 0, points).sum(axis=1) / np.where(counts, counts, np.nan)


def _centred(values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Deviations from each row's mean with zeros in the gaps, and each row's number of values."""
    if not missing.any():
        counts = np.full(len(missing), missing.shape[1])
        return values - values.sum(axis=1, keepdims=True) / max(missing.shape[1], 1), counts
    counts = missing.shape[1] - missing.sum(axis=1)
    filled = np.where(missing, 0, values)
    filled -= (filled.sum(axis=1) / np.maximum(counts, 1))[:, None]
    filled *= ~missing
    return filled, counts


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)
