"""The people and variables that verdicts rest on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis.core.prediction.background import Coding, Covariate
from analysis.core.prediction.habits import Agreement, Habits, agreement_in
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.uninformative import uninformative
from surveys.core.question import Question


@dataclass(frozen=True)
class Sample:
    # Where its people stand among everyone, and so in a target's labels.
    rows: np.ndarray
    items: np.ndarray
    background: Sequence[Covariate]
    # (items, traits): 1, -1 for a reversed item, or 0.
    keys: np.ndarray
    overlap: Overlap

    @classmethod
    def everyone(
        cls,
        items: np.ndarray,
        background: Sequence[Covariate] = (),
        *,
        keys: np.ndarray | None = None,
        asked: Sequence[Question] = (),
    ) -> Self:
        """`asked` is the items' wording, where it is known."""
        items = np.asarray(items, dtype=np.float32)
        keys = np.zeros((items.shape[1], 0), dtype=np.float32) if keys is None else keys
        return cls(np.arange(len(items)), items, background, keys, Overlap(asked))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def informative(self) -> Self:
        """Without the people whose answers carry no information."""
        left_out = uninformative(self.items, self.keys)
        return self.take(~left_out) if left_out.any() else self

    @cached_property
    def agreement(self) -> Agreement | None:
        return agreement_in(self.items, self.keys)

    def take(self, rows: np.ndarray | slice) -> Self:
        background = [covariate.take(rows) for covariate in self.background]
        return replace(self, rows=self.rows[rows], items=self.items[rows], background=background)

    def by_overlap(self, targets: Sequence[Outcome]) -> Iterator[tuple[Self, dict[int, Outcome]]]:
        """Samples without the items that ask the same thing, each with its targets by index.

        The targets hold these people alone. Those that too few of them answered are left out.
        """
        groups: dict[tuple[int, ...], dict[int, Outcome]] = defaultdict(dict)
        for index, target in enumerate(targets):
            if (own := target.take(self.rows)).trainable:
                groups[self.overlap.of(*target.asked)][index] = own
        for columns, members in groups.items():
            yield self._without(list(columns)) if columns else self, members

    def habits(self, train: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The items' values and the habits of all its people, on scales learnt from `train`."""
        return Habits.learn(self.items[train], self.agreement).split(self.items)

    def coded_background(self, train: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(people, columns), with the levels and knots learnt from `train`."""
        coded = [Coding.learn(each.take(train)).of(each.values) for each in self.background]
        return np.concatenate([np.empty((len(self), 0), np.float32), *coded], axis=1)

    def _without(self, columns: list[int]) -> Self:
        items, keys = np.delete(self.items, columns, axis=1), np.delete(self.keys, columns, axis=0)
        asked = [item for at, item in enumerate(self.overlap.items) if at not in columns]
        return replace(self, items=items, keys=keys, overlap=Overlap(asked))
