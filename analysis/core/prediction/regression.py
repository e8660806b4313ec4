"""Bayesian linear regression, averaged over priors, for many outcomes at once.

Each prior has a part spread over all columns, which may follow the columns' correlations, and
may single out one column. One eigendecomposition gives every posterior in closed form.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Signal variance over noise variance.
STRENGTHS = np.array([0.0002, 0.0015, 0.006, 0.02, 0.05, 0.12, 0.3, 0.8, 3.0])
STRENGTH_LOG_SD = 1.5
# The belief set aside for the lowest strength, which is as good as no link.
NO_LINK = 0.25
# Coefficients have the prior covariance S ** power, where S is the columns' correlation matrix.
POWERS = np.array([0.0, 1.0])
# The prior of a column that stands out, and how the chance of there being one grows with strength.
SINGLE_VARIANCE = 0.04
SINGLE_PER_STRENGTH = 8


@dataclass(frozen=True)
class Spectrum:
    """The cross-products of centred columns, and what each prior makes of them."""

    people: int
    values: np.ndarray  # (directions,)
    vectors: np.ndarray  # (columns, directions)
    variances: np.ndarray  # (priors, directions)

    @classmethod
    def of(cls, gram: np.ndarray, people: int) -> Self:
        values, vectors = np.linalg.eigh(gram.astype(np.float64))
        values = np.maximum(values, 1e-6)
        shapes = (values / people) ** POWERS[:, None]
        shapes /= np.maximum(shapes @ values / people, 1e-3)[:, None]
        variances = (STRENGTHS[:, None, None] * shapes).reshape(-1, len(values))
        return cls(people, *(part.astype(np.float32) for part in (values, vectors, variances)))

    @property
    def unexplained(self) -> np.ndarray:
        """(priors, directions): how much of an outcome each prior leaves to noise."""
        return 1 / (1 + self.variances * self.values)


def log_priors(typical: np.ndarray) -> np.ndarray:
    """(outcomes, priors): belief in each strength, given the strength typical of each outcome."""
    distance = np.log(np.repeat(STRENGTHS, len(POWERS)) / typical[:, None]) / STRENGTH_LOG_SD
    weights = np.exp(-0.5 * np.minimum(distance**2, 25))
    weights *= (1 - NO_LINK) / weights.sum(axis=1, keepdims=True)
    weights[:, : len(POWERS)] += NO_LINK / len(POWERS)
    return np.log(weights).astype(np.float32)


def regress(
    spectrum: Spectrum, sums: np.ndarray, squares: np.ndarray, typical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior mean coefficients, (outcomes, columns), and log Bayes factors against no link.

    `sums` is (outcomes, columns) of cross-products with the outcomes, `squares` their sums of
    squares, and `typical` the strength of link to expect of each.
    """
    single = np.minimum(SINGLE_PER_STRENGTH * typical, 0.5)
    vectors, left = spectrum.vectors, spectrum.unexplained
    outcomes, columns = sums.shape
    squares = squares.astype(np.float32)[:, None]
    turned = sums.astype(np.float32) @ vectors
    shrinkage = spectrum.variances * left
    residual = np.maximum(1 - turned**2 @ shrinkage.T / squares, 1e-4)
    half = (spectrum.people - 1) / 2
    spread_only = log_priors(typical) + 0.5 * np.log(left).sum(axis=1) - half * np.log(residual)

    # What each column adds to each spread prior: (outcomes, priors, columns).
    precision = (left * spectrum.values) @ (vectors**2).T + 1 / SINGLE_VARIANCE
    reach = ((turned[:, None] * left).reshape(-1, columns) @ vectors.T).reshape(
        outcomes, -1, columns
    )
    extra = reach / precision
    explained = np.minimum(reach * extra / (squares * residual)[:, :, None], 0.999)
    with_single = -half * np.log(1 - explained) - 0.5 * np.log(precision * SINGLE_VARIANCE)
    with_single += (spread_only + np.log(single / columns, dtype=np.float32)[:, None])[:, :, None]
    spread_only += np.log1p(-single, dtype=np.float32)[:, None]

    best = np.maximum(spread_only.max(axis=1), with_single.max(axis=(1, 2)))
    # The floor keeps the weights clear of subnormal numbers, which are very slow.
    single_weights = np.exp(np.maximum(with_single - best[:, None, None], -40))
    weights = np.exp(np.maximum(spread_only - best[:, None], -40)) + single_weights.sum(axis=2)
    total = weights.sum(axis=1)
    extra *= single_weights
    taken = (extra.reshape(-1, columns) @ vectors).reshape(extra.shape)
    spread = (weights @ shrinkage) * turned
    spread -= np.einsum("opd,pd->od", taken, shrinkage * spectrum.values)
    return (spread @ vectors.T + extra.sum(axis=1)) / total[:, None], best + np.log(total)
