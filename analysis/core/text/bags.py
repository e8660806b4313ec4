"""A sparse table of named features, one row per text."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from analysis.core.text.storage import storable


@storable("Bag")
@dataclass(frozen=True)
class Bag:
    """
    >>> bag = Bag.of([{"a": 2, "b": 1}, {"b": 3}])
    >>> bag.columns(["b", "unseen"]).toarray().tolist(), bag.commonest(1)
    ([[1.0, 0.0], [3.0, 0.0]], ['b'])
    """

    names: Sequence[str]
    values: csr_array

    @staticmethod
    def of(rows: Iterable[Mapping[str, float]]) -> "Bag":
        column_of: dict[str, int] = defaultdict(count().__next__)
        columns, values, ends = array("i"), array("f"), array("i", [0])
        for row in rows:
            columns.extend(map(column_of.__getitem__, row))
            values.extend(row.values())
            ends.append(len(values))
        parts = np.array(values), np.array(columns), np.array(ends)
        return Bag(list(column_of), csr_array(parts, shape=(len(ends) - 1, len(column_of))))

    @staticmethod
    def dense(names: Iterable[str], values: np.ndarray) -> "Bag":
        return Bag(list(names), csr_array(values.astype(np.float32)))

    def __len__(self) -> int:
        return self.values.shape[0]

    def take(self, rows: np.ndarray) -> "Bag":
        return Bag(self.names, self.values[rows])

    def totals(self) -> np.ndarray:
        return self.values.sum(axis=1)

    def texts_with(self) -> np.ndarray:
        """For each feature, how many texts have it."""
        return np.bincount(self.values.indices, minlength=len(self.names))

    def commonest(self, most: int, *, min_texts: int = 1) -> list[str]:
        texts = self.texts_with()
        enough = np.flatnonzero(texts >= min_texts)
        return [self.names[at] for at in enough[np.argsort(-texts[enough], kind="stable")[:most]]]

    def columns(self, names: Sequence[str]) -> csr_array:
        """These features in this order; zero for one that the bag lacks."""
        found = np.array([self._column_of.get(name, -1) for name in names], dtype=np.int32)
        to = np.flatnonzero(found >= 0).astype(np.int32)
        shape = len(self.names), len(names)
        return self.values @ csr_array((np.ones(len(to), np.float32), (found[to], to)), shape=shape)

    def only(self, wanted: Callable[[str], bool]) -> "Bag":
        kept = [at for at, name in enumerate(self.names) if wanted(name)]
        return Bag([self.names[at] for at in kept], self.values[:, kept])

    def sum_by(self, groups_of: Callable[[str], Iterable[str]]) -> "Bag":
        """Add up the features of each group. The work is per distinct word, not per occurrence."""
        groups = Bag.of(dict.fromkeys(groups_of(name), 1) for name in self.names)
        return Bag(groups.names, self.values @ groups.values)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}


# What a method reads: a bag for each feature group that it asked for.
Features = dict[str, Bag]


def take(features: Features, rows: np.ndarray) -> Features:
    return {group: bag.take(rows) for group, bag in features.items()}
