"""Embedded data. A field may be set again and again, but a PerSense variable only once.

So a field's settings are gathered, and become a derived value wherever the field is read.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from surveys.core.codes import MAX_CODE
from surveys.core.kinds import Kind
from surveys.core.panels import PLATFORMS
from surveys.core.qualtrics.draft import Draft
from surveys.core.qualtrics.escaping import escaped
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.truth import Truth, all_of, any_of, negate
from surveys.core.question import Option

# Qualtrics fills these in itself.
BUILT_IN = re.compile(
    r"Q_[A-Z]\w+|ResponseID|SurveyID|UserAgent|IPAddress|Referer|Recipient[A-Z]\w+"
    r"|ExternalDataReference|PanelID"
)
RESPONSE_IDS = 10**8, 10**9 - 1
PANEL_IDS = {name.lower() for platform in PLATFORMS.values() for name in platform.parameters}


@dataclass
class Field:
    # The key of its last value, which is the one that Qualtrics exports.
    key: str
    # The last value whose condition holds is the field's. A value may pipe in answers.
    values: list[tuple[str, Truth]] = field(default_factory=list)
    # The variable that holds it as it stands.
    variable: str = ""
    has_key: bool = False
    is_declared: bool = False
    # What set it, where that could not be converted.
    set_by: str = ""


class Fields:
    def __init__(self, draft: Draft, settings_to_come: Counter[str]) -> None:
        self.draft, self.settings_to_come = draft, settings_to_come
        self.fields: dict[str, Field] = {}
        self.scripted: set[str] = set()
        self._arms = 0

    def __getitem__(self, name: str) -> Field:
        if name not in self.fields:
            self.fields[name] = Field(self.draft.names.claim(name))
            self.fields[name].set_by = "a script" if name in self.scripted else ""
        return self.fields[name]

    def declare(self, name: str, entry: Entry) -> None:
        """A field without a value takes one from the link, unless the flow sets it later."""
        known = self[name]
        known.is_declared = True
        if BUILT_IN.fullmatch(name):
            entry.change(Topic.DATA, f"Qualtrics's own field {name} is not recorded.")
        elif name.lower() in PANEL_IDS:
            entry.change(
                Topic.DATA, f"To record {name}, choose its panel under Fieldwork, Recruit."
            )
        elif not (self.settings_to_come[name] or known.values or known.variable or known.set_by):
            self._take_from_link(name, entry)

    def assign(self, name: str, value: str, when: Truth) -> None:
        known = self[name]
        if when is False:
            return
        known.values = [*([] if when is True else known.values), (value, when)]
        if not any(value for value, _ in known.values):
            known.values = []
        known.variable = ""

    def draw(self, name: str, low: int, high: int, when: Truth) -> None:
        known = self[name]
        is_only = not (known.values or self.settings_to_come[name])
        key = self.draft.add_value(
            self._key(name) if is_only else self.draft.names.claim(name, "draw"),
            name,
            Kind.RANDOM_NUMBER,
            minimum=low,
            maximum=high,
            show_if=self.draft.condition(when),
        )
        self.assign(name, f"{{{{{key}}}}}", when)
        known.variable = key if is_only else ""

    def key_of(self, name: str, entry: Entry) -> str:
        """The variable that holds the field at this point of the flow. Empty if it is unset."""
        known = self[name]
        if name == "ResponseID":
            # Studies show it as a completion code.
            if not known.values:
                self.draw(name, *RESPONSE_IDS, True)
            entry.change(Topic.DATA, "The response's ID is now a random number of nine digits.")
        if not (known.values or known.variable):
            if known.set_by or BUILT_IN.fullmatch(name):
                raise Unsupported(f"{name}, which {known.set_by or 'Qualtrics'} filled in")
            if self.settings_to_come[name]:
                if known.is_declared:
                    detail = f"The flow sets {name} later. The link cannot fill it in here."
                    entry.change(Topic.DATA, detail)
                return ""
            self._take_from_link(name, entry)
        return known.variable or self._derive(name)

    def record(self, *, unfinished_too: bool = False) -> None:
        """Give a variable to each field that is set no more, so that it is exported."""
        for name, known in self.fields.items():
            is_due = unfinished_too or not self.settings_to_come[name]
            if known.values and not known.variable and is_due:
                self._derive(name)

    @contextmanager
    def within_arm(self) -> Iterator[None]:
        """A variable made in a shuffled arm serves only there: people may come to it late."""
        before = {name: known.variable for name, known in self.fields.items()}
        self._arms += 1
        try:
            yield
        finally:
            self._arms -= 1
            for name, known in self.fields.items():
                if known.variable != before.get(name) and not self._is_from_link(known):
                    known.variable = ""

    def _is_from_link(self, known: Field) -> bool:
        return any(one.key == known.variable for one in self.draft.start.questions)

    def _key(self, name: str) -> str:
        known = self[name]
        if self.settings_to_come[name] or known.has_key or self._arms:
            return self.draft.names.claim(name, "so_far")
        known.has_key = True
        return known.key

    def _take_from_link(self, name: str, entry: Entry) -> None:
        self[name].has_key = True
        key = self.draft.add_value(self[name].key, name, Kind.PARAMETER)
        self.assign(name, f"{{{{{key}}}}}", True)
        self[name].variable = key
        if key != name:
            entry.change(Topic.DATA, f"The link's parameter “{name}” must now be called {key}.")

    def _derive(self, name: str) -> str:
        known = self[name]
        values = list(dict.fromkeys(value for value, _ in known.values if value))
        if len(known.values) > MAX_CODE:
            known.values, known.set_by = [], "the flow"
            raise Unsupported(f"The field {name} is set more than {MAX_CODE} times.")
        options = [
            Option(
                code=code,
                label=escaped(value),
                source_value=value,
                when=self.draft.condition(_is_set_to(value, {"", *values[: code - 1]}, known)),
            )
            for code, value in enumerate(values, start=1)
        ]
        known.variable = self.draft.add_value(self._key(name), name, Kind.DERIVED, options=options)
        return known.variable


def _is_set_to(value: str, rivals: set[str], known: Field) -> Truth:
    """A later option wins by itself, so only the settings of `rivals` need ruling out."""
    ways: list[Truth] = []
    not_overruled: list[Truth] = []
    for other, when in reversed(known.values):
        if other == value:
            ways.append(all_of([when, *not_overruled]))
        elif other in rivals:
            not_overruled.append(negate(when))
    return any_of(reversed(ways))
