"""What is known at the point of the flow that the conversion has reached."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from surveys.core.qualtrics.document import Document
from surveys.core.qualtrics.draft import Draft, Part
from surveys.core.qualtrics.fields import Fields
from surveys.core.qualtrics.loose import Table
from surveys.core.qualtrics.placed import Placed, Scope
from surveys.core.qualtrics.report import Entry, Outcome, Report, Topic, Unsupported
from surveys.core.qualtrics.truth import Truth, all_of

# Loops and repeated blocks let a small file ask for much work. It is counted in characters.
MAX_WORK = 20_000_000
WORK_PER_STEP = 300


class State:
    def __init__(self, document: Document, settings_to_come: Counter[str]) -> None:
        self.document, self.draft, self.report = document, Draft(), Report()
        self.fields = Fields(self.draft, settings_to_come)
        self.placed: dict[str, list[Placed]] = defaultdict(list)
        # Who gets to this point.
        self.path: Truth = True
        self.scope: Scope = ()
        # Within a loop: the ID of its turn, and what its pipes stand for.
        self.turn = ""
        self.merged: Table = {}
        self.pictures: dict[str, str] = {}
        # The early endings of which the file does not say whether they screen people out.
        self.open_endings: list[tuple[Part, Entry]] = []
        self._work = 0
        self._is_shuffled = False

    @contextmanager
    def only_if(self, truth: Truth) -> Iterator[None]:
        before = self.path, self.scope
        self.path, self.scope = all_of([self.path, truth]), (*self.scope, object())
        try:
            yield
        finally:
            self.path, self.scope = before

    @contextmanager
    def in_random_order(self, is_random: bool = True) -> Iterator[None]:
        before = self._is_shuffled
        self._is_shuffled |= is_random
        try:
            yield
        finally:
            self._is_shuffled = before

    def report_unasked(self, entry: Entry, topic: Topic, use: str, name: str) -> None:
        """Where the order is random, Qualtrics may have asked it earlier after all."""
        if self._is_shuffled and name in self.document.questions:
            entry.change(topic, f"{use} {name}, which is listed later and counts as unanswered.")
        else:
            entry.mention(topic, f"{use} {name}, which is not asked before it.")

    def spend(self, characters: int = 0) -> None:
        self._work += WORK_PER_STEP + characters
        if self._work > MAX_WORK:
            raise Unsupported("With its loops and repeats, the survey is too large by this point.")

    def showings(self, name: str) -> list[Placed]:
        """Those of a question that a person here may have met. "2_QID5" names a loop's turn."""
        turn, _, name = unquote(name).rpartition("_")
        entry = self.report.entries.get(name.partition("#")[0])
        if entry and not self.placed[name] and entry.outcome is Outcome.LEFT_OUT:
            raise Unsupported(f"{name}, which is left out")
        found = [one for one in self.placed[name] if turn in ("", one.turn)]
        if found and self.scope[: len(found[-1].scope)] == found[-1].scope:
            return found[-1:]
        return found
