"""The live model: fit it, predict with it, and score it on people it has not seen.

`items` is always (people, items) in scale points, with NaN for a missing answer. A question's
results never depend on which other questions are passed with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.core.evaluation import answer_shares, assign_folds, splits
from analysis.core.metrics import Scores, log_losses, score
from analysis.core.prediction.features import Features
from analysis.core.prediction.fitting import CONTENT, HABITS, Block, Columns, fit_weights
from analysis.core.prediction.link import softmax
from analysis.core.prediction.targets import MISSING, Target

# Every prediction is mixed with this much of the answer shares, so that no answer is ruled out.
HEDGE = 0.02


@dataclass(frozen=True)
class LiveModel:
    """A multinomial logit per question. Each list has one entry per target.

    P(class | x) = (1 - HEDGE) softmax(a + W x) + HEDGE shares.
    """

    features: Features
    weights: list[np.ndarray]  # (classes, features + 1); the last column is the intercept
    shares: list[np.ndarray]

    def predict(self, items: np.ndarray) -> list[np.ndarray]:
        """For each target, probabilities (people, classes)."""
        values = self.features.of(np.asarray(items, dtype=np.float32))
        return [self.probabilities(index, values) for index in range(len(self.weights))]

    def probabilities(self, index: int, values: np.ndarray) -> np.ndarray:
        return hedged_probabilities(self.weights[index], self.shares[index], values)


def hedged_probabilities(weights: np.ndarray, shares: np.ndarray, values: np.ndarray) -> np.ndarray:
    logits = (weights[:, :-1] @ values.T + weights[:, -1:]).astype(np.float64)
    return (1 - HEDGE) * softmax(logits).T + HEDGE * shares


@dataclass(frozen=True)
class HeldOut:
    """Predictions for the people who answered, in row order, each made without that person."""

    labels: np.ndarray
    probabilities: np.ndarray
    baseline: np.ndarray

    @classmethod
    def of(cls, target: Target, probabilities: np.ndarray, baseline: np.ndarray) -> Self:
        """Keep those who answered, from arrays that have a row for everyone."""
        answered = target.answered
        return cls(target.labels[answered], probabilities[answered], baseline[answered])

    @cached_property
    def scores(self) -> Scores:
        return score(self.labels, self.probabilities, self.baseline)

    @property
    def skill_by_person(self) -> np.ndarray:
        """Each person's drop in log loss over the baseline's mean loss. Their mean is the skill."""
        losses = log_losses(self.labels, self.baseline)
        return (losses - log_losses(self.labels, self.probabilities)) / losses.mean()


@dataclass(frozen=True)
class FoldModels:
    fold_of_row: np.ndarray
    models: list[LiveModel]

    def held_out(self, items: np.ndarray, targets: Sequence[Target]) -> Iterator[HeldOut | None]:
        """One target at a time, to keep memory low. None where too few answered."""
        items = np.asarray(items, dtype=np.float32)
        tests = [test for _, test in splits(self.fold_of_row)]
        values = [m.features.of(items[test]) for m, test in zip(self.models, tests, strict=True)]
        for index, target in enumerate(targets):
            if not target.trainable:
                yield None
                continue
            probabilities, baseline = np.empty((2, len(items), len(target.groups)))
            for model, test, of_test in zip(self.models, tests, values, strict=True):
                probabilities[test] = model.probabilities(index, of_test)
                baseline[test] = model.shares[index]
            yield HeldOut.of(target, probabilities, baseline)


def fit(items: np.ndarray, targets: Sequence[Target], rows: np.ndarray | None = None) -> LiveModel:
    """Fit on `rows`, or on everyone. A question with too few answers gets its answer shares."""
    chosen = slice(None) if rows is None else rows
    training = np.asarray(items, dtype=np.float32)[chosen]
    features = Features.learn(training)
    columns = in_blocks(features.of(training), features.item_count)
    return LiveModel(features, *fit_columns(columns, targets, chosen))


def in_blocks(values: np.ndarray, item_count: int) -> dict[Block, np.ndarray]:
    return {CONTENT: values[:, :item_count], HABITS: values[:, item_count:]}


def fit_columns(
    columns: Columns, targets: Sequence[Target], rows: np.ndarray | slice
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each target's weights and answer shares. `columns` holds the people of `rows`."""
    labels = [target.labels[rows] for target in targets]
    shares = [
        answer_shares(given[given != MISSING], len(target.groups))
        for given, target in zip(labels, targets, strict=True)
    ]
    return fit_weights(columns, targets, labels, shares), shares


def live_folds(people: int, seed: int) -> np.ndarray:
    """All questions share their folds, so that they can share the costly part of each fit."""
    return assign_folds(np.zeros(people), seed=seed)


def fit_folds(
    items: np.ndarray, targets: Sequence[Target], *, seed: int, share: float = 1
) -> FoldModels:
    """With a `share` below 1, each model sees only that much of its training rows."""
    fold_of_row, rng = live_folds(len(items), seed), np.random.default_rng([seed, 3])
    models = []
    for train, _ in splits(fold_of_row):
        kept = np.sort(rng.permutation(train)[: round(share * len(train))])
        models.append(fit(items, targets, kept))
    return FoldModels(fold_of_row, models)


def cross_validate(
    items: np.ndarray, targets: Sequence[Target], *, seed: int
) -> Iterator[HeldOut | None]:
    """Held-out probabilities and scores for each target; None where too few answered."""
    return fit_folds(items, targets, seed=seed).held_out(items, targets)


def cross_validate_one(items: np.ndarray, target: Target, *, seed: int) -> HeldOut | None:
    return next(cross_validate(items, [target], seed=seed))
