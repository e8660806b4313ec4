"""What is estimated from a text: scores, or one of two classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.text.bags import Features
from analysis.core.text.storage import storable

LEVELS = 5


@storable("Label")
@dataclass(frozen=True)
class Label:
    """Two classes are 0 and 1. `low` and `high` are the ends of the scale."""

    name: str
    low: float
    high: float
    classes: Sequence[str] = ()  # the low one, then the high one
    bounded: bool = True  # false where the ends are merely the extremes seen
    title: str = ""  # for pages, where the name is only a key

    def bins(self, values: np.ndarray, count: int) -> np.ndarray:
        """Which of `count` equal parts of the scale, or which class, each value is in."""
        count = 2 if self.classes else count
        share = (values - self.low) / (self.high - self.low)
        return np.clip(share * count, 0, count - 1).astype(np.intp)

    def centres(self, count: int) -> np.ndarray:
        if self.classes:
            return np.array([0.0, 1.0])
        return self.low + (np.arange(count) + 0.5) * (self.high - self.low) / count


@storable("Truth")
@dataclass(frozen=True)
class GroundTruth:
    """The true labels of some texts, and who wrote them."""

    labels: Sequence[Label]
    values: np.ndarray  # (texts, labels); NaN is missing
    authors: np.ndarray  # texts with the same number are never split between training and test

    def take(self, rows: np.ndarray) -> "GroundTruth":
        return replace(self, values=self.values[rows], authors=self.authors[rows])

    def known(self, column: int) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.values[:, column]))


@dataclass(frozen=True)
class RawPrediction:
    """A method's own answer for one label, before calibration."""

    values: np.ndarray  # on the label's scale; for two classes, over 0.5 means the high one
    levels: np.ndarray | None = None  # (texts, levels): higher is likelier
    kept: float | None = None  # the share of its features that a reduction kept


Predictor = Callable[[Features], RawPrediction]
