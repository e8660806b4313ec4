"""Five levels of polarity, from the VADER lexicon (Hutto & Gilbert, 2014)."""

from functools import cache
from typing import Any

import numpy as np

POLARITIES = ("very negative", "negative", "neutral", "positive", "very positive")
NEUTRAL = 2
SENTENCE_CUTS = (-0.6, -0.05, 0.05, 0.6)
# VADER's time grows with the square of a sentence's length.
LONGEST_SENTENCE = 600


def word_polarity(word: str) -> int:
    """An index into POLARITIES.

    >>> [word_polarity(word) for word in ("horrible", "table", "nice")]
    [0, 2, 3]
    """
    valence = valences().get(word, 0)
    return NEUTRAL + (valence > 0) + (valence >= 2) - (valence < 0) - (valence <= -2)


def sentence_polarity(sentence: str) -> int:
    compound = _analyser().polarity_scores(sentence[:LONGEST_SENTENCE])["compound"]
    return int(np.searchsorted(SENTENCE_CUTS, compound))


def valences() -> dict[str, float]:
    """VADER's mean human rating of each word and emoticon, from -4 to 4."""
    return _analyser().lexicon


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
