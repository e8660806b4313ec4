"""What a questionnaire file may hold, so that a small one cannot take much memory."""

import re
from dataclasses import dataclass

from surveys.core.errors import InputError
from surveys.core.question import Question

MAX_KEY_PARTS = 16
MAX_TABLES = 100_000
MAX_OPTIONS = 100_000
MAX_CHARACTERS = 5_000_000

KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# The parts of a key that end in a dot, wherever a key may start.
DOTTED_KEY = re.compile(rf"(?:^|[\[{{,])((?:[ \t]*+{KEY_PART}[ \t]*+\.)++)", re.MULTILINE)
TABLE_OR_LIST = re.compile(r"(?:^|=)[ \t]*+[\[{]", re.MULTILINE)


def check_nesting(text: str) -> None:
    """The parser takes about a kilobyte for each table, and a key's length squared."""
    tables = len(TABLE_OR_LIST.findall(text))
    for key in DOTTED_KEY.finditer(text):
        parents = len(re.findall(KEY_PART, key[1]))
        if parents >= MAX_KEY_PARTS:
            line = text.count("\n", 0, key.end()) + 1
            raise InputError(
                f"Line {line} has a key with more than {MAX_KEY_PARTS} parts between dots. "
                "If the dots belong to one name, put it in quotation marks."
            )
        tables += parents
    if tables > MAX_TABLES:
        raise InputError(f"A questionnaire file may have up to {MAX_TABLES:,} tables and lists.")


@dataclass
class Totals:
    """Shared options and repeated wording are stored with every question that uses them."""

    options: int = 0
    characters: int = 0

    def add(self, question: Question, group_text: str = "") -> None:
        self.options += len(question.options)
        self.characters += len(question.text)
        if question.group:
            shared = [question.invalid_message, question.unit, question.topic, question.origin]
            self.characters += sum(map(len, [group_text, *shared, *question.marks]))
        conditions = [question.valid_if, *(option.when for option in question.options)]
        self.characters += sum(len(repr(one.as_stored())) for one in conditions if one)
        self.characters += sum(len(one.label) + len(one.value) for one in question.options)
        for count, limit, unit in (
            (self.options, MAX_OPTIONS, "options"),
            (self.characters, MAX_CHARACTERS, "characters of wording"),
        ):
            if count > limit:
                raise InputError(
                    f"The questions up to here have more than {limit:,} {unit}, which is the "
                    "limit. A shared list counts once for each question that uses it."
                )
