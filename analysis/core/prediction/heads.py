"""The live model's part for one outcome: from the features to a prediction for each person."""

from dataclasses import dataclass

import numpy as np

from analysis.core.prediction.link import softmax

# Every prediction is mixed with this much of the answer shares, so that no answer is ruled out.
HEDGE = 0.02


@dataclass(frozen=True)
class Logit:
    """P(class | x) = (1 - HEDGE) softmax(a + W x) + HEDGE shares."""

    weights: np.ndarray  # (classes, features + 1); the last column is the intercept
    baseline: np.ndarray  # the answer shares

    def predict(self, values: np.ndarray) -> np.ndarray:
        """(people, classes)."""
        logits = (self.weights[:, :-1] @ values.T + self.weights[:, -1:]).astype(np.float64)
        return (1 - HEDGE) * softmax(logits).T + HEDGE * self.baseline

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """What a prediction can lean towards: the share and the slopes of each."""
        return self.baseline, self.weights[:, :-1]


@dataclass(frozen=True)
class Linear:
    """E[y | x] = a + w x, kept from `low` to `high`."""

    weights: np.ndarray  # (features + 1,); the last is the intercept
    mean: float
    low: float
    high: float

    @property
    def baseline(self) -> np.ndarray:
        return np.array([self.mean])

    def predict(self, values: np.ndarray) -> np.ndarray:
        """(people, 1)."""
        return np.clip(values @ self.weights[:-1] + self.weights[-1], self.low, self.high)[:, None]

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """A lower value, then a higher one."""
        return np.full(2, 0.5), np.outer([-1, 1], self.weights[:-1])


Head = Logit | Linear
