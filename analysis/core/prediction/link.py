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
# No odds are further apart than exp(2 LOGIT_RANGE). Subnormal numbers are very slow.
LOGIT_RANGE = 20.0


def softmax(logits: np.ndarray) -> np.ndarray:
    """exp(logit) / sum(exp(logit)) over the classes of (..., classes, people)."""
    odds = np.exp(_within_range(logits))
    return np.divide(odds, odds.sum(axis=-2, keepdims=True), out=odds)


def _within_range(logits: np.ndarray) -> np.ndarray:
    """Logits for the same probabilities, with each person's largest at 0."""
    shifted = logits - logits.max(axis=-2, keepdims=True)
    return shifted.clip(-2 * LOGIT_RANGE, 0, out=shifted)


def _odds(logits: np.ndarray) -> np.ndarray:
    """The softmax before it is normalised. It overwrites `logits`, which seldom need a shift."""
    if logits.max() > LOGIT_RANGE or logits.min() < -LOGIT_RANGE:
        logits = _within_range(logits)
    return np.exp(logits, out=logits)


def gains(scores: np.ndarray, m: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The gains g at which the probabilities imply the scores that the regression predicted.

    `scores` is S, (questions, contrasts, classes), and `m` is (questions, contrasts, people).
    With E_i and Var_i taken over person i's probabilities, each g_c solves

        sum_i m_ci (m_ci - E_i[S_c]) = 0

    by damped Newton steps with the derivative sum_i m_ci^2 Var_i[S_c], from 1 / (1 - mean(m_c^2)).
    The regression has already shrunk m, and nobody's answer enters here, so this cannot overfit.
    """
    questions, _, people = m.shape
    m_squared = m**2
    sum_of_squares = m_squared.sum(axis=2)
    gain = 1 / (1 - np.minimum(sum_of_squares / people, 0.9))
    # With the intercepts as the weights of a constant, one product gives the logits.
    predictors = np.concatenate([np.ones((questions, 1, people), m.dtype), m], axis=1)
    weights = np.concatenate([np.log(shares)[:, None], scores], axis=1)
    a, slopes = weights[:, 0], weights[:, 1:]
    squared_scores, counts = scores**2, shares * people
    every_class, everyone = np.ones_like(shares[:1]), predictors[0, 0]
    for _ in range(STEPS):
        np.multiply(scores, gain[:, :, None], out=slopes)
        p = _odds(weights.mT @ predictors)
        p /= every_class @ p
        a += np.log(counts / (p @ everyone))
        implied, variance = scores @ p, squared_scores @ p
        gap = sum_of_squares - np.vecdot(m, implied)
        variance -= np.square(implied, out=implied)
        step = DAMPING * gap / np.maximum(np.vecdot(m_squared, variance), 1e-6)
        gain = (gain + step).clip(gain / MOST_CHANGE, gain * MOST_CHANGE)
    return gain


def intercepts(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The intercepts at which the mean probabilities equal the answer shares.

    `logits` is (questions, classes, people). Each step is one of iterative proportional fitting:
    a_k += log(share_k / mean_i(p_ik)). That only rescales each class's odds, by a factor f_k.
    """
    odds = _odds(logits + np.log(shares)[:, :, None])
    counts, f = shares * logits.shape[2], np.ones_like(shares)
    for _ in range(STEPS):
        f = counts / np.matvec(odds, 1 / np.vecmat(f, odds))
    return np.log(shares * f)
