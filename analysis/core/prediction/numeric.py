"""A number or a scale's score as something to predict. It is never cut into classes."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from analysis.core.prediction.targets import MIN_PEOPLE, Target
from surveys.core.question import Question

# On each side of the median, a value is far out beyond this many times the distance that nine in
# ten of that side's values stay within. For normal values, that is 4.9 standard deviations.
FAR_OUT = 3
# So that a sum of squares stays finite.
LARGEST = 1e100


@dataclass(frozen=True)
class NumericTarget:
    question: Question
    # What was asked: the question itself, or a scale's items.
    asked: Sequence[Question]
    given: np.ndarray  # per person; NaN is missing
    grouping: ClassVar[str] = ""

    @classmethod
    def of(cls, question: Question, values: np.ndarray, asked: Sequence[Question] = ()) -> Self:
        given = np.clip(np.where(np.isfinite(values), values, np.nan), -LARGEST, LARGEST)
        return cls(question, asked or [question], given)

    @cached_property
    def values(self) -> np.ndarray:
        """With far-out values winsorised, or one age of 350 would decide every sum of squares.

        The fences are those of its own people, so `take(train)` owes nothing to held-out rows.
        """
        return np.clip(self.given, *fences(self.given[self.answered]))

    @property
    def capped(self) -> int:
        return int(np.count_nonzero((self.values != self.given)[self.answered]))

    @property
    def answered(self) -> np.ndarray:
        return ~np.isnan(self.given)

    @cached_property
    def trainable(self) -> bool:
        known = self.values[self.answered]
        # Means of the same points in another order can differ in their last digits.
        return len(known) >= MIN_PEOPLE and bool(known.std() > 1e-12 * np.abs(known).max())

    @cached_property
    def standardised(self) -> np.ndarray:
        """z-scores, with 0 for a missing value."""
        return np.nan_to_num((self.values - np.nanmean(self.values)) / np.nanstd(self.values))

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, given=self.given[rows])

    def losses(self, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Squared errors of (rows, 1) predictions, as shares of the variance."""
        return ((self.values[rows] - predictions[:, 0]) / np.nanstd(self.values)) ** 2

    def limits(self) -> tuple[float, float]:
        """What a prediction stays within. The observed extremes would give away two answers."""
        low, high = self.question.minimum, self.question.maximum
        if low is None:
            low = -math.inf if (self.values < 0).any() else 0
        return low, math.inf if high is None else high

    def fingerprint(self, inputs: str) -> str:
        """Identify the work. `inputs` stands for the items, seed and settings."""
        described = f"{inputs} {self.limits()}".encode()
        return hashlib.blake2b(described + self.given.tobytes(), digest_size=16).hexdigest()


Outcome = Target | NumericTarget


def fences(values: np.ndarray) -> tuple[float, float]:
    """Beyond these a value is far out. Each side has its own, so skew and many zeros are kept.

    >>> fences(np.array([*range(18, 58), 350]))
    (-16.0, 92.0)
    """
    middle = np.median(values) if len(values) else 0
    below, above = (
        FAR_OUT * np.quantile(side, 0.9, method="lower") if len(side) else 0
        for side in (middle - values[values < middle], values[values > middle] - middle)
    )
    return float(middle - below), float(middle + above)
