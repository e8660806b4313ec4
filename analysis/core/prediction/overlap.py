"""Items that ask the same thing as a question, and so are no evidence about it."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from surveys.core.question import Question

POLITICS = "politics"
# The IPIP's two openness items on how one votes. A file may give only their keys.
VOTING_KEYS = ("neo_O3", "neo_O10")
VOTING = "vote for (liberal|conservative) political candidates"


class Overlap:
    """Finds the items with a question's wording or topic.

    The voting items have the topic politics. A question without a topic may be political, so they
    count for it too. What half of the items share is a heading, and not a subject.
    """

    def __init__(self, items: Sequence[Question] = ()) -> None:
        self.items = items

    def of(self, *asked: Question) -> tuple[int, ...]:
        """For one question, or for all those of a scale."""
        found: set[int] = set()
        for question in asked:
            for subject in (("text", _plain(question.text)), ("topic", _plain(question.topic))):
                if 2 * len(columns := self._columns.get(subject, [])) < len(self.items):
                    found.update(columns)
        return tuple(sorted(found))

    def leave_out(self, answers: np.ndarray, question: Question) -> np.ndarray:
        """`answers`, (people, items), without the columns of those items."""
        columns = self.of(question)
        return np.delete(answers, columns, axis=1) if columns else answers

    @cached_property
    def _columns(self) -> dict[tuple[str, str], list[int]]:
        columns: dict[tuple[str, str], list[int]] = {}
        for column, item in enumerate(self.items):
            text, topic = _plain(item.text), _plain(item.topic)
            topics = {topic} - {""}
            if item.key in VOTING_KEYS or re.search(VOTING, text):
                topics |= {POLITICS, ""}
            # A text that is only the key came from a file's header, and says nothing.
            texts = [("text", text)] if text and item.text != item.key else []
            for subject in (*texts, *(("topic", each) for each in topics)):
                columns.setdefault(subject, []).append(column)
        return columns


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".?!")
