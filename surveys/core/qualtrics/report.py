"""What became of each part of a survey."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pydantic import ValidationError

from surveys.core.errors import InputError
from surveys.core.frozen import explain


class Outcome(StrEnum):
    CARRIED = "carried"
    CHANGED = "changed"
    LEFT_OUT = "left out"


class Topic(StrEnum):
    """The kinds of note, which an owner can settle at once. The values are stored."""

    GUESS = "guess"
    QUESTION = "question"
    SCRIPT = "script"
    LOGIC = "logic"
    PIPING = "piping"
    FLOW = "flow"
    TIMING = "timing"
    TRANSLATION = "translation"
    PICTURE = "picture"
    MEDIA = "media"
    ENDING = "ending"
    VALIDATION = "validation"
    ORDER = "order"
    DATA = "data"
    SCORING = "scoring"
    LAYOUT = "layout"
    FORMATTING = "formatting"
    SETTINGS = "settings"


class Unsupported(Exception):
    """PerSense has nothing like it. The message says so to the owner."""


class Note(NamedTuple):
    source: str
    outcome: Outcome
    topic: Topic
    detail: str
    # How the owner knows it: a question's export tag and wording, or a block's name.
    name: str = ""
    # The question that it became.
    key: str = ""


@dataclass
class Entry:
    """One question, flow element, script or setting."""

    source: str
    name: str = ""
    key: str = ""
    is_question: bool = False
    remarks: dict[tuple[Outcome, Topic, str], None] = field(default_factory=dict)
    # What it lost, where the rest of it was kept. Each is reported by itself.
    lost: dict[Topic, "Entry"] = field(default_factory=dict)

    @property
    def outcome(self) -> Outcome:
        outcomes = [outcome for outcome, _, _ in self.remarks]
        outcomes.append(Outcome.CHANGED if self.lost else Outcome.CARRIED)
        return max(outcomes, key=list(Outcome).index)

    @property
    def detail(self) -> str:
        said = [detail for _, _, detail in self.remarks]
        said += [f"See “{part.source}”." for part in self.lost.values()]
        return ": ".join(filter(None, [self.name, " ".join(said)]))

    def mention(self, topic: Topic, detail: str) -> None:
        """Something that makes no difference to participants."""
        self.remarks[Outcome.CARRIED, topic, detail] = None

    def guess(self, detail: str) -> None:
        """Something that the file does not say, and that decides what or who is analysed."""
        self.mention(Topic.GUESS, detail)

    def change(self, topic: Topic, detail: str) -> None:
        self.remarks[Outcome.CHANGED, topic, detail] = None

    def leave_out(self, topic: Topic, detail: str) -> None:
        self.remarks[Outcome.LEFT_OUT, topic, detail] = None

    def lose(self, topic: Topic, detail: str) -> None:
        self.lost.setdefault(topic, Entry(f"{self.source} {topic}")).leave_out(topic, detail)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Whatever goes wrong within costs this entry alone, and is reported."""
        try:
            yield
        except Exception as error:
            if self.is_question and not self.key:
                self.remarks.clear()
            topic = Topic.QUESTION if self.is_question else Topic.FLOW
            self.leave_out(topic, _reason(error))


def _reason(error: Exception) -> str:
    if isinstance(error, Unsupported | InputError):
        return str(error)
    cause = explain(error) if isinstance(error, ValidationError) else f"{type(error).__name__}."
    return f"It could not be read: {cause}"


class Report:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}

    def entry(self, source: str, name: str = "") -> Entry:
        return self.entries.setdefault(source, Entry(source, name))

    def rows(self) -> list[Entry]:
        return [row for one in self.entries.values() for row in (one, *one.lost.values())]

    def notes(self) -> list[Note]:
        """What the owner must settle."""
        return [
            Note(row.source, outcome, topic, detail, entry.name, entry.key)
            for entry in self.entries.values()
            for row in (entry, *entry.lost.values())
            for outcome, topic, detail in row.remarks
            if outcome is not Outcome.CARRIED or topic is Topic.GUESS
        ]

    @property
    def is_whole(self) -> bool:
        return all(row.outcome is not Outcome.LEFT_OUT for row in self.rows())
