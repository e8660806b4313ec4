"""Habits of answering: what a person's items show that has nothing to do with their content."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction.features import FEWEST_ITEMS_FOR_STYLE, STYLES, Features

# Agreeing with everything usually makes items correlate by about 0.03. A shared trait gives more.
ONE_WAY_CORRELATION = 0.1
# Where agreeing is very strong it can reach this, so a long set that is weaker must show one trait.
BEYOND_AGREEING = 0.35
LONG_SET = 25
STRONG_AGREEING = 0.08
# The root mean square of the correlations that are left beside a single trait.
STRAY_CORRELATION = 0.04
OPPOSED_CORRELATION = -0.15
# Among many pairs of items, this share may oppose each other by chance.
STRAY_PAIRS = 0.02
# How much of the observed correlations is believed, given many more people than items.
TRUSTED_CORRELATION = 0.4
# As a share of those who answered any item.
FEW_PEOPLE = 1 / 3


def correlations(items: np.ndarray) -> np.ndarray:
    """Between the items. A missing answer counts as average, and a constant item gets 0."""
    values = Features.learn(items).standardised(items)[:, : items.shape[1]]
    products = (values.T @ values).astype(np.float64)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    return products / lengths / lengths[:, None]


def shrunk_correlations(items: np.ndarray) -> np.ndarray:
    """Pulled towards no correlation, so that their inverse is stable."""
    people, count = items.shape
    trusted = TRUSTED_CORRELATION * people / (people + count)
    return trusted * correlations(items) + (1 - trusted) * np.eye(count)


@dataclass(frozen=True)
class Agreement:
    # (items, measures): how each counts towards the habit. The first measure is the best.
    weights: np.ndarray
    is_strong: bool


def agreement_in(items: np.ndarray, keys: np.ndarray) -> Agreement | None:
    """How to measure the habit of agreeing. None if it cannot be told from a trait.

    `keys` is (items, traits), with 1, -1 for a reversed item, or 0. Unless most items have a key,
    the answers decide: see `_go_together`.

    Agreeing adds the same to every answer, so generalised least squares estimates it with the
    weights C^-1 (1 / SD), for the correlations C. A plain mean would carry traits with it.
    Strong agreeing pushes answers against the ends of the scale, and so moves some items more
    than others. The mean and the centroid factor then measure it as well.
    """
    (people, count), counted = items.shape, widely_answered(~np.isnan(items))
    keys = keys[counted]
    is_keyed = 2 * keys.any(axis=1).sum() > len(keys)
    if len(keys) < FEWEST_ITEMS_FOR_STYLE or (is_keyed and not (keys.min() < 0 < keys.max())):
        return None
    between = correlations(items)
    among_counted = between[counted][:, counted]
    if not is_keyed and _go_together(among_counted, people):
        return None
    side = np.linalg.eigh(between)[1][:, -1] > 0
    across, is_strong = between[side & counted][:, ~side & counted], False
    if across.size and across.mean() < OPPOSED_CORRELATION:
        # One trait runs through all the items. It cancels if each of its sides gets half.
        answers = np.count_nonzero(~np.isnan(items), axis=0)
        weights = [np.where(side, answers[~side].sum(), answers[side].sum())]
    else:
        spread = Features.learn(items).spread[:count]
        weights = [np.linalg.solve(shrunk_correlations(items), 1 / spread)]
        if is_strong := bool(pairs_of(among_counted).mean() >= STRONG_AGREEING):
            weights += [np.ones(count), between.sum(axis=1) - between.diagonal()]
    columns = np.column_stack([w / max(np.linalg.norm(w), 1e-9) for w in weights])
    return Agreement(columns.astype(np.float32), is_strong)


def widely_answered(answered: np.ndarray) -> np.ndarray:
    """False for the rarest items, such as ones added late, while together they reach few people."""
    people = answered.sum(axis=0)
    rarest_first = np.argsort(people)
    reached = np.logical_or.accumulate(answered[:, rarest_first], axis=1).sum(axis=0)
    enough = people[rarest_first][reached >= FEW_PEOPLE * reached.max(initial=1)]
    return people >= enough.min(initial=len(answered) + 1)


def pairs_of(between: np.ndarray) -> np.ndarray:
    return between[np.triu_indices(len(between), 1)]


def _go_together(between: np.ndarray, people: int) -> bool:
    """Whether they correlate, with hardly any opposed, and strong agreeing is not the cause."""
    pairs = pairs_of(between)
    opposed = min(OPPOSED_CORRELATION, -2.5 / np.sqrt(max(people, 1)))
    if pairs.mean() < ONE_WAY_CORRELATION or np.quantile(pairs, STRAY_PAIRS) <= opposed:
        return False
    may_be_agreeing = len(between) >= LONG_SET and pairs.mean() < BEYOND_AGREEING
    return not may_be_agreeing or _share_one_trait(between, people)


def _share_one_trait(between: np.ndarray, people: int) -> bool:
    """Whether one factor leaves partial correlations no larger than chance, 1 / sqrt(people)."""
    # Thurstone's centroid, with each item's mean correlation as its communality.
    sums = (between.sum(axis=1) - between.diagonal()) * len(between) / (len(between) - 1)
    loadings = (sums / np.sqrt(sums.sum())).clip(-0.95, 0.95)
    unique = np.sqrt(1 - loadings**2)
    partial = (between - np.outer(loadings, loadings)) / np.outer(unique, unique)
    mean_square = np.mean(pairs_of(partial) ** 2)
    return bool(mean_square - 1 / people < STRAY_CORRELATION**2)


@dataclass(frozen=True)
class Habits:
    """Splits answers into the items' values and the use of the scale's ends, middle and agreement.

    Where the items are keyed one way, their mean is the trait. Agreement is then no habit, and
    the other two keep only what the mean does not explain.
    """

    features: Features
    agreement: Agreement | None
    # Of the ends and the middle on the items' sum; zero unless they are keyed one way.
    trait_slopes: np.ndarray

    @classmethod
    def learn(cls, items: np.ndarray, agreement: Agreement | None) -> Self:
        features, count = Features.learn(items), items.shape[1]
        if agreement is not None:
            return cls(features, agreement, np.zeros(len(STYLES) - 1))
        values = features.of(items)
        trait = values[:, :count].sum(axis=1)
        return cls(features, None, trait @ values[:, count + 1 :] / max(trait @ trait, 1e-9))

    def split(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items' values, (people, items), and the habits: the ends, the middle, agreeing."""
        values = self.features.of(items)
        return values[:, : self.features.item_count], self.of(values)

    def of(self, features: np.ndarray) -> np.ndarray:
        """The habits alone, from the result of `self.features.of`."""
        values, styles = np.split(features, [self.features.item_count], axis=1)
        habits = [styles[:, 1:] - np.outer(values.sum(axis=1), self.trait_slopes)]
        if self.agreement is not None:
            habits.append(values @ self.agreement.weights)
        return np.column_stack(habits).astype(np.float32)
