"""From a method's raw answers to estimates and 95% intervals that hold on unseen texts."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.metrics import Z_95
from analysis.core.text.labels import Label
from analysis.core.text.storage import storable

COVERAGE = 0.95
# About this many numbers are fitted to the held-out answers, which makes their errors look small.
FITTED_ON_ERRORS = 4
# A text shorter than this percentile of the corpus is pulled towards the average.
SHORT_PERCENTILE = 5


@storable("Calibration")
@dataclass(frozen=True)
class Calibration:
    """A line through held-out answers: on the scale for scores, in log odds for two classes."""

    label: Label
    centre: float
    line: np.ndarray  # intercept and slope
    covariance: np.ndarray
    margin: float
    margin_without_text: float
    short: float

    @classmethod
    def fit(
        cls, label: Label, raw: np.ndarray, actual: np.ndarray, words: np.ndarray, *, trusted: bool
    ) -> Self:
        """`trusted` answers are believed to be on the right scale until the data say otherwise."""
        centred = raw - raw.mean()
        variance = max(actual.var(), 1e-3 if label.classes else 1e-12)
        unit = 1 / variance if label.classes else 1.0
        if trusted:
            prior_slope, prior_spread = unit, unit * (0.35 if label.classes else 0.2)
        else:
            prior_slope = 0.0
            prior_spread = 0.4 * unit * math.sqrt(variance) / max(centred.std(), 1e-9)
        line, covariance = _fit_line(label, centred, actual, variance, prior_slope, prior_spread)
        if line[1] < 0:  # worse than guessing, which is chance and not a reason to turn it round
            line, covariance = _fit_line(label, centred * 0, actual, variance, 0.0, 1e-9)
        return cls(
            label,
            float(raw.mean()),
            line,
            covariance,
            margin=_conformal_margin(actual - line[0] - line[1] * centred),
            margin_without_text=_conformal_margin(actual - actual.mean()),
            short=max(float(np.percentile(words, SHORT_PERCENTILE)), 1),
        )

    def apply(self, raw: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(texts, 3): estimate, low, high. For two classes all three are probabilities."""
        weight = np.minimum(words / self.short, 1) ** 0.5
        design = np.column_stack([np.ones(len(raw)), (raw - self.centre) * weight])
        middle = design @ self.line
        if self.label.classes:
            margin = Z_95 * np.sqrt(np.einsum("ij,jk,ik->i", design, self.covariance, design))
        else:
            margin = weight * self.margin + (1 - weight) * self.margin_without_text
            middle = middle.clip(self.label.low, self.label.high)
        estimates = np.column_stack([middle, middle - margin, middle + margin])
        if self.label.classes:
            return sigmoid(estimates).clip(0.001, 0.999)
        return estimates.clip(self.label.low, self.label.high) if self.label.bounded else estimates


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _fit_line(
    label: Label,
    raw: np.ndarray,
    actual: np.ndarray,
    variance: float,
    prior_slope: float,
    prior_spread: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method, with a normal prior on the slope."""
    design = np.column_stack([np.ones(len(raw)), raw])
    prior = np.array([0.0, prior_slope])
    precision = np.diag([1.0 if label.classes else 0.0, prior_spread**-2])
    line = np.zeros(2)
    for _ in range(25 if label.classes else 1):
        if label.classes:
            fitted = sigmoid(design @ line)
            curvature, pull = fitted * (1 - fitted), actual - fitted
        else:
            curvature, pull = np.full(len(raw), 1 / variance), actual / variance
        covariance = np.linalg.inv((design.T * curvature) @ design + precision)
        line = line + covariance @ (design.T @ pull - precision @ (line - prior))
    return line, covariance


def _conformal_margin(errors: np.ndarray) -> float:
    """The size of error that a new text stays within, 95 times in 100."""
    rank = math.ceil((len(errors) + 1) * COVERAGE)
    margin = np.sort(np.abs(errors))[min(rank, len(errors)) - 1]
    return float(margin * (1 + FITTED_ON_ERRORS / len(errors)))
