"""The link function: from regressions on contrasts to the probabilities of options.

If m_ci is person i's regressed score on contrast c, and S_ck is class k's score on it, then

    p_ik = softmax_k(a_k + sum_c g_c S_ck m_ci).

This module finds the gains g and the intercepts a.
"""

import numpy as np

STEPS = 6
# Each step is damped and bounded, since gains and intercepts move together.
DAMPING = 0.7
MOST_CHANGE = 1.5


def softmax(logits: np.ndarray) -> np.ndarray:
    """exp(logit) / sum(exp(logit)) over the classes of (..., classes, people)."""
    odds = logits - logits.max(axis=-2, keepdims=True)
    # The floor keeps clear of subnormal numbers, which are very slow.
    np.exp(np.maximum(odds, -40, out=odds), out=odds)
    return np.divide(odds, odds.sum(axis=-2, keepdims=True), out=odds)


def gains(scores: np.ndarray, m: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The gains g at which the probabilities imply the scores that the regression predicted.

    `scores` is S, (questions, contrasts, classes), and `m` is (questions, contrasts, people).
    With E_i and Var_i taken over person i's probabilities, each g_c solves

        sum_i m_ci (m_ci - E_i[S_c]) = 0

    by damped Newton steps with the derivative sum_i m_ci^2 Var_i[S_c], from 1 / (1 - mean(m_c^2)).
    The regression has already shrunk m, and nobody's answer enters here, so this cannot overfit.
    """
    m_squared = m**2
    gain = 1 / (1 - np.minimum(m_squared.mean(axis=2), 0.9))
    a = np.log(shares)
    for _ in range(STEPS):
        logits = (scores * gain[:, :, None]).transpose(0, 2, 1) @ m
        p = softmax(logits + a[:, :, None])
        a += np.log(shares / p.mean(axis=2))
        implied = scores @ p
        derivative = np.vecdot(m_squared, scores**2 @ p - implied**2)
        step = DAMPING * np.vecdot(m, m - implied) / np.maximum(derivative, 1e-6)
        gain = np.clip(gain + step, gain / MOST_CHANGE, gain * MOST_CHANGE)
    return gain


def intercepts(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The intercepts at which the mean probabilities equal the answer shares.

    `logits` is (questions, classes, people). Each step is one of iterative proportional fitting:
    a_k += log(share_k / mean_i(p_ik)).
    """
    a = np.log(shares)
    for _ in range(STEPS):
        a += np.log(shares / softmax(logits + a[:, :, None]).mean(axis=2))
    return a
