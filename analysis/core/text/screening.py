"""Refusing texts that are too short, too long or in another language than the corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from analysis.core.text.storage import storable
from analysis.core.text.tokens import words

MAX_CHARACTERS = 100_000
# The fewest words accepted is a fifth of the corpus's usual length, within these bounds.
LEAST_MINIMUM, GREATEST_MINIMUM = 3, 20
SAMPLE_TEXTS, SAMPLE_CHARACTERS = 200, 2000
MOST_FAMILIAR_WORDS = 1000
# How far another language's log likelihood must lead. Short texts are often near ties.
CLEAR_LEAD = 10
MAIN_LANGUAGE_SHARE = 0.7
NO_LANGUAGE = "zxx"


@storable("Screen")
@dataclass(frozen=True)
class Screen:
    min_words: int
    language: str  # empty where the corpus has no main language
    familiar: Sequence[str]  # its commonest words

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        written = [text for text in texts if text.strip()]
        step = len(written) // SAMPLE_TEXTS + 1
        sample = [text[:SAMPLE_CHARACTERS] for text in written[::step]] or [""]
        usual = int(median(len(words(text)) for text in sample))
        min_words = min(max(usual // 5, LEAST_MINIMUM), GREATEST_MINIMUM)
        rankings = [_ranked_languages(text) for text in sample]
        language = Counter(ranked[0][0] for ranked in rankings).most_common(1)[0][0]
        pairs = zip(sample, rankings, strict=True)
        in_language = [text for text, ranked in pairs if _could_be(language, ranked)]
        if len(in_language) < MAIN_LANGUAGE_SHARE * len(sample) or language == NO_LANGUAGE:
            return cls(min_words, "", [])
        seen = Counter(word for text in in_language for word in dict.fromkeys(words(text)))
        familiar = [word for word, texts in seen.most_common(MOST_FAMILIAR_WORDS) if texts > 1]
        return cls(min_words, language, familiar)

    def reasons(self, texts: Sequence[str]) -> list[str]:
        """Why each text is refused; empty for one that is accepted."""
        familiar = frozenset(self.familiar)
        return [self._reason(text, familiar) for text in texts]

    def _reason(self, text: str, familiar: frozenset[str]) -> str:
        if len(text) > MAX_CHARACTERS:
            return f"Too long: the limit is {MAX_CHARACTERS:,} characters."
        opening = text[:SAMPLE_CHARACTERS]
        found = words(opening)
        if len(found) < self.min_words and (count := len(words(text))) < self.min_words:
            return f"Too short: it has {count} of the {self.min_words} words needed."
        # A text of mostly familiar words is accepted without loading the language identifier.
        if not self.language or 2 * sum(word in familiar for word in found) > len(found):
            return ""
        ranked = _ranked_languages(opening)
        if _could_be(self.language, ranked):
            return ""
        looks = "no language" if ranked[0][0] == NO_LANGUAGE else ranked[0][0]
        return f"Not in the corpus's language ({self.language}): it looks like {looks}."


def _could_be(language: str, ranked: list[tuple[str, float]]) -> bool:
    return ranked[0][1] - dict(ranked)[language] < CLEAR_LEAD


def _ranked_languages(text: str) -> list[tuple[str, float]]:
    import py3langid

    return py3langid.rank(text.lower())
