"""Lexicons of good and bad consequences, and semantic categories."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from analysis.core.praise.acts import LISTS, Chunk
from analysis.core.praise.reading import LANGUAGES, language_of
from analysis.core.text.sentiment import valences

# As in the paper, only the strongest words of a statistical lexicon: the weak ones are noisy.
STRONGEST = 1500


class Match(NamedTuple):
    start: int
    end: int
    value: float  # above 0 is good; the sign is already reversed for a negated word


class Lexicon:
    """Words and phrases with their values, matched in dictionary form, longest first."""

    def __init__(self, entries: Mapping[str, float]) -> None:
        self.values = {key: value for text, value in entries.items() if (key := _key(text))}
        # How long an entry that starts with a word can be.
        self.longest = {key[0]: len(key) for key in sorted(self.values, key=len)}

    def matches(self, chunks: Sequence[Chunk]) -> Iterator[Match]:
        words, free = tuple(chunk.word for chunk in chunks), 0
        for place, first in enumerate(chunks):
            if first.word not in self.longest or place < free:
                continue
            for end in range(min(place + self.longest[first.word], len(words)), place, -1):
                if value := self.values.get(words[place:end]):
                    yield Match(
                        first.start, chunks[end - 1].end, -value if first.negated else value
                    )
                    free = end
                    break


@cache
def built_in(name: str, language: str) -> Lexicon:
    if name == "combined":
        return Lexicon(_entries("emotion", language) | _entries("social", language))
    if (name, language) == ("polarity", "en"):
        ranked = sorted(vader().items(), key=lambda entry: entry[1])
        return Lexicon(dict(ranked[:STRONGEST] + ranked[-STRONGEST:]))
    return Lexicon(_entries(name, language))


@cache
def vader() -> dict[str, float]:
    """VADER's ratings of single English words, without its emoticons and phrases."""
    return {word: valence for word, valence in valences().items() if word.isalpha()}


@cache
def categories(language: str) -> dict[str, str]:
    """Each word's semantic category."""
    listed = _lists(language)["categories"]
    return {_key(word)[0]: name for name, words in listed.items() for word in words.split()}


def _entries(name: str, language: str) -> dict[str, float]:
    sides = _lists(language)[name]
    return {
        entry.replace("_", " "): value
        for side, value in (("positive", 1.0), ("negative", -1.0))
        for entry in sides[side].split()
    }


@cache
def _lists(language: str) -> dict[str, Any]:
    return tomllib.loads((LISTS / language / "lexicons.toml").read_text("utf-8"))


def _key(text: str) -> tuple[str, ...]:
    return tuple(chunk.word for chunk in LANGUAGES[language_of(text)].chunks(text))
