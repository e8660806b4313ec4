"""Exploratory factor analysis of a correlation matrix."""

from dataclasses import dataclass

import numpy as np

MOST_ITERATIONS = 500
TOLERANCE = 1e-6
RANDOM_SAMPLES = 100
CHANCE_PERCENTILE = 95
MOST_OBLIQUE_ITERATIONS = 5000


@dataclass(frozen=True)
class Scree:
    eigenvalues: np.ndarray  # largest first
    by_chance: np.ndarray  # what 95% of samples of unrelated items stay below

    @property
    def suggested(self) -> int:
        """How many leading eigenvalues exceed those of random data."""
        return int(np.cumprod(self.eigenvalues > self.by_chance).sum())


def parallel_analysis(correlation: np.ndarray, people: int, *, seed: int) -> Scree:
    """Compare the eigenvalues with those of random data (Horn, 1965). It needs people > items.

    Random correlation matrices are drawn directly (Bartlett's decomposition), so the cost does
    not depend on the number of people.
    """
    items, rng = len(correlation), np.random.default_rng(seed)
    drawn = []
    for _ in range(RANDOM_SAMPLES):
        root = np.tril(rng.standard_normal((items, items)), -1)
        np.fill_diagonal(root, np.sqrt(rng.chisquare(people - 1 - np.arange(items))))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        drawn.append(np.linalg.eigvalsh(root @ root.T))
    by_chance = np.percentile(drawn, CHANCE_PERCENTILE, axis=0)
    return Scree(np.linalg.eigvalsh(correlation)[::-1], by_chance[::-1])


def extract_factors(correlation: np.ndarray, factors: int) -> np.ndarray:
    """(items, factors) of unrotated loadings, by iterated principal axes.

    Each round puts the communalities h^2 on the diagonal of the correlation matrix, takes the
    loadings L = V sqrt(lambda) from its leading eigenpairs, and sets h_i^2 = sum_j L_ij^2.
    It converges on the least-squares solution, which R's psych calls minres.
    """
    reduced = correlation.copy()
    communalities = np.abs(correlation - np.eye(len(correlation))).max(axis=1)
    for _ in range(MOST_ITERATIONS):
        np.fill_diagonal(reduced, communalities)
        values, vectors = np.linalg.eigh(reduced)
        loadings = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :factors]
        previous, communalities = communalities, np.minimum((loadings**2).sum(axis=1), 1)
        if np.abs(communalities - previous).max() < TOLERANCE:
            break
    return loadings


def varimax(loadings: np.ndarray) -> np.ndarray:
    """Rotate to maximise sum_j var_i(L_ij^2), with rows scaled to length 1 (Kaiser, 1958).

    Each round takes the rotation U V' from the SVD of the criterion's gradient. The factors are
    returned largest first, each signed so that its loadings have a positive sum.
    """
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    normalised = loadings / np.where(lengths > 0, lengths, 1)
    rotation = np.eye(loadings.shape[1])
    for _ in range(MOST_ITERATIONS):
        L = normalised @ rotation
        u, _values, vt = np.linalg.svd(normalised.T @ (L**3 - L * (L**2).mean(0)))
        previous, rotation = rotation, u @ vt
        if np.abs(rotation - previous).max() < TOLERANCE:
            break
    rotated = loadings @ rotation
    rotated *= np.where(rotated.sum(axis=0) < 0, -1, 1)
    return rotated[:, np.argsort(-(rotated**2).sum(axis=0), kind="stable")]


def oblimin(loadings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pattern and the factors' correlations, by direct oblimin with gamma 0 (quartimin).

    It minimises sum_i sum_{j < k} L_ij^2 L_ik^2 for L = A (T')^-1, where T has columns of length 1,
    and the correlations are T'T. Rows are not scaled, as in R's psych. The search is by gradient
    projection (Jennrich, 2002) from the varimax solution, whose order and signs carry over.
    """
    start = varimax(loadings)

    def criterion(rotation: np.ndarray) -> tuple[float, np.ndarray]:
        inverse = np.linalg.inv(rotation)
        L = start @ inverse.T
        others = (L**2).sum(axis=1, keepdims=True) - L**2
        gradient = -(L.T @ (L * others) @ inverse).T
        return (L**2 * others).sum() / 4, gradient - rotation * (rotation * gradient).sum(axis=0)

    rotation, step = np.eye(start.shape[1]), 1.0
    value, gradient = criterion(rotation)
    for _ in range(MOST_OBLIQUE_ITERATIONS):
        if (slope := (gradient**2).sum()) < TOLERANCE**2:
            break
        tried = rotation - step * gradient
        tried /= np.linalg.norm(tried, axis=0)
        if value - (found := criterion(tried))[0] > step * slope / 2:
            rotation, (value, gradient), step = tried, found, 2 * step
        else:
            step /= 2
    return start @ np.linalg.inv(rotation).T, rotation.T @ rotation


def match_factors(loadings: np.ndarray, scale_of_item: np.ndarray, scales: int) -> list[int]:
    """For each scale, numbered from 0, a factor of its own: the strongest matches go first.

    >>> match_factors(np.array([[0.1, 0.7], [0.6, 0.2]]), np.array([0, 1]), 2)
    [1, 0]
    """
    strength = np.array([(loadings[scale_of_item == s] ** 2).mean(axis=0) for s in range(scales)])
    matches = [0] * scales
    for _ in range(scales):
        scale, factor = np.unravel_index(strength.argmax(), strength.shape)
        matches[scale] = int(factor)
        strength[scale, :] = strength[:, factor] = -1
    return matches
