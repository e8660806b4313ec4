"""The usual words of rating scales, and their order."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

# Weakest first. The empty one is the bare word: "agree".
STRENGTHS = (
    "a little",
    "slightly",
    "mildly",
    "somewhat",
    "fairly",
    "moderately",
    "mostly",
    "",
    "very",
    "a lot",
    "strongly",
    "very strongly",
    "extremely",
    "definitely",
    "completely",
    "totally",
)
MIDDLES = (
    "neutral", "neither", "undecided", "uncertain", "unsure", "not sure", "no opinion",
    "neutral; no opinion", "neutral, no opinion",
)  # fmt: skip
# From this level on, a word is strong enough to end a scale.
EXTREME = STRENGTHS.index("very") + 1


@dataclass(frozen=True)
class Opposites:
    """A scale that runs both ways from its middle, like disagree to agree."""

    low: str
    high: str

    @cached_property
    def levels(self) -> dict[str, int]:
        levels = dict.fromkeys(MIDDLES, 0)
        for one, other in ((self.low, self.high), (self.high, self.low)):
            for form in ("neither {} nor {}", "neither {} or {}", "neither {}, nor {}"):
                levels[form.format(one, other)] = 0
        for level, strength in enumerate(STRENGTHS, start=1):
            for sign, pole in ((-1, self.low), (1, self.high)):
                levels[f"{strength} {pole}".strip()] = sign * level
                levels[f"{pole} {strength}".strip()] = sign * level
        return levels

    def mirrored(self, steps: Mapping[int, str]) -> dict[int, str]:
        """With the opposite of each step."""
        mirrored = {}
        for level, label in steps.items():
            own, other = (self.high, self.low) if level > 0 else (self.low, self.high)
            mirrored[-level] = label.lower().replace(own, other).capitalize()
        return mirrored | dict(steps)


@dataclass(frozen=True)
class Ladder:
    """A scale that climbs from nothing. A slash joins words for the same step."""

    steps: str

    @cached_property
    def levels(self) -> dict[str, int]:
        rungs = enumerate(self.steps.lower().split(", "))
        return {word: level for level, rung in rungs for word in rung.split("/")}


Vocabulary = Opposites | Ladder
VOCABULARIES: tuple[Vocabulary, ...] = (
    Ladder("No/n, maybe, Yes/y"),
    Ladder("False, True"),
    Opposites("disagree", "agree"),
    Opposites("inaccurate", "accurate"),
    Opposites("untrue", "true"),
    Opposites("false", "true"),
    Opposites("unlikely", "likely"),
    Opposites("dissatisfied", "satisfied"),
    Opposites("unimportant", "important"),
    Opposites("uncharacteristic", "characteristic"),
    Opposites("dislike", "like"),
    Opposites("oppose", "support"),
    Opposites("bad", "good"),
    Ladder("Never, Sometimes, About half the time, Most of the time, Always"),
    Ladder("Never, Almost never, Once in a while, Sometimes, Fairly often, Very often"),
    Ladder(
        "Never, Almost never, Very rarely, Rarely/seldom, Occasionally/once in a while, "
        "Sometimes, Often/frequently, Usually/most of the time, Very often/very frequently, "
        "Almost always, Always"
    ),
    Ladder(
        "Not at all/very slightly or not at all, Very slightly, Slightly/a little/a little bit, "
        "Somewhat, Moderately/moderately so, Quite a bit/quite, Very/very much/very much so/a lot, "
        "Extremely/a great deal"
    ),
    Ladder("Not true, Somewhat true, Certainly true"),
    Ladder("Not at all, Several days, More than half the days, Nearly every day"),
    Ladder(
        "Not like me at all/not at all like me, Not much like me, Somewhat like me, "
        "Mostly like me, Very much like me"
    ),
    Ladder("very poor/terrible, Poor, Fair/average, Good, very good, excellent"),
    Ladder("none, very low, Low, Medium/moderate, High, very high"),
)


def level_of(vocabulary: Vocabulary, word: str) -> int | None:
    return vocabulary.levels.get(bare(word))


def bare(word: str) -> str:
    """A folded label without its "I" and its full stop."""
    return word.rstrip(".").removeprefix("i ")


def closest_vocabulary(
    words: Collection[str], context: Mapping[Vocabulary, int] | None = None
) -> tuple[Vocabulary, list[str]]:
    """The vocabulary that places most of some folded words, and those it has no step for.

    Of several that do, the one that weighs most in `context` wins, and then the shortest.

    >>> closest_vocabulary(["agree", "disagree strongly", "blue"])
    (Opposites(low='disagree', high='agree'), ['blue'])
    """

    def distance(vocabulary: Vocabulary) -> tuple[int, int, int]:
        weight = (context or {}).get(vocabulary, 0)
        return len(unplaced(vocabulary, words)), -weight, len(vocabulary.levels)

    closest = min(VOCABULARIES, key=distance)
    return closest, unplaced(closest, words)


def unplaced(vocabulary: Vocabulary, words: Collection[str]) -> list[str]:
    """The words that have no step, or whose step an earlier word has taken."""
    taken: dict[int | None, str] = {None: ""}
    return [word for word in words if taken.setdefault(level_of(vocabulary, word), word) != word]
