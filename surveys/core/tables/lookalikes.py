"""Columns whose cells look like numbers but are codes, such as 007 or the ticked list 1,20.

One cell cannot show which it is, so the column as a whole decides.
"""

import re
from collections.abc import Callable, Collection

import pandas as pd

from surveys.core.tables.spelling import canonical, fold

# Gives the form in which a column's cells are compared.
Form = Callable[[str], str]
# The key in a table's `attrs` that says its file is of a kind that writes decimals with a comma.
DECIMAL_COMMA = "decimal_comma"
PADDED_OR_EXPONENT = re.compile(r"0[0-9]+|[0-9]+[eE][-+]?[0-9]{1,3}")
CODE_LIST = re.compile(r"[0-9]{1,9}(?:,[0-9]{1,9})+")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
FRACTION = re.compile(r"[-+]?[0-9]*\.[0-9]*[1-9][0-9]*|[-+][0-9]*,[0-9]+")
MOST_TICK_BOXES = 30


def as_written(text: str) -> str:
    """As `canonical`, but spellings that can tell two codes apart are kept.

    >>> [as_written(cell) for cell in ("007", "1e3", "1,20", "4.0")]
    ['007', '1e3', '1,20', '4']
    """
    text = fold(text)
    return text if CODE_LIST.fullmatch(text) or may_be_code(text) else canonical(text)


def may_be_code(cell: str) -> bool:
    """Whether writing the cell as a plain number would lose its zeros or its exponent."""
    return bool(PADDED_OR_EXPONENT.fullmatch(cell))


def options_form(values: Collection[str]) -> Form:
    """For a question's stored values. Decimals are stored with a point, so a comma means a list."""
    listed = any(map(_may_be_list, values))
    return as_written if listed or _spelling_tells_apart(values) else canonical


def column_form(
    column: pd.Series, cells: Collection[str], stored: Collection[str] = (), *, is_rating: bool
) -> Form:
    """`cells` are the column's different values, and `stored` those of its question, if any."""
    both = [*cells, *stored]
    if options_form(stored) is as_written or _holds_lists(both, DECIMAL_COMMA in column.attrs):
        return as_written
    # A spreadsheet drops zeros, so a 7 in a later file is the stored 007. A later 07 is not.
    rivals = (cells, list(filter(may_be_code, both)))
    return as_written if not is_rating and any(map(_spelling_tells_apart, rivals)) else canonical


def _spelling_tells_apart(cells: Collection[str]) -> bool:
    if not any(map(may_be_code, cells)):
        return False
    whole = [cell for cell in cells if "," not in cell]
    return len(set(map(as_written, whole))) > len(set(map(canonical, whole)))


def _holds_lists(cells: Collection[str], decimal_comma: bool) -> bool:
    lists = [cell.split(",") for cell in cells if _may_be_list(cell)]
    if any(len(parts) > 2 for parts in lists):
        return True
    if not lists or any(map(FRACTION.fullmatch, cells)):
        return False
    if any(second.startswith("0") or first == second for first, second in lists):
        return False
    # A program writes all decimals to one length or drops their last zeros, so never 1,2 and 1,20.
    ends = {second for _, second in lists}
    if len(set(map(len, ends))) > 1 and any(end.endswith("0") for end in ends):
        return True
    return not decimal_comma and _look_ticked([(int(a), int(b)) for a, b in lists])


def _may_be_list(cell: str) -> bool:
    return bool(CODE_LIST.fullmatch(cell)) and not THOUSANDS.fullmatch(cell)


def _look_ticked(pairs: Collection[tuple[int, int]]) -> bool:
    """Ticked codes are small and rise. Halves and heights, like 2,5 and 1,75, rise too."""
    rising = all(first < second for first, second in pairs)
    return rising and any(second != 5 and second <= MOST_TICK_BOXES for _, second in pairs)
