"""Signs that a program filled in a survey. People show them too, so they never exclude anyone."""

from enum import IntFlag

SHORTEST_INSTANT_TEXT = 100
# About 360 words a minute, which is beyond typing and speech.
FASTEST_CHARACTERS_A_SECOND = 30


class BotSign(IntFlag):
    """The values are stored."""

    TRAP = 1
    PASTED = 2
    INSTANT = 4


SIGN_WORDS = {
    BotSign.TRAP: "Filled in a field that people cannot see.",
    BotSign.PASTED: "Pasted a text in.",
    BotSign.INSTANT: "A text appeared faster than anyone can type.",
}


def is_instant(characters: int, seconds: float) -> bool:
    return characters >= max(SHORTEST_INSTANT_TEXT, FASTEST_CHARACTERS_A_SECOND * seconds)


def signs_in_words(signs: int) -> list[str]:
    """
    >>> signs_in_words(2)
    ['Pasted a text in.']
    """
    return [words for sign, words in SIGN_WORDS.items() if signs & sign]
