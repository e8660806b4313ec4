"""From regressions on contrasts to the probabilities of options."""

import numpy as np

STEPS = 6
# Each step is damped and bounded, since gains and intercepts move together.
DAMPING = 0.7
MOST_CHANGE = 1.5


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities from (..., classes, people)."""
    odds = logits - logits.max(axis=-2, keepdims=True)
    # The floor keeps clear of subnormal numbers, which are very slow.
    np.exp(np.maximum(odds, -40, out=odds), out=odds)
    return np.divide(odds, odds.sum(axis=-2, keepdims=True), out=odds)


def gains(scores: np.ndarray, expected: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How strongly each contrast must tilt the odds for the tilt to deliver what was regressed.

    `scores` is (questions, contrasts, classes), and `expected` (questions, contrasts, people) is
    each person's regressed score. It is already shrunk, and no answer enters here, so the link
    cannot overfit.
    """
    squared = expected**2
    gain = 1 / (1 - np.minimum(squared.mean(axis=2), 0.9))
    offsets = np.log(shares)
    for _ in range(STEPS):
        tilts = (scores * gain[:, :, None]).transpose(0, 2, 1) @ expected
        chances = softmax(tilts + offsets[:, :, None])
        offsets += np.log(shares / chances.mean(axis=2))
        delivered = scores @ chances
        slope = np.vecdot(squared, scores**2 @ chances - delivered**2)
        step = DAMPING * np.vecdot(expected, expected - delivered) / np.maximum(slope, 1e-6)
        gain = np.clip(gain + step, gain / MOST_CHANGE, gain * MOST_CHANGE)
    return gain


def intercepts(tilts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Make the mean probabilities of (questions, classes, people) equal the answer shares."""
    offsets = np.log(shares)
    for _ in range(STEPS):
        offsets += np.log(shares / softmax(tilts + offsets[:, :, None]).mean(axis=2))
    return offsets
