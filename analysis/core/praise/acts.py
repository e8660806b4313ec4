"""An act, its chunks and its verdicts, in either language."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

LISTS = Path(__file__).parent / "lists"
PRAISEWORTHY, NOT_PRAISEWORTHY, UNSURE = "praiseworthy", "not praiseworthy", "unsure"
# The index term of a sentence that denies something.
DENIAL = "not"
# In an expanded form, room for a few words.
GAP = " … "


class Chunk(NamedTuple):
    """A content word in dictionary form, with the endings and negation that belong to it."""

    word: str
    negated: bool
    start: int
    end: int


@dataclass(frozen=True)
class Act:
    language: str
    verb: str
    object: str
    negated: bool
    affirmative: str  # the act without its negation
    particle: str = ""
    conjugation: str = ""
    written: str = ""
    refused: bool = False  # negated by a deed of its own, such as refusing or quitting
    steadfast: bool = False  # what it denies is yielding, or a temptation that it names
    doubly_negated: bool = False  # it holds a second negative, which no rule could cancel
    paraphrase: "Act | None" = None  # for the learned judge: "persevered" for "never gave up"

    @property
    def omitted(self) -> bool:
        """Whether it only says that something was not done."""
        if self.paraphrase:
            return self.paraphrase.omitted
        return self.negated and not (self.refused or self.steadfast or self.doubly_negated)

    @property
    def gist(self) -> str:
        """Verb and object. Acts that share them are near-copies or opposites, so share a fold."""
        return f"{self.verb} {self.object}"
