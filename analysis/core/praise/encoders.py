"""What the learned judge knows of an act beyond its words, which depends on the extras."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from analysis.core.praise import language_model
from analysis.core.praise.acts import Act
from analysis.core.text import embeddings

# The language model's share in the likeness of two acts. The rest is the embedding's.
STATE_SHARE = 0.8


class Encoder(StrEnum):
    WORDS = "words"
    EMBEDDINGS = "embeddings"
    LANGUAGE_MODEL = "language-model"

    def view(self, act: Act) -> Act:
        """The act as this encoder sees it. Only the language model reads a negative for itself."""
        if self is Encoder.LANGUAGE_MODEL:
            return replace(act, affirmative=act.written, negated=False)
        return act


def best_encoder(language: str) -> Encoder:
    if language != "en" or not embeddings.available():
        return Encoder.WORDS
    return Encoder.LANGUAGE_MODEL if language_model.FLAN_T5.available else Encoder.EMBEDDINGS


def joint_vectors(
    texts: Sequence[str], states: np.ndarray, centre: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """Unit vectors that join each text's standardised state and its embedding."""
    standard = (states - centre) / spread
    standard *= STATE_SHARE**0.5 / np.linalg.norm(standard, axis=1, keepdims=True)
    return np.hstack([standard, (1 - STATE_SHARE) ** 0.5 * embeddings.embed(texts)])
