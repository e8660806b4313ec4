"""Five levels of polarity, from the VADER lexicon (Hutto & Gilbert, 2014)."""

from functools import cache
from typing import Any

import numpy as np

from analysis.core.text.tokens import package_file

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
    valence = _valences().get(word, 0)
    return NEUTRAL + (valence > 0) + (valence >= 2) - (valence < 0) - (valence <= -2)


def sentence_polarity(sentence: str) -> int:
    compound = _analyser().polarity_scores(sentence[:LONGEST_SENTENCE])["compound"]
    return int(np.searchsorted(SENTENCE_CUTS, compound))


@cache
def _valences() -> dict[str, float]:
    lines = package_file("vaderSentiment", "vader_lexicon.txt").read_text("utf-8").splitlines()
    return {cells[0]: float(cells[1]) for cells in (line.split("\t") for line in lines if line)}


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
