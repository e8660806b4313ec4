"""From a method's raw answers to estimates and 95% intervals that hold on unseen texts."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.metrics import Z_95
from analysis.core.text.labels import Label
from analysis.core.text.storage import storable

COVERAGE = 0.95
# About this many parameters are fitted to the held-out answers, which makes their errors look
# too small. The margin is widened to make up for that.
FITTED_ON_ERRORS = 4
# A text shorter than this percentile of the corpus is pulled towards the average.
SHORT_PERCENTILE = 5


@storable("Calibration")
@dataclass(frozen=True)
class Calibration:
    """A regression of the true labels on held-out answers: a + b (raw - centre).

    It is linear for scores, and logistic for two classes (Platt, 1999).
    """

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
        """With `trusted`, the prior is that answers need no rescaling; otherwise its slope is 0."""
        centred = raw - raw.mean()
        variance = max(actual.var(), 1e-3 if label.classes else 1e-12)
        unit = 1 / variance if label.classes else 1.0
        if trusted:
            prior_slope, prior_spread = unit, unit * (0.35 if label.classes else 0.2)
        else:
            prior_slope = 0.0
            prior_spread = 0.4 * unit * math.sqrt(variance) / max(centred.std(), 1e-9)
        line, covariance = _fit_line(label, centred, actual, variance, prior_slope, prior_spread)
        # A negative slope is put down to chance, so the answers are ignored, not reversed.
        if line[1] < 0:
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
    """The most probable line b and its covariance S, under the prior N(b0, P^-1).

    Each step of Newton's method is b += S (X'r - P (b - b0)), with S = (X'WX + P)^-1, where W is
    `curvature` and r is `residual`. For scores, one step is exact.
    """
    design = np.column_stack([np.ones(len(raw)), raw])
    prior = np.array([0.0, prior_slope])
    precision = np.diag([1.0 if label.classes else 0.0, prior_spread**-2])
    line = np.zeros(2)
    for _ in range(25 if label.classes else 1):
        if label.classes:
            fitted = sigmoid(design @ line)
            curvature, residual = fitted * (1 - fitted), actual - fitted
        else:
            curvature, residual = np.full(len(raw), 1 / variance), actual / variance
        covariance = np.linalg.inv((design.T * curvature) @ design + precision)
        line = line + covariance @ (design.T @ residual - precision @ (line - prior))
    return line, covariance


def _conformal_margin(errors: np.ndarray) -> float:
    """The size of error that a new text stays within, 95 times in 100.

    As in split conformal prediction (Lei et al., 2018), it is the ceil(0.95 (n + 1))-th smallest
    of the n absolute errors.
    """
    rank = math.ceil((len(errors) + 1) * COVERAGE)
    margin = np.sort(np.abs(errors))[min(rank, len(errors)) - 1]
    return float(margin * (1 + FITTED_ON_ERRORS / len(errors)))
