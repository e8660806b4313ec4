"""One Qualtrics question while it is converted, and the PerSense questions that it gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from surveys.core.kinds import Kind
from surveys.core.qualtrics.loose import Table, text, within
from surveys.core.qualtrics.placed import Choice, Placed
from surveys.core.qualtrics.report import Entry
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of
from surveys.core.qualtrics.wording import read_wording
from surveys.core.question import Question
from surveys.core.scoring import Variable
from surveys.core.sections import Group

# Qualtrics allows empty wording, where the text above says it all.
BLANK = "&nbsp;"


@dataclass
class Asking:
    state: State
    entry: Entry
    given: Table
    tag: str
    show_if: Truth
    placed: Placed
    questions: list[Question] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    # Of a side-by-side question, by their numbers.
    columns: dict[str, Placed] = field(default_factory=dict)

    @property
    def selector(self) -> str:
        return text(self.given.get("Selector"))

    @property
    def settings(self) -> Table:
        return within(self.given, "Configuration")

    @property
    def checks(self) -> Table:
        return within(self.given, "Validation", "Settings")

    @property
    def required(self) -> bool:
        return self.checks.get("ForceResponse") in ("ON", True)

    @cached_property
    def stem(self) -> str:
        return self.wording(self.given.get("QuestionText"))

    def wording(self, given: object, *, inline: bool = False) -> str:
        return read_wording(self.state, self.entry, given, inline=inline)

    def key(self, ending: str = "") -> str:
        ending = "_".join(filter(None, [ending, self.state.turn and f"L{self.state.turn}"]))
        return self.state.draft.names.claim(self.tag, ending)

    def row_key(self, row: Choice, ending: str = "") -> str:
        if own := text(within(self.given, "ChoiceDataExportTags").get(row.id)).strip():
            return self.state.draft.names.claim(own, ending)
        return self.key(f"{row.id}_{ending}" if ending else row.id)

    def ask(self, key: str, wording: str, kind: Kind, offered: Truth = True, **fields: Any) -> str:
        """A row leaves the question's own condition to its group."""
        is_part = fields.get("group") or fields.get("box_for")
        show_if = self.state.draft.condition(all_of([offered, True if is_part else self.show_if]))
        fields = {"required": self.required} | fields
        self.questions.append(
            Question(key=key, text=wording or BLANK, kind=kind, show_if=show_if, **fields)
        )
        return key

    def show(self, wording: str) -> None:
        if wording:
            self.ask(self.key(), wording, Kind.DISPLAY, required=True)

    def group(self, key: str, wording: str, offered: Truth = True, **fields: Any) -> str:
        show_if = self.state.draft.condition(all_of([self.show_if, offered]))
        self.groups.append(Group(key=key, text=wording, show_if=show_if, **fields))
        return key
