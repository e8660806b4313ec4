"""Word categories in the manner of LIWC: our open ones, or those of a user's .dic file."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from analysis.core.text.tokens import normal
from surveys.core.errors import InputError

MAX_CATEGORIES = 1000
LONGEST_ENTRY = 60


@dataclass(frozen=True)
class Dictionary:
    categories: list[str]
    entries: dict[str, list[str]]  # a word, or the start of one followed by *

    def categories_of(self, word: str) -> list[str]:
        """The whole word's entry, or else that of the longest pattern that fits.

        >>> open_dictionary().categories_of("worries")
        ['anxiety', 'negative_feeling']
        """
        if word in self.entries:
            return self.entries[word]
        for end in range(min(len(word), LONGEST_ENTRY), 0, -1):
            if found := self.entries.get(word[:end] + "*"):
                return found
        return []


@cache
def open_dictionary() -> Dictionary:
    lists = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
    members = {name: words.split() for name, words in lists["words"].items()}
    for name, parts in lists["unions"].items():
        members[name] = [word for part in parts.split() for word in members[part]]
    own: dict[str, set[str]] = defaultdict(set)
    for name, words in members.items():
        for word in words:
            own[word].add(name)
    # A word also takes the categories of the patterns that match it, such as "worr*".
    entries = {
        word: sorted(names.union(*(own.get(word[:end] + "*", ()) for end in range(len(word) + 1))))
        for word, names in own.items()
    }
    return Dictionary(list(members), entries)


def parse_dic(text: str) -> Dictionary:
    """Read LIWC's .dic layout: numbered categories between two lines of %, then the words.

    Phrases and conditional codes, which some LIWC versions have, are passed over.

    >>> parse_dic("%\\n1 glad\\n%\\nHapp* 01").categories_of("happy")
    ['glad']
    """
    lines = [(row, line.strip()) for row, line in enumerate(text.splitlines(), 1) if line.strip()]
    marks = [at for at, (_, line) in enumerate(lines) if line == "%"]
    if len(marks) < 2:
        raise InputError("A .dic file lists its categories between two lines that hold only %.")
    names: dict[int, str] = {}
    for row, line in lines[marks[0] + 1 : marks[1]]:
        if not (match := re.fullmatch(r"(\d{1,9})\s+(.+)", line)):
            raise InputError(f"Line {row} of the dictionary should be a number and a category.")
        names[int(match[1])] = match[2]
    if len(names) > MAX_CATEGORIES:
        raise InputError(f"A dictionary may have up to {MAX_CATEGORIES:,} categories.")
    entries: dict[str, list[str]] = defaultdict(list)
    for row, line in lines[marks[1] + 1 :]:
        word, *codes = line.split()
        if not codes:
            raise InputError(f"Line {row} of the dictionary has a word but no category number.")
        if not all(code.isdecimal() and len(code) < 10 for code in codes):
            continue
        if unknown := [code for code in codes if int(code) not in names]:
            raise InputError(
                f"Line {row} of the dictionary uses an unlisted category, {unknown[0]}."
            )
        entries[normal(word)] += [names[int(code)] for code in codes]
    if not entries:
        raise InputError("The dictionary has no words after its second % line.")
    return Dictionary(list(dict.fromkeys(names.values())), dict(entries))
