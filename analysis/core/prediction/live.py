"""The live model: fit it, predict with it, and score it on people it has not seen.

`items` is always (people, items) in scale points, with NaN for a missing answer. A question's
results never depend on which other questions are passed with it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, overload

import numpy as np

from analysis.core.evaluation import assign_folds, splits
from analysis.core.metrics import NumericScores, Scores, log_losses, score, skill_by_person
from analysis.core.prediction.answers import TrainingAnswers
from analysis.core.prediction.features import Features
from analysis.core.prediction.fitting import CONTENT, HABITS, Block
from analysis.core.prediction.heads import Head
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.targets import Target


@dataclass(frozen=True)
class LiveModel:
    """A multinomial logit for each choice, and a linear model for each number."""

    features: Features
    heads: list[Head]

    @property
    def baselines(self) -> list[np.ndarray]:
        """For each target, the answer shares or the mean of those it was fitted on."""
        return [head.baseline for head in self.heads]

    def predict(self, items: np.ndarray) -> list[np.ndarray]:
        """For each target, probabilities (people, classes) or values (people, 1)."""
        values = self.features.of(np.asarray(items, dtype=np.float32))
        return [head.predict(values) for head in self.heads]


@dataclass(frozen=True)
class HeldOut:
    """Predictions for the people who answered, in row order, each made without that person."""

    labels: np.ndarray
    probabilities: np.ndarray
    baseline: np.ndarray

    @classmethod
    def of(cls, target: Target, probabilities: np.ndarray, baseline: np.ndarray) -> Self:
        """Keep those who answered, from arrays that have a row for everyone."""
        rows = np.flatnonzero(target.answered)
        return cls(*(each.take(rows, axis=0) for each in (target.labels, probabilities, baseline)))

    @cached_property
    def scores(self) -> Scores:
        return score(self.labels, self.probabilities, self.baseline)

    @property
    def skill_by_person(self) -> np.ndarray:
        losses = (log_losses(self.labels, each) for each in (self.probabilities, self.baseline))
        return skill_by_person(*losses)


@dataclass(frozen=True)
class HeldOutNumbers:
    """As `HeldOut`, for a number."""

    values: np.ndarray
    predicted: np.ndarray
    baseline: np.ndarray

    @property
    def _losses(self) -> tuple[np.ndarray, np.ndarray]:
        return (self.values - self.predicted) ** 2, (self.values - self.baseline) ** 2

    @cached_property
    def scores(self) -> NumericScores:
        error, spread = (float(np.sqrt(each.mean())) for each in self._losses)
        return NumericScores(len(self.values), 1 - (error / spread) ** 2, error, spread)

    @property
    def skill_by_person(self) -> np.ndarray:
        return skill_by_person(*self._losses)


AnyHeldOut = HeldOut | HeldOutNumbers


def held_out_of(target: Outcome, predictions: np.ndarray, baseline: np.ndarray) -> AnyHeldOut:
    """From arrays that have a row for everyone."""
    if isinstance(target, Target):
        return HeldOut.of(target, predictions, baseline)
    answered = target.answered
    return HeldOutNumbers(target.values[answered], predictions[answered, 0], baseline[answered, 0])


@dataclass(frozen=True)
class FoldModels:
    fold_of_row: np.ndarray
    models: list[LiveModel]

    def only(self, targets: Collection[int]) -> Self:
        """For the targets at these indices."""
        models = [LiveModel(m.features, [m.heads[at] for at in targets]) for m in self.models]
        return replace(self, models=models)

    @overload
    def held_out(
        self, items: np.ndarray, targets: Sequence[Target]
    ) -> Iterator[HeldOut | None]: ...
    @overload
    def held_out(
        self, items: np.ndarray, targets: Sequence[Outcome]
    ) -> Iterator[AnyHeldOut | None]: ...
    def held_out(
        self, items: np.ndarray, targets: Sequence[Outcome]
    ) -> Iterator[AnyHeldOut | None]:
        """One target at a time, to keep memory low. None where too few answered."""
        items = np.asarray(items, dtype=np.float32)
        tests = [test for _, test in splits(self.fold_of_row)]
        values = [m.features.of(items[test]) for m, test in zip(self.models, tests, strict=True)]
        place_of_row = np.argsort(np.argsort(self.fold_of_row, kind="stable"))
        for index, target in enumerate(targets):
            if not target.trainable:
                yield None
                continue
            heads = [model.heads[index] for model in self.models]
            by_fold = [head.predict(each) for head, each in zip(heads, values, strict=True)]
            predictions = np.concatenate(by_fold, dtype=np.float64).take(place_of_row, axis=0)
            baseline = np.array([head.baseline for head in heads]).take(self.fold_of_row, axis=0)
            yield held_out_of(target, predictions, baseline)


def fit(items: np.ndarray, targets: Sequence[Outcome], rows: np.ndarray | None = None) -> LiveModel:
    """Fit on `rows`, or on everyone. A question with too few answers gets its baseline."""
    training = np.asarray(items, dtype=np.float32)[slice(None) if rows is None else rows]
    features = Features.learn(training)
    columns = in_blocks(features.of(training), features.item_count)
    answers = TrainingAnswers.of(targets, np.arange(len(items)) if rows is None else rows)
    return LiveModel(features, answers.fit(columns))


def in_blocks(values: np.ndarray, item_count: int) -> dict[Block, np.ndarray]:
    return {CONTENT: values[:, :item_count], HABITS: values[:, item_count:]}


def live_folds(people: int, seed: int) -> np.ndarray:
    """All questions share their folds, so that they can share the costly part of each fit."""
    return assign_folds(np.zeros(people), seed=seed)


def fit_folds(
    items: np.ndarray, targets: Sequence[Outcome], *, seed: int, share: float = 1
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
