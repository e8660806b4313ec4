"""Who each row is: IDs, and rows that are no person."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.tables.cells import cell_error, distinct
from surveys.core.tables.source import places_matching
from surveys.core.tables.spelling import NO_VALUE, as_number, fold

MAX_ID_LENGTH = 200
# Any other cell is an ID as it stands.
MAY_NEED_READING = rf"[^\w-]|^[a-zA-Z]{{1,4}}$|^.{{{MAX_ID_LENGTH}}}"
WHOLE_WITH_POINT = re.compile(r"([0-9]+)[.,]0+")
ROUNDED_BY_SPREADSHEET = re.compile(r"[0-9][.,][0-9]+E\+[0-9]{2}")
UNFILLED_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\$\{.*\}|%\w+%")
TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|summe|gesamt|mean:?")


def ids_in(column: pd.Series) -> list[str]:
    """Each row's ID, or "" where it has none."""
    places, cells = distinct(column)
    for place in places_matching(cells, MAY_NEED_READING):
        cells[place] = _as_id(column, cells[place])
    ids = np.array(cells, dtype=object)[places].tolist()
    if len(set(ids)) == len(ids):
        return ids
    for twice, count in Counter(ids).items():
        if twice and count > 1:
            rows = [row for row, each in zip(column.index, ids, strict=True) if each == twice]
            raise InputError(
                f"Rows {rows[0]} and {rows[1]} have the same ID, {shorten(twice)}, in column "
                f"{shorten(str(column.name))}. Delete one of them, or choose another ID column."
            )
    return ids


def loosely(external_id: str) -> str:
    """What is left of an ID after a spreadsheet or a typist: no letter case, no leading zeros."""
    return (external_id.lstrip("0") or "0") if external_id.isdigit() else external_id.casefold()


def refuse_totals(cells: pd.DataFrame) -> None:
    """A last row that sums up the others would otherwise be taken for a person."""
    last = {name: column.iat[-1] for name, column in cells.items()}
    words = [column for column, cell in last.items() if cell and as_number(cell) is None]
    if len(words) == 1 and TOTAL.fullmatch(fold(cell := last[words[0]])):
        column = cells[words[0]]
        if len(cells) > 1 and (column == cell).sum() == 1:
            raise cell_error(column, cell, "a row of totals is not a person. Delete that row.")


def _as_id(column: pd.Series, cell: str) -> str:
    if len(cell) > MAX_ID_LENGTH:
        raise cell_error(column, cell, f"an ID has at most {MAX_ID_LENGTH} characters.")
    if cell.lower() in NO_VALUE or UNFILLED_PLACEHOLDER.fullmatch(cell):
        return ""
    if ROUNDED_BY_SPREADSHEET.fullmatch(cell):
        cause = "that is an ID that a spreadsheet has rounded. Use the file as it was exported."
        raise cell_error(column, cell, cause)
    whole = WHOLE_WITH_POINT.fullmatch(cell)
    return whole[1] if whole else cell
