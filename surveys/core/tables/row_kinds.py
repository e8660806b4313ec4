"""Whether one of a table's first rows is a person or wording, going by the rows below it."""

from collections.abc import Sequence
from itertools import zip_longest

from surveys.core.steps import DECLINES, OFF_SCALE
from surveys.core.tables.spelling import NO_VALUE, as_number, fold

Rows = Sequence[Sequence[str]]
# So many answers are needed to see that a column keeps to a few options.
ANSWERS_TO_SEE_OPTIONS = 6


def looks_like_a_person(row: Sequence[str], below: Rows) -> bool:
    """Most of its cells are like those under them, and no word stands over a column of numbers."""
    alike = []
    for cell, column in _over_columns(row, below):
        if _is_numeric(column) and as_number(cell) is None:
            return False
        alike.append(cell in column or _is_numeric(column))
    return sum(alike) > len(alike) / 2


def looks_like_wording(row: Sequence[str], below: Rows) -> bool:
    """It has a different text over each column of numbers or of options, and no answer."""
    pairs = _over_columns(row, below)
    if any(as_number(cell) is not None or cell in column for cell, column in pairs):
        return False
    over_numbers = [cell for cell, column in pairs if _is_numeric(column) and _is_text(cell)]
    # A person may give a rare answer, so over options only a whole phrase counts.
    over_options = [cell for cell, column in pairs if _has_options(column)]
    phrases = {cell for cell in over_options if _is_phrase(cell)}
    if len(phrases) == len(over_options) >= 3:
        return True
    texts = set(over_numbers)
    return len(texts) >= 3 or (len(texts) == 2 and any(" " in cell for cell in texts))


def _over_columns(row: Sequence[str], below: Rows) -> list[tuple[str, list[str]]]:
    """Each filled cell of the row, with the filled cells under it."""
    columns = zip_longest(row, *below, fillvalue="")
    filled = ([fold(cell[:300]) for cell in column] for column in columns)
    return [
        (top, [cell for cell in rest if cell not in NO_VALUE])
        for top, *rest in filled
        if top not in NO_VALUE
    ]


def _is_numeric(column: Sequence[str]) -> bool:
    return bool(column) and all(as_number(cell) is not None for cell in set(column))


def _has_options(column: Sequence[str]) -> bool:
    return len(column) >= max(ANSWERS_TO_SEE_OPTIONS, 2 * len(set(column)))


def _is_text(cell: str) -> bool:
    return not (DECLINES.fullmatch(cell) or OFF_SCALE.fullmatch(cell))


def _is_phrase(cell: str) -> bool:
    return _is_text(cell) and (cell.count(" ") >= 2 or cell.endswith("?"))
