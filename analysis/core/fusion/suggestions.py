"""Suggested merges. Each search is repeated inside the folds, so its score is not inflated."""

from dataclasses import dataclass

import numpy as np

from analysis.core.evaluation import splits
from analysis.core.fusion.groups import merged
from analysis.core.fusion.searches import SEARCHES, Search
from analysis.core.metrics import mean_interval
from analysis.core.prediction import live
from analysis.core.prediction.targets import Group, Target, make_target
from surveys.core.question import Question


@dataclass(frozen=True)
class Suggestion:
    """The groups come from everyone. The scores come from repeating the search in each fold."""

    reason: str  # a key of SEARCHES
    groups: tuple[Group, ...]
    accuracy: float
    baseline: float
    gain_low: float
    gain_high: float
    agreement: float  # the share of folds whose search found these very groups

    @property
    def gain(self) -> float:
        return self.accuracy - self.baseline


def suggest(
    items: np.ndarray, question: Question, codes: np.ndarray, *, seed: int
) -> list[Suggestion]:
    """`items` is (people, items) with NaN for missing, and `codes` holds the stored answers."""
    original = make_target(question, codes)
    if not original.trainable or len(original.groups) < 3:
        return []

    def find(search: Search, rows: np.ndarray) -> Target:
        rows = rows[original.answered[rows]]
        if not len(rows):
            return original
        found = search(items[rows], original.labels[rows], len(original.groups), original.ordered)
        groups = [[original.groups[label].codes[0] for label in sorted(part)] for part in found]
        return make_target(question, codes, [merged(question, group) for group in groups])

    overall = {name: find(search, np.arange(len(codes))) for name, search in SEARCHES.items()}
    overall = {name: target for name, target in overall.items() if target.grouping}
    if not overall:
        return []
    right, baseline_right = np.zeros((2, len(overall), len(codes)))
    agrees = []
    for train, test in splits(live.live_folds(len(codes), seed)):
        targets = [find(SEARCHES[name], train) for name in overall]
        probabilities = live.fit(items, targets, train).predict(items[test])
        for index, target in enumerate(targets):
            commonest = np.bincount(target.labels[target.answered]).argmax()
            right[index, test] = probabilities[index].argmax(axis=1) == target.labels[test]
            baseline_right[index, test] = target.labels[test] == commonest
        agrees.append(
            [a.grouping == b.grouping for a, b in zip(targets, overall.values(), strict=True)]
        )

    right, baseline_right = right[:, original.answered], baseline_right[:, original.answered]
    return [
        Suggestion(
            name,
            target.groups,
            float(right[index].mean()),
            float(baseline_right[index].mean()),
            *mean_interval(right[index] - baseline_right[index]),
            agreement=float(np.mean(agrees, axis=0)[index]),
        )
        for index, (name, target) in enumerate(overall.items())
    ]
