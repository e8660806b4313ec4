"""The online learners that scikit-learn lacks: one loop, with a rule for each.

AROW is from Crammer, Kulesza & Dredze (2009), the confidence-weighted rules from Wang, Zhao & Hoi
(2012), dual averaging from Xiao (2010), and Winnow2 from Littlestone (1988).
"""

import math
from typing import Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array, hstack

AROW, CW, SCW1, SCW2, DUAL_AVERAGING, WINNOW = range(6)
PASSES = 5
AGGRESSIVENESS = 1.0
PHI = 0.5244  # the normal quantile of the confidence asked for, 70%
L1_PENALTY = 1e-4
PROMOTION = 2.0


class OnlineLearner:
    """One linear model per class, with a diagonal covariance where the rule keeps one."""

    def __init__(self, rule: int, seed: int) -> None:
        self.rule, self.seed = rule, seed

    def fit(self, values: csr_array, classes: np.ndarray) -> Self:
        random = np.random.default_rng(self.seed)
        order = np.concatenate([random.permutation(len(classes)) for _ in range(PASSES)])
        rows = _with_intercept(values)
        # Winnow's weights start at 1 and stay positive, so it needs a threshold to beat.
        self.threshold = rows.sum() / len(classes) if self.rule == WINNOW else 0.0
        parts = rows.data, rows.indices.astype(np.intp), rows.indptr.astype(np.intp)
        self.weights = np.column_stack(
            [
                _learn(*parts, signs, order, rows.shape[1], self.rule, self.threshold)
                for signs in np.where(classes == np.unique(classes)[:, None], 1.0, -1.0)
            ]
        )
        return self

    def decision_function(self, values: csr_array) -> np.ndarray:
        return _with_intercept(values) @ self.weights - self.threshold


def _with_intercept(values: csr_array) -> csr_array:
    return hstack([values, csr_array(np.ones((values.shape[0], 1)))], format="csr")


@njit(cache=True)
def _learn(
    data: np.ndarray,
    indices: np.ndarray,
    ends: np.ndarray,
    signs: np.ndarray,
    order: np.ndarray,
    width: int,
    rule: int,
    threshold: float,
) -> np.ndarray:
    weights = np.full(width, 1.0 if rule == WINNOW else 0.0)
    variances, gradients = np.ones(width), np.zeros(width)
    for step, row in enumerate(order):
        entries, sign = range(ends[row], ends[row + 1]), signs[row]
        margin, variance = -sign * threshold, 0.0
        for entry in entries:
            at = indices[entry]
            if rule == DUAL_AVERAGING:
                weights[at] = _averaged(gradients[at], step + 1)
            margin += sign * weights[at] * data[entry]
            variance += variances[at] * data[entry] ** 2
        move, narrow = _step(rule, margin, variance)
        for entry in entries:
            at, value = indices[entry], data[entry]
            if rule == WINNOW:
                weights[at] *= PROMOTION ** (move * sign * value)
            elif rule == DUAL_AVERAGING:
                gradients[at] += move * sign * value
            else:
                weights[at] += move * sign * variances[at] * value
                variances[at] = max(variances[at] - narrow * (variances[at] * value) ** 2, 1e-9)
    if rule == DUAL_AVERAGING:
        for at in range(width):
            weights[at] = _averaged(gradients[at], len(order))
    return weights


@njit(cache=True)
def _averaged(gradient: float, steps: int) -> float:
    return math.copysign(max(abs(gradient) - L1_PENALTY * steps, 0), gradient) / math.sqrt(steps)


@njit(cache=True)
def _step(rule: int, margin: float, variance: float) -> tuple[float, float]:
    """How far to move the weights, and how much to narrow their variances."""
    if rule == WINNOW:
        return (1.0 if margin <= 0 else 0.0), 0.0
    if rule == DUAL_AVERAGING:
        return (1.0 if margin < 1 else 0.0), 0.0
    if rule == AROW:
        narrow = 1 / (variance + 1 / AGGRESSIVENESS) if margin < 1 else 0.0
        return (1 - margin) * narrow, narrow
    if margin >= PHI * math.sqrt(variance):
        return 0.0, 0.0
    scaled = PHI**2 * variance
    if rule == SCW2:
        soft = variance + 0.5 / AGGRESSIVENESS
        root = math.sqrt((scaled * margin) ** 2 + 4 * soft * scaled * (soft + scaled))
        move = (root - margin * (2 * soft + scaled)) / (2 * soft * (soft + scaled))
    else:
        zeta = 1 + PHI**2
        root = math.sqrt(margin**2 * PHI**4 / 4 + scaled * zeta)
        move = (root - margin * (1 + PHI**2 / 2)) / (variance * zeta)
        if rule == SCW1:
            move = min(move, AGGRESSIVENESS)
    pull = move * variance * PHI
    return move, move * PHI / (pull + (math.sqrt(pull**2 + 4 * variance) - pull) / 2)
