"""The flow's elements that set fields: embedded data and web services."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qsl

from surveys.core.piping import piped_keys
from surveys.core.qualtrics.loose import Table, number, table, tables, text
from surveys.core.qualtrics.pipes import RANDOM
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth
from surveys.core.qualtrics.wording import read_value

# Qualtrics's own service for a random number, which many studies use as a completion code.
RANDOM_SERVICE = re.compile(r"qualtrics\.com/.*randomNumGen", re.I)
SET_BY_SCRIPT = re.compile(r"""set(?:JS)?EmbeddedData\(\s*["']([^"']{1,200})["']""")


def settings_of(element: Table) -> Iterator[tuple[str, str]]:
    """The name and value of each field. A field without a value is only declared."""
    for given in tables(element.get("EmbeddedData")):
        name = text(given.get("Field") or given.get("Description")).strip()
        # The editor leaves its prompt, "Create New Field...", in a row that nobody filled in.
        if name and not (name.endswith("...") and not given.get("Value")):
            yield name, "" if given.get("Type") == "Recipient" else text(given.get("Value")).strip()


def count_settings(flow: list[Table]) -> Counter[str]:
    counts: Counter[str] = Counter()
    waiting = list(flow)
    while waiting:
        element = waiting.pop()
        counts.update(name for name, value in settings_of(element) if value)
        counts.update(_pairs(element.get("ResponseMap")).values())
        waiting += tables(element.get("Flow"))
    return counts


def mark_scripted(state: State) -> None:
    """A field that a script fills in must not pass for a link parameter."""
    for given in state.document.questions.values():
        for name in SET_BY_SCRIPT.findall(text(given.get("QuestionJS"))):
            state.fields.scripted |= {name, f"__js_{name}"}


def set_fields(state: State, entry: Entry, element: Table, when: Truth) -> None:
    fields = state.fields
    for name, value in settings_of(element):
        if not value:
            fields.declare(name, entry)
            continue
        try:
            drawn = RANDOM.fullmatch(value)
            read = "" if drawn else read_value(state, entry, value)
        except Unsupported as what:
            entry.lose(Topic.DATA, f"The field {name} is no longer set to {what}.")
            fields[name].set_by, read = "a part that is left out", ""
        fields.settings_to_come[name] -= 1
        if drawn:
            low, high = sorted(map(int, drawn.groups()))
            fields.draw(name, low, high, when)
        else:
            fields.assign(name, read, when)
            if sources := ", ".join(sorted(piped_keys(read))):
                entry.change(Topic.DATA, f"In exports, look for the value of {name} in {sources}.")


def call_service(state: State, entry: Entry, element: Table, when: Truth) -> None:
    address = text(element.get("URL"))
    asked = dict(parse_qsl(address.partition("?")[2])) | _pairs(element.get("RequestParams"))
    low, high = number(asked.get("min")), number(asked.get("max"))
    names = list(_pairs(element.get("ResponseMap")).values())
    state.fields.settings_to_come.subtract(names)
    if RANDOM_SERVICE.search(address) and low is not None and high is not None and len(names) == 1:
        state.fields.draw(names[0], int(low), int(high), when)
        entry.mention(Topic.DATA, "PerSense draws the random number itself.")
        return
    for name in names:
        state.fields[name].set_by = "a web service"
    host = address.partition("?")[0][:200]
    raise Unsupported(f"PerSense calls no web services. This one was at {host}")


def _pairs(given: object) -> dict[str, str]:
    """Older files have a table, and newer ones a list of keys and values."""
    pairs = [
        (one.get("key"), one.get("value")) if isinstance(one, dict) else (name, one)
        for name, one in table(given).items()
    ]
    return {text(name): text(value).strip() for name, value in pairs if text(value).strip()}
