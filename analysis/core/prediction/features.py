"""From item answers to the numbers that the live model weighs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

STYLES = ("agreement", "extremity", "midpoint")
# No answer, however odd, may count for more than this many standard deviations.
MOST_DEVIATIONS = 4.0
FEWEST_ITEMS_FOR_STYLE = 5
# "Strongly agree" says less from someone who always ticks the ends of the scale.
EXTREMITY_DISCOUNT = 0.12


@dataclass(frozen=True)
class Features:
    """Standardised items, then three response styles. A missing answer counts as average.

    An item becomes z exp(-EXTREMITY_DISCOUNT e), where z is its clipped z-score and e is the
    person's standardised extremity.
    """

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def learn(cls, items: np.ndarray) -> Self:
        low = np.nan_to_num(np.fmin.reduce(items, axis=0, initial=np.nan))
        high = np.nan_to_num(np.fmax.reduce(items, axis=0, initial=np.nan))
        raw = _with_styles(items, low, high)
        missing = np.isnan(raw)
        known = np.maximum(len(raw) - np.count_nonzero(missing, axis=0), 1)
        raw[missing] = 0
        centre = (raw.sum(axis=0, dtype=np.float64) / known).astype(np.float32)
        raw -= centre
        raw[missing] = 0
        spread = np.sqrt(np.einsum("ij,ij->j", raw, raw) / known).astype(np.float32)
        # An infinite spread makes a column that was constant in training always standardise to 0.
        return cls(low, high, centre, np.where(spread > 1e-5, spread, np.inf))

    @property
    def item_count(self) -> int:
        return len(self.low)

    def standardised(self, items: np.ndarray) -> np.ndarray:
        """As `of`, before anyone's items are toned down."""
        values = _with_styles(items, self.low, self.high)
        values -= self.centre
        values /= self.spread
        values[np.isnan(values)] = 0
        return np.clip(values, -MOST_DEVIATIONS, MOST_DEVIATIONS, out=values)

    def of(self, items: np.ndarray) -> np.ndarray:
        """float32 (people, features) from (people, items), where NaN is missing."""
        values = self.standardised(items)
        extremity = values[:, self.item_count + STYLES.index("extremity"), None]
        values[:, : self.item_count] *= np.exp(-EXTREMITY_DISCOUNT * extremity)
        return values

    def with_agreement_in_items(self, weights: np.ndarray) -> np.ndarray:
        """Move the weight of the agreement style onto the items. `weights` is (classes, features).

        Agreement is the items' mean. Where most items are keyed one way it measures a trait and
        not a response style, so an explanation should credit the items.
        """
        count, column = self.item_count, self.item_count + STYLES.index("agreement")
        spread = np.nan_to_num(self.spread[:count], posinf=0)
        part = 2 * spread / np.maximum(self.high - self.low, 1e-6) / (count * self.spread[column])
        moved = weights.copy()
        moved[:, :count] += np.outer(weights[:, column], part)
        moved[:, column] = 0
        return moved


def _with_styles(items: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Append each person's mean answer (-1 to 1) and shares of extreme and middle answers."""
    half_range = np.maximum((high - low) / 2, 1e-6)
    position = items - (low + high) / 2
    position /= half_range
    position.clip(-1, 1, out=position)
    # A fractional value is a mean or an estimate, so it says nothing about response style.
    is_whole = items == np.rint(items)
    position[~is_whole] = 0
    count, agreement = _row_sums(is_whole), _row_sums(position)
    distance = np.abs(position, out=position)
    sums = [agreement, _row_sums(distance > 0.9), _row_sums((distance < 0.25) & is_whole)]
    styles = np.transpose(sums / np.where(count >= FEWEST_ITEMS_FOR_STYLE, count, np.nan))
    return np.concatenate([items, styles], axis=1, dtype=np.float32)


def _row_sums(values: np.ndarray) -> np.ndarray:
    """Along short rows, this is several times faster than `sum`."""
    return np.einsum("ij->i", values, dtype=np.float32, casting="same_kind")
