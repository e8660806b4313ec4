"""Which steps were offered, where the answers are words. A word's points are its place."""

from collections import Counter
from collections.abc import Mapping, Sequence

from surveys.core.importing.answers import Answers
from surveys.core.importing.number_steps import EXPECTED, is_last_step
from surveys.core.importing.vocabularies import (
    EXTREME,
    Opposites,
    bare,
    closest_vocabulary,
    level_of,
)
from surveys.core.tables.spelling import fold

# Whole sets of steps in common use, from low to high. A slash joins words for the same step.
WORDINGS = (
    "No/N | Yes/Y",
    "False | True",
    # The IPIP, the BFI-2, the LOT-R and the PANAS.
    "Very inaccurate | Moderately inaccurate | Neither accurate nor inaccurate"
    "/Neither inaccurate nor accurate | Moderately accurate | Very accurate",
    "Disagree strongly | Disagree a little | Neutral; no opinion/Neutral, no opinion/Neutral"
    "/Neither agree nor disagree | Agree a little | Agree strongly",
    "I disagree a lot | I disagree a little | I neither agree nor disagree | I agree a little"
    " | I agree a lot",
    "Very slightly or not at all | A little | Moderately | Quite a bit | Extremely",
    # The STAI's state and trait forms, the PHQ, the PSS, the SDQ, the MLQ and the Grit Scale.
    "Not at all | Somewhat | Moderately so | Very much so",
    "Almost never | Sometimes | Often | Almost always",
    "Not at all | Several days | More than half the days | Nearly every day",
    "Never | Almost never | Sometimes | Fairly often | Very often",
    "Not true | Somewhat true | Certainly true",
    "Not at all | Once in a while | Sometimes | Fairly often | Frequently, if not always",
    "Not like me at all/Not at all like me | Not much like me | Somewhat like me | Mostly like me"
    " | Very much like me",
    "Never | Sometimes | Often | Always",
    "Never | Rarely/Seldom | Sometimes | Often/Frequently",
    "Never | Rarely/Seldom/Once in a while | Sometimes/Occasionally | Often/Frequently/Usually"
    " | Always/Very often/Very frequently",
    "Never | Sometimes | About half the time | Most of the time | Always",
    "Not at all | Slightly/A little/A little bit | Moderately/Somewhat | Very/Quite a bit"
    " | Extremely/Very much",
    "Poor | Fair | Good | Very good | Excellent",
    "Very poor/Terrible | Poor | Fair/Average | Good | Very good/Excellent",
    "Very low | Low | Medium/Moderate | High | Very high",
)
SYNONYMS = [[step.split("/") for step in wording.split(" | ")] for wording in WORDINGS]
FEWEST_MIRRORED = 4

# Folded words with their counts, and steps as folded word and label.
Counts = Mapping[str, int]
Steps = dict[str, str]


def offered_words(items: Sequence[Answers], known: Sequence[str] = ()) -> tuple[list[str], bool]:
    """The likeliest steps from low to high, and whether the answers admit no other reading.

    `known` are steps that these items are expected to have. With no known order, there are none.
    """
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for item in items:
        counts.update({word: item.counts[word] for word in item.words})
        spellings = {word: item.spellings[word] for word in item.words} | spellings
    if counts.keys() <= set(map(fold, known)):
        return list(known), True
    found = [_filled_in(wording, spellings) for wording in SYNONYMS]
    readings = [steps for steps in found if steps] or _mirrored(spellings)
    readings = sorted((steps for steps in readings if _is_possible(steps, counts)), key=len)
    if not readings:
        return _as_given(counts, spellings)
    best = readings[0]
    if len(best) == len(counts):
        # Words that make a whole scale may still be a longer one, with one step unchosen.
        certain = all(len(other) != len(best) + 1 for other in readings)
    else:
        certain = all(other == best for other in readings) and 2 * len(counts) > len(best)
    return list(best.values()), certain


def runs_downhill(labels: Sequence[str]) -> bool:
    """Whether rating words go from high to low, as from "Strongly agree" to "Disagree"."""
    words = [fold(label) for label in labels]
    vocabulary, _ = closest_vocabulary(words)
    levels = [level for word in words if (level := level_of(vocabulary, word)) is not None]
    return len(set(levels)) > 1 and levels == sorted(levels, reverse=True)


def _filled_in(wording: Sequence[Sequence[str]], spellings: Mapping[str, str]) -> Steps:
    """A wording with the file's own words in their places, if it has a place for each."""
    given = {bare(word): word for word in spellings}
    steps: Steps = {}
    for labels in wording:
        word = next((given[one] for one in map(bare, map(fold, labels)) if one in given), None)
        steps |= {word: spellings[word]} if word else {fold(labels[0]): labels[0]}
    return steps if spellings.keys() <= steps.keys() else {}


def _mirrored(spellings: Mapping[str, str]) -> list[Steps]:
    """On a scale between opposites each step implies its opposite, but not a middle."""
    vocabulary, unplaced = closest_vocabulary(spellings)
    if unplaced or not isinstance(vocabulary, Opposites):
        return []
    levels = vocabulary.mirrored({level_of(vocabulary, w) or 0: s for w, s in spellings.items()})
    if max(levels) < EXTREME or len(levels) < FEWEST_MIRRORED:
        return []
    with_middle = {0: f"Neither {vocabulary.high} nor {vocabulary.low}"} | levels
    return [{fold(one[at]): one[at] for at in sorted(one)} for one in (levels, with_middle)]


def _is_possible(steps: Steps, counts: Counts) -> bool:
    """Whether the steps that nobody chose could have gone unchosen by chance."""
    chosen = [counts.get(word, 0) for word in steps]
    for side in (chosen, chosen[::-1]):
        first = next(at for at, count in enumerate(side) if count)
        if first and is_last_step(side[first], sum(side[first + 1 : first + 2])):
            return False
    neighbours = zip(chosen, chosen[1:], chosen[2:], strict=False)
    return all(count or min(before, after) < EXPECTED for before, count, after in neighbours)


def _as_given(counts: Counts, spellings: Mapping[str, str]) -> tuple[list[str], bool]:
    """The file's words are all the steps, if each was chosen often and both ends are firm."""
    vocabulary, unplaced = closest_vocabulary(counts)
    if unplaced:
        return [], False
    words = sorted(counts, key=lambda word: level_of(vocabulary, word) or 0)
    chosen = [counts[word] for word in words]
    firm = len(words) > 1 and all(is_last_step(*side[:2]) for side in (chosen, chosen[::-1]))
    return [spellings[word] for word in words], firm and min(chosen) >= EXPECTED
