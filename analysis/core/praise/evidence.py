"""The paper's method: find the act in sentences, and count what is said to follow from it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, islice, pairwise

from analysis.core.praise import lexicons
from analysis.core.praise.acts import GAP, Act, Chunk
from analysis.core.praise.lexicons import Lexicon, Match
from analysis.core.praise.reading import LANGUAGES

MOST_SENTENCES = 200
FEW_WORDS = re.compile(r" (?:[\w'’-]+ ){0,3}")
# A category gets a weight when this many acts show it, and one side twice as often as the other.
FEWEST_ACTS = 5
DISTINCT = math.log(2)


@dataclass(frozen=True)
class ActMention:
    text: str
    start: int
    end: int
    kind: str  # of the form that was found
    matches: list[Match]
    categories: list[tuple[str, Chunk]]  # of the words that the lexicon did not match

    def votes(self, weights: Mapping[str, float]) -> list[Match]:
        weighted = (
            Match(chunk.start, chunk.end, -weights[name] if chunk.negated else weights[name])
            for name, chunk in self.categories
            if name in weights
        )
        return sorted([*self.matches, *weighted])


@dataclass(frozen=True)
class Evidence:
    mentions: Sequence[ActMention] = ()
    weights: Mapping[str, float] = field(default_factory=dict)  # of semantic categories

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Positive and negative matches. Each counts 1."""
        signs = [vote.value > 0 for one in self.mentions for vote in one.votes(self.weights)]
        return sum(signs), len(signs) - sum(signs)

    def majority(self, threshold: float) -> int:
        """1 for praiseworthy, -1 for not, 0 when neither side has the share it needs."""
        positive, negative = self.counts
        needed = threshold * (positive + negative)
        return (positive > needed) - (negative > needed)


class Forms:
    """Finds an act's expanded forms in sentences."""

    def __init__(self, act: Act) -> None:
        expanded = LANGUAGES[act.language].expand(act)
        self.kinds = {tuple(phrase.lower().split(GAP)): kind for phrase, kind in expanded.items()}
        parts = sorted({part for form in self.kinds for part in form}, key=len, reverse=True)
        edge = r"\b" if act.language == "en" else ""
        self.parts = re.compile(f"{edge}(?:{'|'.join(map(re.escape, parts))}){edge}", re.IGNORECASE)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each starts and ends, and its kind: the earliest first, then the longest."""
        hits = list(self.parts.finditer(text))
        for place, first in enumerate(hits):
            following = hits[place + 1 : place + 5]
            for rest in (*combinations(following, 2), *combinations(following, 1), ()):
                run = (first, *rest)
                kind = self.kinds.get(tuple([hit[0].lower() for hit in run]))
                if kind and all(
                    FEW_WORDS.fullmatch(text, one.end(), other.start())
                    for one, other in pairwise(run)
                ):
                    yield first.start(), run[-1].end(), kind


def gather(act: Act, candidates: Iterable[str], lexicon: Lexicon, side: str) -> list[ActMention]:
    """The sentences that hold a form of the act, and are negated just when the act is.

    Copies of a sentence count once, so files that overlap do not add to each other's evidence.
    """
    forms = Forms(act)
    found = (_mention(act, text, forms, lexicon, side) for text in dict.fromkeys(candidates))
    return list(islice(filter(None, found), MOST_SENTENCES))


def learn_category_weights(
    mentions: Sequence[Sequence[ActMention]], labels: Sequence[int]
) -> dict[str, float]:
    """1 for categories that tend to accompany good acts, and -1 for bad. Labels are -1, 0, 1.

    The weight is the sign of log(((g + 1) / G) / ((b + 1) / B)), where g and b count the good and
    bad acts that show the category, and G and B are their sums over all categories.
    """
    shown: dict[int, Counter[str]] = {1: Counter(), -1: Counter()}
    for of_act, label in zip(mentions, labels, strict=True):
        if label:
            shown[label].update(
                {name for one in of_act for name, chunk in one.categories if not chunk.negated}
            )
    good, bad = shown[1], shown[-1]
    if not good or not bad:
        return {}
    ratios = {
        name: math.log((good[name] + 1) / good.total() * bad.total() / (bad[name] + 1))
        for name, acts in sorted((good + bad).items())
        if acts >= FEWEST_ACTS
    }
    return {
        name: math.copysign(1, ratio) for name, ratio in ratios.items() if abs(ratio) > DISTINCT
    }


def _mention(act: Act, text: str, forms: Forms, lexicon: Lexicon, side: str) -> ActMention | None:
    for start, end, kind in forms.find(text):
        chunks = LANGUAGES[act.language].chunks(text)
        within = [chunk for chunk in chunks if chunk.end > start and chunk.start < end]
        # Japanese has no spaces, so a form can turn up inside a longer word.
        is_whole = within and within[0].start >= start
        if is_whole and any(chunk.negated for chunk in within) == act.negated:
            left = [chunk for chunk in chunks if chunk.end <= start]
            right = [chunk for chunk in chunks if chunk.start >= end]
            sides = {"left": [left], "right": [right], "whole": [left, right]}[side]
            matches = [match for part in sides for match in lexicon.matches(part)]
            others = _categorise(act, [chunk for part in sides for chunk in part], matches)
            return ActMention(text, start, end, kind, matches, others)
    return None


def _categorise(act: Act, chunks: list[Chunk], matches: list[Match]) -> list[tuple[str, Chunk]]:
    category_of = lexicons.categories(act.language)
    return [
        (category_of[chunk.word], chunk)
        for chunk in chunks
        if chunk.word in category_of
        and not any(match.start <= chunk.start < match.end for match in matches)
    ]
