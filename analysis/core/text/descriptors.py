"""The 112 Big Five descriptors of Olivares, Vivanco & Figueroa (2018), scored with no training."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from analysis.core.text.tokens import ADJECTIVE_TAGS, tag, token_spans

TRAIT_NAMES = {
    "O": "Openness",
    "C": "Conscientiousness",
    "E": "Extraversion",
    "A": "Agreeableness",
    "N": "Neuroticism",
}
LEVEL_NAMES = ("low", "medium-low", "medium", "medium-high", "high")
# Each trait's low descriptors, then its high ones.
TABLE = {
    "E": (
        "quiet reserved shy silent withdrawn retiring",
        "talkative assertive active energetic outgoing outspoken dominant forceful enthusiastic "
        "show-off sociable spunky adventurous noisy bossy",
    ),
    "A": (
        "fault-finding cold unfriendly quarrelsome hard-hearted unkind cruel stern thankless "
        "stingy",
        "sympathetic kind appreciative affectionate soft-hearted warm generous trusting helpful "
        "forgiving pleasant good-natured friendly cooperative gentle unselfish praising sensitive",
    ),
    "C": (
        "careless disorderly frivolous irresponsible slipshod undependable forgetful",
        "organized thorough planful efficient responsible reliable dependable conscientious "
        "precise practical deliberate painstaking cautious",
    ),
    "N": (
        "stable calm contented unemotional",
        "tense anxious nervous moody worrying touchy fearful high-strung self-pitying "
        "temperamental unstable self-punishing despondent emotional",
    ),
    "O": (
        "commonplace narrow-interests simple shallow unintelligent",
        "wide-interests imaginative intelligent original insightful curious sophisticated artistic "
        "clever inventive sharp-witted ingenious witty resourceful wise logical civilized "
        "foresighted polished dignified",
    ),
}
DESCRIPTORS = {
    word: (trait, bool(high))
    for trait, poles in TABLE.items()
    for high, words in enumerate(poles)
    for word in words.split()
}
SPELLINGS = {word.replace("-", ""): word for word in DESCRIPTORS} | {
    "organised": "organized",
    "civilised": "civilized",
    "worried": "worrying",
    "worry": "worrying",
}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LINKING = _set(
    "am was were be been being feel felt feeling become became get got getting seem stay remain "
    "wasn't is are"
)
DESCRIBING = _set(
    "call calls called find finds found consider considers describe describes described see sees "
    "make makes made"
)
NEGATING = _set("not never no hardly rarely seldom barely neither nor cannot dont")
BELIEVING = _set("think thinks say says believe")
IMAGINING = _set("if unless whether wish want wanted hope should could try trying need pretend")
OTHER_SUBJECTS = _set("it that this there who which what these those")
PERSON_WORDS = _set("person guy girl man woman type kid child student individual one soul friend")
FILLERS = _set("a an the as to bit little lot kinda sort of and or but , have has had do")


@dataclass(frozen=True)
class DescriptorMention:
    """The writer says that a descriptor does, or does not, fit them."""

    descriptor: str
    negated: bool
    start: int
    end: int

    @property
    def evidence(self) -> str:
        return f"not {self.descriptor}" if self.negated else self.descriptor


@dataclass(frozen=True)
class TraitScore:
    """Both indices run from 0 to 1."""

    high_found: int
    low_found: int
    paper_index: float

    @property
    def lean(self) -> float:
        """(h + 0.5) / (h + l + 1). It ignores absent descriptors, as a short text omits most."""
        return (self.high_found + 0.5) / (self.high_found + self.low_found + 1)


def level(index: float) -> int:
    """The paper's five bands.

    >>> [level(index) for index in (0, 0.2, 0.21, 0.6, 1)]
    [0, 0, 1, 2, 4]
    """
    return max(math.ceil(round(index * 5, 9)) - 1, 0)


def score(evidence: Iterable[str], trait: str) -> TraitScore:
    """Each descriptor counts once. A negated one counts for the opposite pole."""
    found = [0, 0]
    for phrase in set(evidence):
        of_trait, high = DESCRIPTORS[phrase.removeprefix("not ")]
        found[high != phrase.startswith("not ")] += of_trait == trait
    lows, highs = (len(words.split()) for words in TABLE[trait])
    low_found, high_found = min(found[0], lows), min(found[1], highs)
    # Found scores 5 and not found 1; the low descriptors are taken from a base of 5 each.
    total = 5 * lows + 5 * high_found + (highs - high_found) - 5 * low_found - (lows - low_found)
    least, most = highs, 5 * highs + 4 * lows
    return TraitScore(found[1], found[0], (total - least) / (most - least))


def profile(found: Iterable[DescriptorMention]) -> list[dict[str, Any]]:
    """Each trait's evidence and levels, as JSON. With no evidence there is no level."""
    evidence = list(dict.fromkeys(one.evidence for one in found))
    traits = []
    for trait, name in TRAIT_NAMES.items():
        own = [one for one in evidence if DESCRIPTORS[one.removeprefix("not ")][0] == trait]
        scored = score(own, trait)
        traits.append(
            {
                "trait": trait,
                "name": name,
                "evidence": own,
                "level": LEVEL_NAMES[level(scored.lean)] if own else None,
                "paper_index": scored.paper_index,
                "paper_level": LEVEL_NAMES[level(scored.paper_index)],
            }
        )
    return traits


