"""A question's answers as class labels, with any fusion applied on reading."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis.core.metrics import log_losses
from surveys.core.codes import MAX_CODE
from surveys.core.question import Question

MISSING = -1
MIN_PEOPLE = 30


@dataclass(frozen=True)
class Group:
    """One class: a single option, or several fused."""

    name: str
    codes: tuple[int, ...]


@dataclass(frozen=True)
class Target:
    question: Question
    groups: tuple[Group, ...]
    labels: np.ndarray  # per person, an index into `groups` or MISSING

    @property
    def grouping(self) -> str:
        return grouping_of(self.groups)

    @property
    def answered(self) -> np.ndarray:
        return self.labels != MISSING

    @cached_property
    def ordered(self) -> bool:
        """Fusing keeps an order only if every group is a run of neighbours."""
        in_groups = [code for group in self.groups for code in group.codes]
        return self.question.ordered and in_groups == list(self.question.points)

    @cached_property
    def trainable(self) -> bool:
        given = self.labels[self.answered]
        return len(given) >= MIN_PEOPLE and given.min() != given.max()

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, labels=self.labels[rows])

    @property
    def asked(self) -> Sequence[Question]:
        return [self.question]

    def losses(self, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Log losses of (rows, classes) probabilities."""
        return log_losses(self.labels[rows], predictions)

    def sample(self, most: int, seed: int) -> np.ndarray:
        """The rows that answered, or `most` of them at random. A fusion leaves them the same."""
        rows = np.flatnonzero(self.answered)
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))

    def fingerprint(self, inputs: str) -> str:
        """Identify the work. `inputs` stands for the items, seed and settings."""
        described = f"{inputs} {self.grouping} {len(self.groups)} {self.ordered}".encode()
        return hashlib.blake2b(described + self.labels.tobytes(), digest_size=16).hexdigest()


def grouping_of(groups: Sequence[Group]) -> str:
    """Name a partition by its merges; empty for the original options.

    >>> grouping_of([Group("For", (1, 3)), Group("Unsure", (5,)), Group("Against", (2, 4))])
    '1+3,2+4'
    """
    merges = sorted(sorted(group.codes) for group in groups if len(group.codes) > 1)
    return ",".join("+".join(map(str, codes)) for codes in merges)


def complete_groups(question: Question, merged: Sequence[Group] = ()) -> tuple[Group, ...]:
    """Every class of a question, in option order. Options left out of `merged` stand alone."""
    group_of = {code: group for group in merged for code in group.codes}
    members: dict[Group, list[int]] = {}
    for option in question.substantive_options:
        group = group_of.get(option.code) or Group(option.label, (option.code,))
        members.setdefault(group, []).append(option.code)
    return tuple(Group(group.name, tuple(codes)) for group, codes in members.items())


def make_target(question: Question, codes: np.ndarray, merged: Sequence[Group] = ()) -> Target:
    groups = complete_groups(question, merged)
    label_of_code = np.full(MAX_CODE + 1, MISSING, dtype=np.int16)
    for label, group in enumerate(groups):
        label_of_code[list(group.codes)] = label
    return Target(question, groups, label_of_code[codes])
