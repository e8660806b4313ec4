"""What to make of a table: the command's options, or the choices on the preview page."""

import re
from enum import StrEnum
from typing import Literal

from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError
from surveys.core.frozen import Frozen
from surveys.core.question import Role

TimeUnit = Literal["ms", "s", "min"]
DateOrder = Literal["dmy", "mdy"]


class Use(StrEnum):
    ITEM = "item"
    QUESTION = "question"
    DEMOGRAPHIC = "demographic"
    TEXT = "text"
    TIME = "time"
    STARTED = "started"
    FINISHED = "finished"
    ID = "id"
    DETAIL = "detail"  # identifying, and kept beside the ID
    IGNORE = "ignore"


ROLES = {
    Use.ITEM: Role.ITEM,
    Use.QUESTION: Role.QUESTION,
    Use.DEMOGRAPHIC: Role.DEMOGRAPHIC,
    Use.TEXT: Role.TEXT,
}
ANSWERS = (Use.ITEM, Use.QUESTION, Use.DEMOGRAPHIC)


class ScoringKey(Frozen):
    item: str
    trait: str
    reverse: bool
    text: str = ""


class Plan(Frozen):
    # By column name. A column that is not here is left out.
    uses: dict[str, Use]
    inventory: str | None = None
    keys: tuple[ScoringKey, ...] = ()
    # What means "no answer" in every column, and by column name what does so only there.
    missing: tuple[str, ...] = ()
    column_missing: dict[str, tuple[str, ...]] = {}
    # By column name: real answers that look like none, such as NA for North America.
    real_answers: dict[str, tuple[str, ...]] = {}
    # The lowest and highest step of every scored item, and by column name those of some.
    scale: tuple[int, int] | None = None
    column_scales: dict[str, tuple[int, int]] = {}
    # By column name: its answers from low to high.
    orders: dict[str, tuple[str, ...]] = {}
    # By column name: whether it holds numbers or the codes of options. Else its values decide.
    is_number: dict[str, bool] = {}
    # By scale key: its steps as typed on the page, like "1 to 7" or "low | middle | high".
    typed_steps: dict[str, str] = {}
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None
    time_zone: str | None = None
    # Date columns that nobody asked for: if they cannot be read, the import goes on without.
    optional_dates: tuple[str, ...] = ()
    # Every row is a new person, however like earlier ones.
    all_new: bool = False
    # Rows that only their answers match to stored people are those people.
    skip_matching: bool = False

    def columns(self, *uses: Use) -> list[str]:
        return [column for column, use in self.uses.items() if use in uses]


def parse_scale(text: str) -> tuple[int, int] | None:
    """
    >>> parse_scale("0:6"), parse_scale("-3 to 3"), parse_scale("")
    ((0, 6), (-3, 3), None)
    """
    if not text.strip():
        return None
    ends = re.fullmatch(r"\s*(-?\d{1,4})\s*(?::|to|-|–)\s*(-?\d{1,4})\s*", text)
    if not ends or not 0 < int(ends[2]) - int(ends[1]) < MAX_CODE:
        raise InputError(f"{text!r} is not a scale. Give its lowest and highest step, like 1:7.")
    return int(ends[1]), int(ends[2])


def split_steps(text: str) -> tuple[str, ...]:
    return tuple(step.strip() for step in text.split("|") if step.strip())


def parse_missing(*texts: str) -> tuple[str, ...]:
    """Commas separate the values in a list that has numbers; a label alone may hold one.

    >>> parse_missing("0, -99", "No, never")
    ('0', '-99', 'No, never')
    """
    lists = (text.split(",") if re.search(r"\d", text) else [text] for text in texts)
    return tuple(value.strip() for values in lists for value in values if value.strip())
