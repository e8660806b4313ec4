"""What lies behind each question's prediction. Every skill here is on held-out people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from analysis.core.evaluation import splits
from analysis.core.metrics import confusion_matrix, mean_interval
from analysis.core.prediction import live
from analysis.core.prediction.importance import FeatureImportance, pratt_importance, top_features
from analysis.core.prediction.learning_curve import LearningCurve, SkillEstimate, added_skill
from analysis.core.prediction.numeric import NumericTarget, Outcome
from analysis.core.prediction.targets import Target

CURVE_SHARES = (0.2, 0.4, 0.7)
# An item with this share of the importance is also scored as the only predictor.
LEADING_SHARE = 0.4
# It "does all the work" if it alone reaches this share of the skill of all items together.
ALL_THE_WORK = 0.85


@dataclass(frozen=True)
class TraitSplit:
    """The answers of people in the low, middle and high third of one trait."""

    counts: list[list[int]]  # [third][class]

    @property
    def shares(self) -> np.ndarray:
        counts = np.array(self.counts)
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    @property
    def gaps(self) -> np.ndarray:
        """For each class, its share in the high third less that in the low third."""
        low, _, high = self.shares
        return (high - low) * (low.any() and high.any())


@dataclass(frozen=True)
class GroupMean:
    """A number's mean among some people, with its 95% interval."""

    people: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        if not len(values):
            return cls(0, 0, 0, 0)
        return cls(len(values), float(values.mean()), *mean_interval(values))


@dataclass(frozen=True)
class Explanation:
    # Of a choice.
    by_trait: list[TraitSplit]
    importances: list[FeatureImportance]
    skill: SkillEstimate
    # Of each fold's strongest item by itself; None unless one item leads.
    one_item_skill: SkillEstimate | None
    curve: LearningCurve
    # Of a number: [trait][third].
    means_by_trait: list[list[GroupMean]] = field(default_factory=list)

    @property
    def one_item_does_the_work(self) -> bool:
        alone = self.one_item_skill
        return alone is not None and alone.value >= ALL_THE_WORK * self.skill.value > 0


def explain(
    items: np.ndarray,
    traits: np.ndarray,
    targets: Sequence[Outcome],
    folds: live.FoldModels,
    *,
    seed: int,
) -> Iterator[Explanation]:
    """`traits` is (people, traits) of scores, and `folds` the live model of trainable targets."""
    whole = live.fit(items, targets)
    smaller = [live.fit_folds(items, targets, seed=seed, share=share) for share in CURVE_SHARES]
    curves = [each.held_out(items, targets) for each in (*smaller, folds)]
    covariance = _covariance(whole, items)
    covariances = [
        _covariance(model, items[train])
        for model, (train, _) in zip(folds.models, splits(folds.fold_of_row), strict=True)
    ]
    thirds = [_thirds(column) for column in traits.T]
    for index, target in enumerate(targets):
        *partial, full = (_skill_by_person(next(each)) for each in curves)
        pairs = zip(folds.models, covariances, strict=True)
        by_fold = np.array([pratt_importance(model, index, each) for model, each in pairs])
        strongest = top_features(whole, index, covariance, by_fold)
        alone = None
        if strongest and strongest[0].share >= LEADING_SHARE and strongest[0].column < len(items.T):
            leaders = by_fold[:, : items.shape[1]].argmax(axis=1)
            alone = SkillEstimate.of(
                _skill_by_person(_one_item(items, target, folds.fold_of_row, leaders))
            )
        yield Explanation(
            by_trait=[_split(third, target) for third in thirds if isinstance(target, Target)],
            means_by_trait=[_means(t, target) for t in thirds if isinstance(target, NumericTarget)],
            importances=strongest,
            skill=SkillEstimate.of(full),
            one_item_skill=alone,
            curve=_curve(np.array([*partial, full]), len(folds.models), seed),
        )


def _skill_by_person(held: live.AnyHeldOut | None) -> np.ndarray:
    assert held is not None
    return held.skill_by_person


def _covariance(model: live.LiveModel, items: np.ndarray) -> np.ndarray:
    values = model.features.of(items)
    return values.T @ values / len(values)


def _one_item(
    items: np.ndarray, target: Outcome, fold_of_row: np.ndarray, leaders: np.ndarray
) -> live.AnyHeldOut:
    width = len(target.groups) if isinstance(target, Target) else 1
    predictions, baseline = np.empty((2, len(items), width))
    for leader, (train, test) in zip(leaders, splits(fold_of_row), strict=True):
        column = items[:, [leader]]
        model = live.fit(column, [target], train)
        predictions[test], baseline[test] = model.predict(column[test])[0], model.baselines[0]
    return live.held_out_of(target, predictions, baseline)


def _curve(by_person: np.ndarray, folds: int, seed: int) -> LearningCurve:
    now = by_person.shape[1]
    people = np.rint(np.array([*CURVE_SHARES, 1]) * now * (folds - 1) / folds)
    added = added_skill(people, by_person.mean(axis=1), np.cov(by_person) / now, now=now, seed=seed)
    return LearningCurve(people.astype(int).tolist(), list(map(SkillEstimate.of, by_person)), added)


def _thirds(scores: np.ndarray) -> np.ndarray:
    """0, 1 or 2, with equal scores kept together; -1 without a score."""
    known = np.sort(scores[~np.isnan(scores)])
    middle_rank = np.searchsorted(known, scores) + np.searchsorted(known, scores, side="right")
    return np.where(np.isnan(scores), -1, 3 * middle_rank // (2 * len(known) + 1))


def _split(thirds: np.ndarray, target: Target) -> TraitSplit:
    known, classes = target.answered & (thirds >= 0), len(target.groups)
    table = confusion_matrix(thirds[known], target.labels[known], max(classes, 3))
    return TraitSplit(table[:3, :classes].tolist())


def _means(thirds: np.ndarray, target: NumericTarget) -> list[GroupMean]:
    return [GroupMean.of(target.values[target.answered & (thirds == third)]) for third in range(3)]