def trait_of(label: str) -> str | None:
    """Which of the Big Five a column's name stands for.

    >>> [trait_of(name) for name in ("cEXT", "Openness score", "n", "age", "control")]
    ['E', 'O', 'N', None, None]
    """
    for trait, pattern in {
        "O": r"\b(o|[cs]?opn|open)\b|openness",
        "C": r"\b(c|[cs]?con)\b|conscien",
        "E": r"\b(e|[cs]?ext)\b|extr[ao]ver",
        "A": r"\b(a|[cs]?agr)\b|agreeab",
        "N": r"\b(n|[cs]?neu)\b|neurotic",
    }.items():
        if re.search(pattern, label.lower().replace("_", " ")):
            return trait
    return None


def mentions(text: str) -> list[DescriptorMention]:
    """The descriptors that writers apply to themselves, outside wishes and questions.

    >>> [one.evidence for one in mentions("I'm not shy, but my sister is kind.")]
    ['not shy']
    """
    found: list[DescriptorMention] = []
    sentence: list[tuple[str, int, int]] = []
    for span in [*token_spans(text), (".", 0, 0)]:
        if span[0] not in ".!?;":
            sentence.append(span)
            continue
        if span[0] != "?":
            found += _in_sentence(sentence)
        sentence = []
    return found


def _in_sentence(spans: list[tuple[str, int, int]]) -> Iterator[DescriptorMention]:
    words = ["", *(word for word, _, _ in spans), "", ""]
    # The state of the clause so far: whether its subject is the writer, whether the next adjective
    # would describe them, whether it is negated, and whether it is a wish or a condition.
    writer = describing = negated = imagined = False
    for at, (word, start, end) in enumerate(spans):
        before, _, after, later = words[at : at + 4]
        if word in (",", "and", "but"):
            negated, imagined = False, imagined and word == "and"
        if two_words := (after and SPELLINGS.get(word + after)):
            end, after = spans[at + 1][2], later
        descriptor = two_words or SPELLINGS.get(word.replace("-", ""))
        if descriptor and (word, after) != ("kind", "of"):
            needs_no_verb = word == "worry" or descriptor.endswith("interests")
            applies = writer if needs_no_verb else describing and not _is_thing(after)
            if applies and not imagined:
                yield DescriptorMention(descriptor, negated, start, end)
        elif word in ("i", "i'm", "im", "i've", "i'd"):
            writer, describing = True, word in ("i'm", "im")
            negated = negated and (before in BELIEVING or before == "that")
        elif word in ("me", "myself"):
            describing = before in DESCRIBING
        elif word in IMAGINING:
            imagined = True
        elif (word in NEGATING or word.endswith("n't")) and after not in ("only", "just"):
            negated, describing = True, describing or (writer and word in LINKING)
        elif word in LINKING:
            describing = writer and word not in ("is", "are")
        elif not _is_filler(word):
            describing = False
            writer = writer and word not in OTHER_SUBJECTS and tag(word)[:2] not in ("NN", "PR")


def _is_filler(word: str) -> bool:
    if word in FILLERS or word in PERSON_WORDS or word == "kind":
        return True
    return tag(word) in ADJECTIVE_TAGS or tag(word).startswith("RB")


def _is_thing(word: str) -> bool:
    """Whether an adjective before this word describes it, and not the writer."""
    is_noun = bool(word) and tag(word).startswith("NN") and word not in SPELLINGS
    return is_noun and word not in PERSON_WORDS and word not in ("today", "tonight", "yesterday")
