"""Habits of answering: what a person's items show that has nothing to do with their content."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction.features import FEWEST_ITEMS_FOR_STYLE, STYLES, Features

# Agreeing with everything makes items correlate by about 0.03. A shared trait gives far more.
ONE_WAY_CORRELATION = 0.1
OPPOSED_CORRELATION = -0.15
# Among many pairs of items, this share may oppose each other by chance.
STRAY_PAIRS = 0.02
# How much of the observed correlations is believed, given many more people than items.
TRUSTED_CORRELATION = 0.4


def correlations(items: np.ndarray) -> np.ndarray:
    """Between the items. A missing answer counts as average, and a constant item gets 0."""
    values = Features.learn(items).standardised(items)[:, : items.shape[1]]
    products = (values.T @ values).astype(np.float64)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    return products / lengths / lengths[:, None]


def agreement_weights(items: np.ndarray, keys: np.ndarray) -> np.ndarray | None:
    """How each item counts towards the habit of agreeing. None if their mean is a trait.

    `keys` is (items, traits), with 1, -1 for a reversed item, or 0. Unless every item has a key,
    the answers decide: the mean is a trait if the items go together, and hardly any are opposed.

    Agreeing adds the same to every answer, so generalised least squares estimates it with the
    weights C^-1 (1 / SD), for the correlations C. A plain mean would carry traits with it.
    """
    (people, count), is_keyed = items.shape, keys.any(axis=1).all()
    if count < FEWEST_ITEMS_FOR_STYLE or (is_keyed and not (keys.min() < 0 < keys.max())):
        return None
    between = correlations(items)
    if not is_keyed and _go_together(between, people):
        return None
    side = np.linalg.eigh(between)[1][:, -1] > 0
    across = between[side][:, ~side]
    if across.size and across.mean() < OPPOSED_CORRELATION:
        # One trait runs through all the items. It cancels if each of its sides gets half.
        weights = 1 / np.where(side, side.sum(), (~side).sum())
    else:
        trusted = TRUSTED_CORRELATION * people / (people + count)
        shrunk = trusted * between + (1 - trusted) * np.eye(count)
        weights = np.linalg.solve(shrunk, 1 / Features.learn(items).spread[:count])
    return (weights / max(np.linalg.norm(weights), 1e-9)).astype(np.float32)


def _go_together(between: np.ndarray, people: int) -> bool:
    pairs = between[np.triu_indices(len(between), 1)]
    opposed = min(OPPOSED_CORRELATION, -2.5 / np.sqrt(max(people, 1)))
    return bool(pairs.mean() >= ONE_WAY_CORRELATION and np.quantile(pairs, STRAY_PAIRS) > opposed)


@dataclass(frozen=True)
class Habits:
    """Splits answers into the items' values and the use of the scale's ends, middle and agreement.

    Where the items are keyed one way, their mean is the trait. Agreement is then no habit, and
    the other two keep only what the mean does not explain.
    """

    features: Features
    agreement: np.ndarray | None
    # Of the ends and the middle on the items' sum; zero unless they are keyed one way.
    trait_slopes: np.ndarray

    @classmethod
    def learn(cls, items: np.ndarray, agreement: np.ndarray | None) -> Self:
        features, count = Features.learn(items), items.shape[1]
        if agreement is not None:
            return cls(features, agreement, np.zeros(len(STYLES) - 1))
        values = features.of(items)
        trait = values[:, :count].sum(axis=1)
        return cls(features, None, trait @ values[:, count + 1 :] / max(trait @ trait, 1e-9))

    def split(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items' values, (people, items), and the habits, (people, habits)."""
        values, styles = np.split(self.features.of(items), [self.features.item_count], axis=1)
        habits = [styles[:, 1:] - np.outer(values.sum(axis=1), self.trait_slopes)]
        if self.agreement is not None:
            habits.append(values @ self.agreement)
        return values, np.column_stack(habits).astype(np.float32)
