"""The choices that the paper compares."""

from dataclasses import dataclass

from surveys.core.errors import InputError

METHODS = ("learned", "both", "corpus")
LEXICONS = ("combined", "social", "emotion", "polarity")
SIDES = ("right", "left", "whole")
LONGEST_NAME = 100


@dataclass(frozen=True)
class PraiseSettings:
    # The corpus method has not been seen to help, so by default it only supplies evidence to read.
    method: str = "learned"
    lexicon: str = "combined"
    side: str = "right"
    threshold: float = 0.5  # the share of matches that one side must exceed

    def __post_init__(self) -> None:
        for name, allowed in (("method", METHODS), ("lexicon", LEXICONS), ("side", SIDES)):
            if getattr(self, name) not in allowed:
                raise InputError(f"The {name} must be one of: {', '.join(allowed)}.")
        if not 0.5 <= self.threshold < 1:
            raise InputError("The threshold must be at least 0.5 and below 1.")


def checked_name(name: str) -> str:
    """The name of a corpus, lexicon or judge."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InputError(f"A name needs 1 to {LONGEST_NAME} printable characters.")
    return name
