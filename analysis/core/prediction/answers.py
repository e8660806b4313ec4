"""The answers of the training rows, made ready once to be fitted on any columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.evaluation import answer_shares
from analysis.core.prediction.fitting import Columns, DesignMatrix, by_who_answered
from analysis.core.prediction.heads import Head, Logit
from analysis.core.prediction.linear import fit_lines, mean_of
from analysis.core.prediction.logit import CodedChoices, fit_logits
from analysis.core.prediction.numeric import NumericTarget, Outcome
from analysis.core.prediction.targets import MISSING, Target

FEWEST_TO_FIT = 10
# A batch takes memory for each of its classes and people. More classes than this are no faster.
MOST_CELLS_IN_A_BATCH = 4_000_000
MOST_CLASSES_IN_A_BATCH = 330


@dataclass(frozen=True)
class SharingDesign:
    """Batches of the targets that share one design matrix."""

    people: np.ndarray | slice  # among the training rows
    choices: list[list[CodedChoices]]
    numbers: list[dict[int, NumericTarget]]


@dataclass(frozen=True)
class TrainingAnswers:
    # Each target is in one of these two, by its index.
    shares: dict[int, np.ndarray]
    numbers: dict[int, NumericTarget]
    # Only those with enough answers.
    groups: list[SharingDesign]

    @classmethod
    def of(cls, targets: Sequence[Outcome], rows: np.ndarray) -> Self:
        choices, shares, numbers, answered = {}, {}, {}, {}
        for index, target in enumerate(targets):
            if isinstance(target, Target):
                labels = target.labels.take(rows)
                has_answer, varies = labels != MISSING, True
                shares[index] = answer_shares(labels[has_answer], len(target.groups))
                choices[index] = target
            else:
                own = numbers[index] = target.take(rows)
                has_answer = own.answered
                varies = bool(has_answer.any() and own.values[has_answer].std())
            if target.trainable and varies and np.count_nonzero(has_answer) >= FEWEST_TO_FIT:
                answered[index] = has_answer
        groups = []
        for people, members in by_who_answered(answered):
            own_rows = rows[people]
            classes = {at: len(shares[at]) for at in members if at in choices}
            coded = [
                [
                    CodedChoices.of({at: choices[at] for at in alike}, own_rows, shares)
                    for alike in batch
                ]
                for batch in _batches(classes, len(own_rows))
            ]
            ones = {at: 1 for at in members if at in numbers}
            lines = [
                {at: numbers[at].take(people) for at in alike}
                for (alike,) in _batches(ones, len(own_rows))
            ]
            groups.append(SharingDesign(people, coded, lines))
        return cls(shares, numbers, groups)

    def fit(self, columns: Columns) -> list[Head]:
        """`columns` holds the training rows. A target with too few answers gets its baseline."""
        features = sum(each.shape[1] for each in columns.values())
        fitted: dict[int, Head] = {}
        for group in self.groups if features else ():
            design = DesignMatrix.of(columns, group.people)
            for choices in group.choices:
                fitted.update(fit_logits(design, choices))
            for numbers in group.numbers:
                fitted.update(fit_lines(design, numbers))
        targets = range(len(self.shares) + len(self.numbers))
        return [fitted.get(index) or self._baseline(index, features) for index in targets]

    def _baseline(self, index: int, features: int) -> Head:
        if index in self.numbers:
            return mean_of(self.numbers[index], features)
        weights = np.zeros((len(self.shares[index]), features + 1), dtype=np.float32)
        weights[:, -1] = np.log(self.shares[index])
        return Logit(weights, self.shares[index])


def _batches(classes: Mapping[int, int], people: int) -> Iterator[list[list[int]]]:
    """From each target's number of classes. Within a batch, equal numbers stand together."""
    most = min(MOST_CLASSES_IN_A_BATCH, MOST_CELLS_IN_A_BATCH // people)
    batch: dict[int, list[int]] = defaultdict(list)
    used = 0
    for index in sorted(classes, key=classes.__getitem__):
        if batch and used + classes[index] > most:
            yield list(batch.values())
            batch, used = defaultdict(list), 0
        batch[classes[index]].append(index)
        used += classes[index]
    if batch:
        yield list(batch.values())
