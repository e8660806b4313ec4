"""The learned judge: kernel ridge regression on an act's words and optional embedding.

It gives two scores, how good and how neutral, which two logistic curves turn into probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from analysis.core.arrays import pack, unpack
from analysis.core.praise.acts import Act
from analysis.core.praise.features import describe, is_informative
from analysis.core.text.embeddings import embed

BATCH = 1000


@dataclass(frozen=True)
class Opinion:
    bad: float
    neutral: float
    good: float


@dataclass(frozen=True)
class Judge:
    features: np.ndarray  # names
    feature_weights: np.ndarray  # (features, 2)
    examples: np.ndarray  # (examples, dimensions); empty without embeddings
    example_weights: np.ndarray  # (examples, 2)
    good_curve: np.ndarray  # on `good_inputs`
    neutral_curve: np.ndarray  # on `neutral_inputs`

    @property
    def uses_embeddings(self) -> bool:
        return bool(self.examples.size)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features.tolist())}

    def opinions(self, acts: Sequence[Act]) -> list[Opinion | None]:
        """One opinion for each act, or None for an act with no word that the judge knows."""
        batches = (acts[start : start + BATCH] for start in range(0, len(acts), BATCH))
        return [opinion for batch in batches for opinion in self._opinions(batch)]

    def _opinions(self, acts: Sequence[Act]) -> list[Opinion | None]:
        scores, informed = np.zeros((len(acts), 2)), []
        for score, act in zip(scores, acts, strict=True):
            known = {name: value for name, value in describe(act).items() if name in self._row_of}
            rows = [self._row_of[name] for name in known]
            score += np.array(list(known.values())) @ self.feature_weights[rows]
            informed.append(self.uses_embeddings or any(map(is_informative, known)))
        if self.uses_embeddings:
            vectors = embed([act.affirmative for act in acts])
            scores += similarity(vectors, self.examples) @ self.example_weights
        negated = np.array([act.negated for act in acts])
        table = chances(scores, negated, self.good_curve, self.neutral_curve).tolist()
        return [
            Opinion(*row) if knows else None for row, knows in zip(table, informed, strict=True)
        ]

    def to_bytes(self) -> bytes:
        return pack({one.name: getattr(self, one.name) for one in fields(self)}, compress=True)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Judge":
        return cls(**unpack(content))


def similarity(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Gaussian kernel exp(-|a - b|²) of unit vectors, in place since it can be large."""
    table = vectors @ others.T
    table -= 1
    table *= 2
    return np.exp(table, out=table)


def good_inputs(scores: np.ndarray) -> np.ndarray:
    return np.column_stack([scores[:, 0], np.ones(len(scores))])


def neutral_inputs(scores: np.ndarray) -> np.ndarray:
    return np.column_stack([np.abs(scores[:, 0]), scores[:, 1], np.ones(len(scores))])


def chances(
    scores: np.ndarray, negated: np.ndarray, good_curve: np.ndarray, neutral_curve: np.ndarray
) -> np.ndarray:
    """(acts, 3): bad, neutral, good. Denying an act swaps good and bad."""
    good = 1 / (1 + np.exp(-good_inputs(scores) @ good_curve))
    good = np.where(negated, 1 - good, good)
    neutral = 1 / (1 + np.exp(-neutral_inputs(scores) @ neutral_curve))
    return np.column_stack([(1 - neutral) * (1 - good), neutral, (1 - neutral) * good])
