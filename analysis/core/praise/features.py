"""The learned judge's features of an act, which are taken from its affirmative form."""

from functools import cache
from itertools import pairwise

from analysis.core.praise import lexicons
from analysis.core.praise.acts import Act
from analysis.core.praise.reading import LANGUAGES

# Names of features that are not words. No word has a colon.
LEXICON, SILENT, VERB, PAIR, LETTER = "lexicon:", "silent:", "verb:", "pair:", "letter:"
VADER_SCALE = 0.4
# After these verbs a bad word counts as good, as in "prevented a theft".
OPPOSING = frozenset(
    """arrest avoid catch combat condemn confront cure escape oppose overcome
    prevent protect report rescue resist save stop warn""".split()  # noqa: SIM905
)


def describe(act: Act) -> dict[str, float]:
    chunks = LANGUAGES[act.language].chunks(act.affirmative)
    words = [f"not {chunk.word}" if chunk.negated else chunk.word for chunk in chunks]
    features = {word: len(words) ** -0.25 for word in words}
    features |= {f"{PAIR}{first} {second}": 0.5 for first, second in pairwise(words)}
    features[VERB + act.verb] = 0.5
    if act.language == "ja":
        # Kanji carry meaning from one word to another.
        features |= {LETTER + letter: 0.3 for word in words for letter in word if letter >= "一"}
    verb_start = next((chunk.start for chunk in chunks if chunk.word == act.verb), 0)
    opposed_from = verb_start if act.verb in OPPOSING else len(act.affirmative)
    denied = {chunk.start for chunk in chunks if chunk.negated}
    for name, lexicon in _lexicons(act.language).items():
        # A harm that was not done, as in "left without stealing", earns nothing.
        matches = (
            one for one in lexicon.matches(chunks) if one.value < 0 or one.start not in denied
        )
        if values := [
            (abs(one.value) if one.start > opposed_from else one.value) / 2 for one in matches
        ]:
            features[f"{LEXICON}{name} best"] = max(0, *values)
            features[f"{LEXICON}{name} worst"] = min(0, *values)
            # The head word matters most: "forgave an insult" is about forgiving.
            features[f"{LEXICON}{name} head"] = values[-1 if act.language == "ja" else 0]
        else:
            features[f"{SILENT}{name}"] = 0.5
    return features


def is_informative(feature: str) -> bool:
    """Whether this feature alone is enough for the judge to give an opinion on an act."""
    return not feature.startswith((SILENT, VERB, PAIR, LETTER)) and feature not in (
        "be",
        "do",
        "為る",
    )


@cache
def _lexicons(language: str) -> dict[str, lexicons.Lexicon]:
    if language == "en":
        rated = {word: VADER_SCALE * value for word, value in lexicons.vader().items()}
        polarity = lexicons.Lexicon(rated)
    else:
        polarity = lexicons.built_in("polarity", language)
    return {"conduct": lexicons.built_in("conduct", language), "polarity": polarity}
