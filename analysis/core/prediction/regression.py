"""Bayesian linear regression, averaged over priors, for many outcomes at once.

For n people with centred columns X, whose cross-products are X'X = V diag(lambda) V', the model is

    y = X w + e,    e ~ N(0, sigma^2 I),    w ~ N(0, sigma^2 V diag(d) V'),

with p(sigma^2) proportional to 1 / sigma^2. Each choice of the variances d is a dense prior, which
spreads the signal over all columns as ridge regression does. Each dense prior also has a variant
per column, in which that one coefficient has the further variance sigma^2 tau.

The result is the mean of all these posteriors, weighted by prior probability times marginal
likelihood (Bayesian model averaging; Hoeting, Madigan, Raftery and Volinsky, 1999). One
eigendecomposition gives them all in closed form.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

# Signal variance over noise variance.
STRENGTHS = np.array([0.0002, 0.0015, 0.006, 0.02, 0.05, 0.12, 0.3, 0.8, 3.0])
STRENGTH_LOG_SD = 1.5
# The prior probability reserved for the lowest strength, which stands in for no association.
NO_LINK = 0.25
# Coefficients have the prior covariance S ** power, where S is the columns' correlation matrix.
POWERS = np.array([0.0, 1.0])
# tau, and the prior probability that one column stands out, per unit of typical strength.
SINGLE_VARIANCE = 0.04
SINGLE_PER_STRENGTH = 8
# Only the columns that go most with an outcome are tried as the one that stands out.
CANDIDATES = 4


@dataclass(frozen=True)
class Spectrum:
    """The eigendecomposition of X'X, and each dense prior's variances along its eigenvectors."""

    people: int
    eigenvalues: np.ndarray  # lambda, (directions,)
    eigenvectors: np.ndarray  # V, (columns, directions)
    variances: np.ndarray  # d, (priors, directions)

    @classmethod
    def of(cls, x: np.ndarray) -> Self:
        """Each d is scaled so that sum(d lambda) / n is one of STRENGTHS."""
        people, is_wide = len(x), x.shape[1] > len(x)
        # XX' has the same eigenvalues above zero. Its eigenvectors U give V = X'U / sqrt(lambda).
        gram = x @ x.T if is_wide else x.T @ x
        eigenvalues, eigenvectors = np.linalg.eigh(gram.astype(np.float64))
        kept = eigenvalues >= 1e-6 * eigenvalues[-1]
        eigenvalues, eigenvectors = np.maximum(eigenvalues[kept], 1e-6), eigenvectors[:, kept]
        if is_wide:
            eigenvectors = x.T @ (eigenvectors / np.sqrt(eigenvalues)).astype(np.float32)
        shapes = (eigenvalues / people) ** POWERS[:, None]
        shapes /= np.maximum(shapes @ eigenvalues / people, 1e-3)[:, None]
        variances = (STRENGTHS[:, None, None] * shapes).reshape(-1, len(eigenvalues))
        return cls(
            people, *(part.astype(np.float32) for part in (eigenvalues, eigenvectors, variances))
        )

    @cached_property
    def diagonal(self) -> np.ndarray:
        """Of X'X: each column's sum of squares."""
        return self.eigenvectors**2 @ self.eigenvalues

    @cached_property
    def precisions(self) -> np.ndarray:
        """h, (priors, columns): the posterior precision of a coefficient that is singled out."""
        return (self.unexplained * self.eigenvalues) @ self.eigenvectors.T**2 + 1 / SINGLE_VARIANCE

    @cached_property
    def unexplained(self) -> np.ndarray:
        """u = 1 / (1 + d lambda), (priors, directions): the share of variance that is noise."""
        return 1 / (1 + self.variances * self.eigenvalues)

    @cached_property
    def shrinkage(self) -> np.ndarray:
        """d u, (priors, directions)."""
        return self.variances * self.unexplained

    @cached_property
    def log_penalty(self) -> np.ndarray:
        """sum(log u) / 2, (priors, 1): the part of log BF that is the same for every outcome."""
        return np.log(self.unexplained).sum(axis=1, keepdims=True) / 2

    @cached_property
    def by_chance(self) -> np.ndarray:
        """(priors, 1): the mean Bayes factor for singling out a column that has no link."""
        factors = np.sqrt(np.e / SINGLE_VARIANCE / self.precisions)
        return np.minimum(factors.mean(axis=1, keepdims=True), 1)


def log_priors(typical: np.ndarray) -> np.ndarray:
    """The log probability of each dense prior, (outcomes, priors).

    It is log-normal in the strength, centred on each outcome's `typical` strength, with NO_LINK
    set aside for the lowest.
    """
    distance = (np.log(STRENGTHS)[:, None] - np.log(typical)) / STRENGTH_LOG_SD
    weights = np.exp(-0.5 * distance.clip(-5, 5) ** 2)
    weights *= (1 - NO_LINK) / weights.sum(axis=0)
    weights[0] += NO_LINK
    return np.log(weights / len(POWERS), dtype=np.float32).repeat(len(POWERS), axis=0).T


def regress(
    spectrum: Spectrum, xty: np.ndarray, yty: np.ndarray, typical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior mean coefficients, (outcomes, columns), and log Bayes factors against w = 0.

    `xty` is X'y, (outcomes, columns). `yty` is y'y, and `typical` the strength to expect, for each
    outcome. With z = V'X'y and u = 1 / (1 + d lambda), a dense prior gives

        E[w] = V (d u z)
        r = 1 - sum(d u z^2) / y'y
        log BF = sum(log u) / 2 - (n - 1) / 2 log r.

    Singling out column j is a rank-one update, as in Tipping and Faul (2003). With v_j for row j
    of V,

        q_j = sum(v_j u z),    h_j = sum(v_j^2 u lambda) + 1 / tau,    b_j = q_j / h_j.

    Coefficient j gains b_j, the dense part becomes V (d u (z - lambda v_j b_j)), and log BF gains

        -(n - 1) / 2 log(1 - q_j b_j / (r y'y)) - log(tau h_j) / 2.

    For a column that is not among the CANDIDATES, b_j is taken to be 0, and q_j^2 / h_j to be as
    chance would have it.
    """
    p_single = np.minimum(SINGLE_PER_STRENGTH * typical, 0.5, dtype=np.float32)
    V, u, shrinkage = spectrum.eigenvectors, spectrum.unexplained, spectrum.shrinkage
    outcomes, columns = xty.shape
    yty, z = yty.astype(np.float32), np.asarray(xty, np.float32) @ V
    # The priors come first and the outcomes last, since NumPy is slow along a short last axis.
    r = (1 - shrinkage @ (z**2).T / yty).clip(1e-4, 1)
    half_df = (spectrum.people - 1) / 2
    log_dense = log_priors(typical).T + spectrum.log_penalty - half_df * np.log(r)

    # Single out each candidate under each dense prior: (priors, candidates, outcomes).
    count = min(CANDIDATES, columns)
    chosen = (xty**2 / (spectrum.diagonal + 1)).argpartition(-count, axis=1)[:, -count:].T
    rows, h = V.take(chosen, axis=0), spectrum.precisions.take(chosen, axis=1)
    q = (u @ (rows * z).reshape(count * outcomes, -1).T).reshape(h.shape)
    b = q / h
    explained = (q * b / (yty * r)[:, None]).clip(0, 0.999)
    log_single = -half_df * np.log(1 - explained) - 0.5 * np.log(h * SINGLE_VARIANCE)
    log_single += (log_dense + np.log(p_single / columns))[:, None]
    log_dense += np.log(1 - p_single + p_single * ((1 - count / columns) * spectrum.by_chance))

    # Average the posterior means, weighting each by its posterior probability.
    best = np.maximum(log_dense.max(axis=0), log_single.max(axis=(0, 1)))
    # The floor keeps the weights clear of subnormal numbers, which are very slow.
    single_weights = np.exp((log_single - best).clip(-40, 0))
    weights = np.exp((log_dense - best).clip(-40, 0)) + single_weights.sum(axis=1)
    total = weights.sum(axis=0)
    b *= single_weights
    rows *= (b.reshape(len(b), -1).T @ (shrinkage * spectrum.eigenvalues)).reshape(rows.shape)
    mean = ((weights.T @ shrinkage) * z - rows.sum(axis=0)) @ V.T
    mean[np.arange(outcomes), chosen] += b.sum(axis=0)
    return mean / total[:, None], best + np.log(total)
