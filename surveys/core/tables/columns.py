"""Finding the columns that a user names."""

import difflib
import re
from collections.abc import Iterable

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.tables.spelling import fold

MOST_LISTED = 20


def find_column(table: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column name."""
    names = _Names(table.columns)
    place = names.place(name)
    if place is None:
        raise names.not_found(name)
    return names.columns[place]


def select_columns(table: pd.DataFrame, selection: str) -> list[str]:
    """Expand a comma-separated list of names and FIRST:LAST ranges, each column once.

    Names may hold commas and colons themselves: the longest reading that fits the file wins.

    >>> table = pd.DataFrame(columns=["Pop", "Hiphop, Rap", "Q: why", "Age"])
    >>> select_columns(table, "age,Hiphop, Rap:Q: why")
    ['Age', 'Hiphop, Rap', 'Q: why']
    """
    names = _Names(table.columns)
    parts, chosen = selection.split(","), []
    longest = 1 + 2 * max((name.count(",") for name in names.columns), default=0)
    while parts:
        for count in range(min(longest, len(parts)), 0, -1):
            if found := names.expand(",".join(parts[:count])):
                break
        if not found and parts[0].strip():
            ends = parts[0].split(":")
            unknown = next((end for end in ends if names.place(end) is None), parts[0])
            raise names.not_found(unknown)
        chosen += found
        del parts[:count]
    if not chosen:
        raise InputError("Name at least one column.")
    return list(dict.fromkeys(chosen))


def names_in(*selections: str | None) -> list[str]:
    """What may be column names in some selections, for `read_table(expected=...)`."""
    whole = [selection for selection in selections if selection]
    return [*whole, *(part for selection in whole for part in re.split("[,:]", selection))]


def list_names(names: Iterable[str], most: int = 5) -> str:
    """
    >>> list_names("ABCD", most=2)
    'A, B and 2 more'
    """
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(map(shorten, listed[:most])) + more


class _Names:
    def __init__(self, columns: Iterable[str]) -> None:
        self.columns = list(columns)
        self.exact = {name: place for place, name in enumerate(self.columns)}
        colons = (fold(name).count(":") for name in self.columns)
        self.most_colons_in_a_range = 1 + 2 * max(colons, default=0)
        self.folded: dict[str, list[int]] = {}
        for place, name in enumerate(self.columns):
            self.folded.setdefault(fold(name), []).append(place)

    def place(self, name: str) -> int | None:
        name = name.strip()
        if name in self.exact:
            return self.exact[name]
        places = self.folded.get(fold(name)) or self.folded.get(fold(name.strip("\"'")), [])
        return places[0] if len(places) == 1 else None

    def expand(self, text: str) -> list[str]:
        if (place := self.place(text)) is not None:
            return [self.columns[place]]
        if text.count(":") > self.most_colons_in_a_range:
            return []
        for colon in re.finditer(":", text):
            first, last = self.place(text[: colon.start()]), self.place(text[colon.end() :])
            if first is not None and last is not None:
                return self.columns[min(first, last) : max(first, last) + 1]
        return []

    def not_found(self, name: str) -> InputError:
        name = name.strip()
        twin = re.compile(rf"{re.escape(fold(name))}( \(\d+\))?")
        if len(twins := [each for each in self.columns if twin.fullmatch(fold(each))]) > 1:
            return InputError(f"Several columns are called {name!r}. Choose: {list_names(twins)}.")
        close = difflib.get_close_matches(name, self.columns, n=1, cutoff=0.75)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        known = list_names(self.columns, MOST_LISTED)
        return InputError(f"There is no column {name!r}.{hint} The file has: {known}.")
