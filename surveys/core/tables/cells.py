"""From a column of a table to option codes or numbers. Errors name the row, column and cause."""

import re
import shlex
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from surveys.core.codes import UNANSWERED
from surveys.core.errors import Advice, InputError
from surveys.core.labels import shorten
from surveys.core.question import Question, Role
from surveys.core.tables.columns import list_names
from surveys.core.tables.lookalikes import Form, options_form
from surveys.core.tables.spelling import (
    AMBIGUOUS_COMMA,
    NO_VALUE,
    PLAIN_NUMBER,
    as_number,
    canonical,
    fold,
)

Missing = str | Collection[str] | None
# Up to this many, looking for each value is quicker than counting all of them.
FEW_VALUES = 16
# Thousands in groups, by the decimal mark that goes with them.
GROUPED = {
    ".": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]*)?"),
    ",": re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[. '][0-9]{3})+(?:,[0-9]*)?"),
}


def counted(column: pd.Series) -> dict[str, int]:
    """How often each of the column's values occurs, in the order of `distinct`."""
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column.array.categories) <= FEW_VALUES:
        codes, values = column.array.codes, column.array.categories.tolist()
        counts = (int(np.count_nonzero(codes == code)) for code in range(len(values)))
        return {value: count for value, count in zip(values, counts, strict=True) if count}
    places, values = distinct(column)
    return dict(zip(values, np.bincount(places).tolist(), strict=True))


def distinct(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the column's values, and those values, in the file's order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
        if len(values) > FEW_VALUES:
            used = np.bincount(codes, minlength=len(values)) > 0
        else:
            used = np.array([(codes == code).any() for code in range(len(values))], dtype=bool)
        # Usually all are used, or all but the empty cell, which comes first.
        if used[1:].all():
            places = codes if used[:1].all() else codes - 1
        else:
            places = (used.cumsum() - 1).take(codes)
        return places, values.to_numpy()[used].tolist()
    places, values = pd.factorize(column)
    return places, values.tolist()


def cell_error(column: pd.Series, value: str, cause: str, *advice: Advice) -> InputError:
    """An error about the first cell that holds `value`. `cause` follows "but"."""
    row = column.index[(column == value).to_numpy().argmax()]
    shown = value if as_number(value) is not None else f"“{shorten(value)}”"
    place = f"Row {row}, column {shorten(str(column.name))}"
    return InputError(f"{place} holds {shown}, but {cause}", *advice)


def missing_advice(value: str) -> Advice:
    value = shorten(value)
    return Advice(f'If {value} means "no answer",', "missing", shlex.quote(value))


def missing_values(missing: Missing) -> set[str]:
    """The canonical spellings of what the user says is no answer."""
    return set(map(canonical, [missing] if isinstance(missing, str) else missing or ()))


def codes_for(question: Question, column: pd.Series, missing: Missing = ()) -> np.ndarray:
    """Option codes as uint8, 0 where unanswered. A cell may hold an option's value or label."""
    lookup = dict.fromkeys(NO_VALUE, UNANSWERED) | option_codes(question)
    absent, form = missing_values(missing), options_form([one.value for one in question.options])
    places, values = distinct(column)
    codes = []
    for value in values:
        code = UNANSWERED if canonical(value) in absent else lookup.get(form(value))
        if code is None:
            raise cell_error(
                column, value, f"{_describe_options(question)}.", missing_advice(value)
            )
        codes.append(code)
    return np.array(codes, dtype=np.uint8).take(places)


def option_codes(question: Question, form: Form | None = None) -> dict[str, int]:
    """Codes by the canonical form of all that may stand for them. Values outrank labels."""
    form = form or options_form([option.value for option in question.options])
    values = {form(option.value): option.code for option in question.options}
    labels = {form(option.label): option.code for option in question.options}
    worded = (
        as_number(form(one.value)) is None for one in question.options if not one.missing_code
    )
    if question.ordered and all(worded):
        # A scale that came as words may come again as the numbers of its steps.
        labels |= {str(int(point)): code for code, point in question.points.items()}
    return labels | values


def numbers_in(column: pd.Series, missing: Missing = ()) -> np.ndarray:
    """Finite numbers as float64, NaN where empty. The column as a whole sets the decimal mark.

    >>> numbers_in(pd.Series(["1.234,5", "2,25", "", "NA"])).tolist()
    [1234.5, 2.25, nan, nan]
    """
    places, values = distinct(column)
    absent = NO_VALUE | missing_values(missing)
    numbers = _plain_numbers(values)
    if numbers is None:
        cells = [fold(value) for value in values]
        mark = _decimal_mark(cells)
        numbers = np.full(len(values), np.nan)
        for place, (value, cell) in enumerate(zip(values, cells, strict=True)):
            if cell not in absent:
                numbers[place] = _number(column, value, cell, mark)
    codes: list[Any] = [number for number in map(as_number, absent) if number is not None]
    return np.where(np.isin(numbers, codes), np.nan, numbers)[places]


def _plain_numbers(values: list[str]) -> np.ndarray | None:
    """The common case at once: only digits, signs and points."""
    if not re.fullmatch(r"[-0-9.]*", "".join(values)):
        return None
    try:
        numbers = np.array([value or "nan" for value in values], dtype=np.float64)
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in only one way."""
    for cell in cells:
        marks = [
            mark
            for mark, other in (".,", ",.")
            if GROUPED[mark].fullmatch(cell) or (other not in cell and PLAIN_NUMBER.fullmatch(cell))
        ]
        if len(marks) == 1:
            return marks[0]
    return None


def _number(column: pd.Series, value: str, cell: str, mark: str | None) -> float:
    if mark is None and AMBIGUOUS_COMMA.fullmatch(cell):
        cause = "its comma could mark decimals or thousands. Write decimals with a point."
        raise cell_error(column, value, cause)
    if GROUPED[mark or "."].fullmatch(cell):
        cell = re.sub(f"[^-0-9{mark or '.'}]", "", cell)
    if (number := as_number(cell.replace(",", "."))) is None:
        raise cell_error(column, value, "a number is needed there. Correct it or leave it empty.")
    return number


def _describe_options(question: Question) -> str:
    values = [option.value for option in question.substantive_options]
    if len(values) > 2 and all(re.fullmatch(r"-?[0-9]{1,9}", value) for value in values):
        low = int(values[0])
        if values == [str(low + step) for step in range(len(values))]:
            subject = "this inventory" if question.role is Role.ITEM else "this question"
            return f"{subject} runs from {low} to {values[-1]}"
    return f"its options are {list_names([option.value for option in question.options], 12)}"
