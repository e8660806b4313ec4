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
        """h, (columns, priors): the posterior precision of a coefficient that is singled out."""
        return self.eigenvectors**2 @ (self.unexplained * self.eigenvalues).T + 1 / SINGLE_VARIANCE

    @cached_property
    def unexplained(self) -> np.ndarray:
        """u = 1 / (1 + d lambda), (priors, directions): the share of variance that is noise."""
        return 1 / (1 + self.variances * self.eigenvalues)


def log_priors(typical: np.ndarray) -> np.ndarray:
    """The log probability of each dense prior, (outcomes, priors).

    It is log-normal in the strength, centred on each outcome's `typical` strength, with NO_LINK
    set aside for the lowest.
    """
    distance = np.log(np.repeat(STRENGTHS, len(POWERS)) / typical[:, None]) / STRENGTH_LOG_SD
    weights = np.exp(-0.5 * np.minimum(distance**2, 25))
    weights *= (1 - NO_LINK) / weights.sum(axis=1, keepdims=True)
    weights[:, : len(POWERS)] += NO_LINK / len(POWERS)
    return np.log(weights).astype(np.float32)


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
    p_single = np.minimum(SINGLE_PER_STRENGTH * typical, 0.5)
    V, u = spectrum.eigenvectors, spectrum.unexplained
    outcomes, columns = xty.shape
    yty = yty.astype(np.float32)[:, None]
    z = xty.astype(np.float32) @ V
    shrinkage = spectrum.variances * u
    r = np.maximum(1 - z**2 @ shrinkage.T / yty, 1e-4)
    half_df = (spectrum.people - 1) / 2
    log_dense = log_priors(typical) + 0.5 * np.log(u).sum(axis=1) - half_df * np.log(r)

    # Single out each candidate under each dense prior: (outcomes, candidates, priors).
    count = min(CANDIDATES, columns)
    chosen = np.argpartition(xty**2 / (spectrum.diagonal + 1), -count, axis=1)[:, -count:]
    rows, h = V[chosen], spectrum.precisions[chosen]
    q = ((rows * z[:, None]).reshape(outcomes * count, -1) @ u.T).reshape(h.shape)
    b = q / h
    explained = np.minimum(q * b / (yty * r)[:, None], 0.999)
    log_single = -half_df * np.log(1 - explained) - 0.5 * np.log(h * SINGLE_VARIANCE)
    log_single += (log_dense + np.log(p_single / columns, dtype=np.float32)[:, None])[:, None]
    by_chance = np.minimum(np.sqrt(np.e / SINGLE_VARIANCE / spectrum.precisions).mean(axis=0), 1)
    p_single = p_single.astype(np.float32)[:, None]
    log_dense += np.log(1 - p_single + p_single * (1 - count / columns) * by_chance)

    # Average the posterior means, weighting each by its posterior probability.
    best = np.maximum(log_dense.max(axis=1), log_single.max(axis=(1, 2)))
    # The floor keeps the weights clear of subnormal numbers, which are very slow.
    single_weights = np.exp(np.maximum(log_single - best[:, None, None], -40))
    weights = np.exp(np.maximum(log_dense - best[:, None], -40)) + single_weights.sum(axis=1)
    total = weights.sum(axis=1)
    b *= single_weights
    taken = b.reshape(outcomes * count, -1) @ (shrinkage * spectrum.eigenvalues)
    dense_mean = (weights @ shrinkage) * z
    dense_mean -= np.einsum("ocd,ocd->od", rows, taken.reshape(rows.shape))
    mean = dense_mean @ V.T
    mean[np.arange(outcomes)[:, None], chosen] += b.sum(axis=2)
    return mean / total[:, None], best + np.log(total)
