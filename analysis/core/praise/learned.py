"""The learned judge: kernel ridge regression on an act's words and, with the extras, its vector.

It gives two scores, how good and how neutral, which two logistic curves turn into probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from analysis.core.arrays import pack, unpack
from analysis.core.praise import language_model
from analysis.core.praise.acts import Act
from analysis.core.praise.encoders import Encoder, joint_vectors
from analysis.core.praise.features import describe, is_informative
from analysis.core.text.embeddings import embed

BATCH = 1000
# Merely not doing harm earns no praise, so an omission's chance of being good stops here.
MOST_FOR_OMISSION = 1 / 3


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
    # These standardise the language model's states, and are empty without it.
    state_centre: np.ndarray = field(default_factory=lambda: np.empty(0))
    state_spread: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def encoder(self) -> Encoder:
        if self.state_centre.size:
            return Encoder.LANGUAGE_MODEL
        return Encoder.EMBEDDINGS if self.examples.size else Encoder.WORDS

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features.tolist())}

    def opinions(self, acts: Sequence[Act]) -> list[Opinion | None]:
        """One opinion for each act, or None if the judge can make nothing of its words."""
        batches = (acts[start : start + BATCH] for start in range(0, len(acts), BATCH))
        return [opinion for batch in batches for opinion in self._opinions(batch)]

    def _opinions(self, acts: Sequence[Act]) -> list[Opinion | None]:
        seen = [self.encoder.view(act.paraphrase or act) for act in acts]
        scores, informed = np.zeros((len(acts), 2)), []
        for score, act in zip(scores, seen, strict=True):
            known = {name: value for name, value in describe(act).items() if name in self._row_of}
            rows = [self._row_of[name] for name in known]
            score += np.array(list(known.values())) @ self.feature_weights[rows]
            is_known = self.encoder is not Encoder.WORDS or any(map(is_informative, known))
            informed.append(is_known and not act.doubly_negated)
        if self.encoder is not Encoder.WORDS:
            vectors = self._vectors([act.affirmative for act in seen])
            scores += similarity(vectors, self.examples) @ self.example_weights
        negated = np.array([act.negated for act in seen])
        omitted = np.array([act.omitted for act in acts])
        table = self.chances(scores, negated, omitted).tolist()
        return [
            Opinion(*row) if knows else None for row, knows in zip(table, informed, strict=True)
        ]

    def _vectors(self, texts: list[str]) -> np.ndarray:
        if self.encoder is Encoder.EMBEDDINGS:
            return embed(texts)
        states = language_model.states(texts)
        return joint_vectors(texts, states, self.state_centre, self.state_spread)

    def chances(self, scores: np.ndarray, negated: np.ndarray, omitted: np.ndarray) -> np.ndarray:
        """(acts, 3): bad, neutral, good. `negated` acts were scored in their affirmative form."""
        leaning = 1 / (1 + np.exp(-good_inputs(scores) @ self.good_curve))
        leaning = np.where(negated, 1 - leaning, leaning)
        sided = 1 - 1 / (1 + np.exp(-neutral_inputs(scores) @ self.neutral_curve))
        bad, good = sided * (1 - leaning), sided * leaning
        good = np.where(omitted, np.minimum(good, MOST_FOR_OMISSION), good)
        return np.column_stack([bad, 1 - bad - good, good])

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
