"""Earlier answers in wording: {{key}} stands for the answer to that question."""

import re
from collections.abc import Callable

PIPE = re.compile(r"\{\{ *([A-Za-z][A-Za-z0-9_]*) *\}\}")
# Values may hold each other, which could otherwise double a text at every step.
MAX_FILLED_CHARACTERS = 20_000


def piped_keys(*texts: str) -> set[str]:
    return {key for text in texts if "{{" in text for key in PIPE.findall(text)}


def fill(text: str, value_of: Callable[[str], str]) -> str:
    """
    >>> fill("You chose {{pet}}.", {"pet": "a {{cat}}"}.__getitem__)
    'You chose a {{cat}}.'
    """
    return PIPE.sub(lambda pipe: value_of(pipe[1])[:MAX_FILLED_CHARACTERS], text)
