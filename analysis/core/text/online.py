"""The online learners that scikit-learn lacks: one loop, with an update rule for each.

Each sees one example x at a time, with its class y = ±1, and then updates the weights mu.
Sigma is their covariance, of which only the diagonal is kept. It starts as the identity.
m = y mu'x is the example's margin, and v = x' Sigma x is the variance of that margin.

AROW (Crammer, Kulesza and Dredze, 2009) and the confidence-weighted rules CW, SCW-I and SCW-II
(Wang, Zhao and Hoi, 2012) differ only in the alpha and beta of

    mu += alpha y Sigma x        Sigma -= beta Sigma x x' Sigma

Winnow2 (Littlestone, 1988) starts its weights at 1 and compares mu'x with a threshold theta.
After a mistake it multiplies each weight by PROMOTION^(y x).

Dual averaging (Xiao, 2010) sums the hinge loss's negative subgradients, G += y x while m < 1.
At step t its weights are sign(G) max(|G| - lambda t, 0) / sqrt(t).
"""

import math
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from analysis.core.compiling import kernel

AROW, CW, SCW1, SCW2, DUAL_AVERAGING, WINNOW = range(6)
PASSES = 5
C = 1.0  # the aggressiveness of SCW; AROW's r is 1 / C
PHI = 0.5244  # the normal quantile of the confidence asked for, 70%
LAMBDA = 1e-4  # the L1 penalty of dual averaging
PROMOTION = 2.0


class OnlineLearner:
    """One linear model per class, each trained against all the other classes."""

    def __init__(self, rule: int, seed: int) -> None:
        self.rule, self.seed = rule, seed

    def fit(self, values: csr_array, classes: np.ndarray) -> Self:
        random = np.random.default_rng(self.seed)
        order = np.concatenate([random.permutation(len(classes)) for _ in range(PASSES)])
        rows = _with_intercept(values)
        # Winnow's weights start at 1 and stay positive, so it needs a threshold to beat.
        self.threshold = rows.sum() / len(classes) if self.rule == WINNOW else 0.0
        self.weights = np.column_stack(
            [
                learn_weights(rows, signs, order, self.rule, self.threshold)
                for signs in np.where(classes == np.unique(classes)[:, None], 1.0, -1.0)
            ]
        )
        return self

    def decision_function(self, values: csr_array) -> np.ndarray:
        return _with_intercept(values) @ self.weights - self.threshold


def learn_weights(
    rows: csr_array, signs: np.ndarray, order: np.ndarray, rule: int, threshold: float
) -> np.ndarray:
    """The weights after seeing the rows in this order. `signs` holds each row's y."""
    indices, ends = rows.indices.astype(np.intp), rows.indptr.astype(np.intp)
    return _learn(rows.data, indices, ends, signs, order, rows.shape[1], rule, threshold)


def _with_intercept(values: csr_array) -> csr_array:
    return hstack([values, csr_array(np.ones((values.shape[0], 1)))], format="csr")


@kernel
def _learn(
    data: np.ndarray,
    indices: np.ndarray,
    ends: np.ndarray,
    signs: np.ndarray,
    order: np.ndarray,
    width: int,
    rule: int,
    theta: float,
) -> np.ndarray:
    mu = np.full(width, 1.0 if rule == WINNOW else 0.0)
    sigma, gradient_sums = np.ones(width), np.zeros(width)
    for t, row in enumerate(order):
        entries, y = range(ends[row], ends[row + 1]), signs[row]
        m, v = -y * theta, 0.0
        for entry in entries:
            j, x = indices[entry], data[entry]
            if rule == DUAL_AVERAGING:
                mu[j] = _dual_average(gradient_sums[j], t + 1)
            m += y * mu[j] * x
            v += sigma[j] * x**2
        alpha, beta = _step_sizes(rule, m, v)
        for entry in entries:
            j, x = indices[entry], data[entry]
            if rule == WINNOW:
                mu[j] *= PROMOTION ** (alpha * y * x)
            elif rule == DUAL_AVERAGING:
                gradient_sums[j] += alpha * y * x
            else:
                mu[j] += alpha * y * sigma[j] * x
                sigma[j] = max(sigma[j] - beta * (sigma[j] * x) ** 2, 1e-9)
    if rule == DUAL_AVERAGING:
        for j in range(width):
            mu[j] = _dual_average(gradient_sums[j], len(order))
    return mu


@kernel
def _dual_average(gradient_sum: float, t: int) -> float:
    return math.copysign(max(abs(gradient_sum) - LAMBDA * t, 0), gradient_sum) / math.sqrt(t)


@kernel
def _step_sizes(rule: int, m: float, v: float) -> tuple[float, float]:
    """Alpha and beta. For Winnow and dual averaging, alpha only says whether to update.

    AROW, if m < 1:   beta = 1 / (v + r),  alpha = (1 - m) beta

    The others update if m < phi sqrt(v). With psi = 1 + phi²/2 and zeta = 1 + phi²:

    CW:       alpha = (-m psi + sqrt(m² phi⁴ / 4 + v phi² zeta)) / (v zeta)
    SCW-I:    the same, but at most C
    SCW-II:   alpha = (-(2 m n + phi² m v) + gamma) / (2 (n² + n v phi²)),  n = v + 1 / (2C),
              gamma = phi sqrt(phi² m² v² + 4 n v (n + v phi²))
    All:      beta = alpha phi / (sqrt(u) + v alpha phi),
              sqrt(u) = (-alpha v phi + sqrt(alpha² v² phi² + 4 v)) / 2
    """
    if rule == WINNOW:
        return (1.0 if m <= 0 else 0.0), 0.0
    if rule == DUAL_AVERAGING:
        return (1.0 if m < 1 else 0.0), 0.0
    if rule == AROW:
        beta = 1 / (v + 1 / C) if m < 1 else 0.0
        return (1 - m) * beta, beta
    if m >= PHI * math.sqrt(v):
        return 0.0, 0.0
    if rule == SCW2:
        n = v + 1 / (2 * C)
        gamma = PHI * math.sqrt((PHI * m * v) ** 2 + 4 * n * v * (n + v * PHI**2))
        alpha = (gamma - (2 * m * n + PHI**2 * m * v)) / (2 * (n**2 + n * v * PHI**2))
    else:
        psi, zeta = 1 + PHI**2 / 2, 1 + PHI**2
        alpha = (math.sqrt(m**2 * PHI**4 / 4 + v * PHI**2 * zeta) - m * psi) / (v * zeta)
        if rule == SCW1:
            alpha = min(alpha, C)
    root_u = (math.sqrt((alpha * v * PHI) ** 2 + 4 * v) - alpha * v * PHI) / 2
    return alpha, alpha * PHI / (root_u + v * alpha * PHI)
