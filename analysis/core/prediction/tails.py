"""Tail probabilities that stay accurate when they are tiny, and corrections for many questions."""

import math
from collections.abc import Sequence

import numpy as np

BISECTIONS = 30
CAUCHY_MARGIN = 1.2
SMALLEST_P = 1e-300


def chance_above_zero(weights: np.ndarray, df: np.ndarray) -> np.ndarray:
    """P(sum_k weights_k X_k > 0) for independent X_k ~ chi-squared(df_k), along the last axis.

    This is the saddlepoint approximation (Kuonen, 1999). The sum has the cumulant generating
    function K(t) = -sum(df log(1 - 2 t weights)) / 2. With K'(t) = 0, w = sign(t) sqrt(-2 K(t))
    and v = t sqrt(K''(t)), the probability is 1 - Phi(w + log(v / w) / w).

    >>> chance_above_zero(np.array([1, -4.96 / 10]), np.array([1, 10])).round(2).item()  # F(1, 10)
    0.05
    """
    low = 0.5 / np.minimum(weights.min(axis=-1, keepdims=True), -1e-12)
    high = 0.5 / np.maximum(weights.max(axis=-1, keepdims=True), 1e-12)
    # K' rises with t. Searching on a log scale copes with limits of very different sizes.
    is_below_mean = (df * weights).sum(axis=-1, keepdims=True) > 0
    limit = np.where(is_below_mean, low, high)
    near, far = np.full(limit.shape, -30.0), np.zeros(limit.shape)
    for _ in range(BISECTIONS):
        middle = (near + far) / 2
        t = limit * np.exp(middle)
        slope = (df * weights / (1 - 2 * t * weights)).sum(axis=-1, keepdims=True)
        is_past = slope * limit > 0
        near, far = np.where(is_past, near, middle), np.where(is_past, middle, far)
    rest = 1 - 2 * t * weights
    w = np.sqrt(np.maximum((df * np.log(rest)).sum(axis=-1), 1e-12))
    v = np.sqrt(np.maximum((2 * df * (t * weights / rest) ** 2).sum(axis=-1), 1e-12))
    # At the mean the formula is 0 / 0.
    z = np.where(w < 0.01, 0, w + np.log(v / w) / w)
    return normal_tail(np.sign(limit[..., 0]) * z)


def normal_tail(z: np.ndarray) -> np.ndarray:
    """1 - Phi(z)."""
    return np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2


def cauchy_combination(p_values: np.ndarray, weights: np.ndarray) -> float:
    """One p-value from several that may depend on each other (Liu and Xie, 2020).

    The mean of cot(pi p), with weights that sum to 1, has a Cauchy tail. That is a limit for small
    p, and correlated tests exceed it a little at usual levels, so the result is raised by a margin.

    >>> round(cauchy_combination(np.array([1e-20, 0.7]), np.array([0.5, 0.5])) / 1e-20, 6)
    2.4
    """
    # One p-value near 1 would otherwise cancel a small one.
    cotangents = 1 / np.tan(np.pi * np.clip(p_values, SMALLEST_P, 0.99))
    return min(CAUCHY_MARGIN * float(np.arctan2(1, weights @ cotangents) / np.pi), 1)


def hommel(p_values: Sequence[float]) -> list[float]:
    """Adjust so that the chance of any false finding stays at the chosen level (Hommel, 1988).

    This is closed testing with Simes's test, which gives k p-values in rising order the p-value
    min(k p_i / i). A question's corrected p-value is the largest of any set that holds it, which
    is that of itself and some number of the weakest others.

    >>> np.round(hommel([0.01, 0.5, 0.02, 0.03]), 4).tolist()
    [0.04, 0.5, 0.045, 0.06]
    """
    given = np.array(p_values, dtype=float)
    ordered, corrected = np.sort(given), given
    for size in range(2, len(given) + 1):
        weakest = (size * ordered[-size + 1 :] / np.arange(2, size + 1)).min()
        corrected = np.maximum(corrected, np.minimum(size * given, weakest))
    return corrected.tolist()


def anytime_p(log_e: float) -> float:
    """1 / e. Without a link, it ever falls to alpha with a chance of at most alpha (Ville)."""
    return max(float(np.exp(-max(log_e, 0))), SMALLEST_P)


def e_holm(log_e_values: Sequence[float]) -> list[float]:
    """Holm's method for e-values: closed testing, in which a set's e-value is its members' mean.

    A question's corrected p-value comes from the least mean of any set that holds it, which is
    that of itself and some number of the weakest others.

    >>> np.round(e_holm(np.log([199, 1, 400])), 4).tolist()
    [0.01, 1.0, 0.005]
    """
    ordered = np.sort(log_e_values)
    weakest = np.concatenate([[-np.inf], np.logaddexp.accumulate(ordered)])
    corrected = []
    for log_e in log_e_values:
        sums = np.logaddexp(log_e, weakest[: np.searchsorted(ordered, log_e) + 1])
        corrected.append(anytime_p((sums - np.log(np.arange(len(sums)) + 1)).min()))
    return corrected
