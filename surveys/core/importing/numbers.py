"""Columns that hold quantities, such as an age or a score, and not the codes of options."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveys.core.codes import MAX_CODE, NUMBER_GIVEN, written
from surveys.core.errors import InputError, Message, Note
from surveys.core.importing.advice import column_list, columns_advice, missing_code_advice
from surveys.core.importing.answers import says_no_answer
from surveys.core.importing.identifying import name_words
from surveys.core.importing.missing import Blanked
from surveys.core.importing.number_steps import CODES
from surveys.core.question import Option, Question
from surveys.core.tables import Source
from surveys.core.tables.cells import GROUPED, cell_error, distinct, numbers_in
from surveys.core.tables.columns import list_names
from surveys.core.tables.lookalikes import DECIMAL_COMMA, as_written, column_form
from surveys.core.tables.spelling import NO_VALUE, PLAIN_NUMBER, as_number, canonical, fold

# A column with no more values than this may be a rating, or a list of categories.
MOST_OPTIONS = 12
CELLS_TO_JUDGE = 2000
PADDED = re.compile(r"0[0-9]+")
ONE_GROUP = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
AGE_NAME = re.compile(r"\bage\b|how old")
LIKELY_CODES = (-1, -7, -8, -9, -66, -77, -88, -99, -999, -9999, 99, 999, 9999)


@dataclass(frozen=True)
class NumberColumn:
    question: Question
    # NUMBER_GIVEN, or the code of an option that counts as no answer.
    codes: np.ndarray
    values: np.ndarray  # NaN where there is no number
    blanked: list[Blanked]


def holds_quantities(source: Source, column: str, missing: Collection[str]) -> bool:
    """Whether its numbers are too many or too fine for the steps of a rating."""
    cells = distinct(source.cells[column])[1][:CELLS_TO_JUDGE]
    labels = source.value_labels.get(column, {})
    values = {canonical(cell) for cell in cells} - NO_VALUE - set(missing)
    values = {value for value in values if not says_no_answer(labels.get(value, value))}
    numeric = set(filter(_is_numeric, values))
    is_coded = any(map(PADDED.fullmatch, cells)) or 2 * len(numeric & labels.keys()) > len(numeric)
    # A cell like (1.5) is no word. It is counted here, so that reading the column refuses it.
    words = {value for value in values - numeric if any(map(str.isalpha, value))}
    if is_coded or 2 * len(numeric) <= len(values) or 4 * len(words) > len(numeric):
        return False
    if column_form(source.cells[column], cells, is_rating=False) is as_written:
        return False
    numbers = [number for number in map(as_number, numeric) if number is not None]
    # These may be missing codes beside a dozen categories.
    doubtful = sum(number in (0, *CODES, *LIKELY_CODES) and number != 9 for number in numbers)
    if len(values - words) - doubtful > MOST_OPTIONS:
        return True
    names = " ".join(name_words(text) for text in (column, source.wording.get(column, "")))
    is_age = bool(AGE_NAME.search(names) and numbers and np.median(numbers) > MOST_OPTIONS)
    return numeric == values and (is_age or any(number % 0.5 for number in numbers))


def read_numbers(
    source: Source,
    column: str,
    question: Question,
    missing: Collection[str],
    *,
    published: Sequence[Option] | None,
    is_guess: bool,
) -> NumberColumn:
    """With `published`, the question gains an option for each new way of giving no answer."""
    cells, labels = source.cells[column], source.value_labels.get(column, {})
    places, spellings = distinct(cells)
    absent = _no_answers(spellings, question, missing, labels)
    if published is not None:
        question = _with_options(question, absent.values(), missing, labels, published)
    _refuse_unclear_points(cells, [cell for cell in spellings if cell not in absent])
    try:
        values = numbers_in(cells, list(absent))
    except InputError as error:
        advice = [columns_advice("If its values are categories,", "choices", column)] * is_guess
        stray = next((c for c in spellings if c not in absent and not _is_numeric(fold(c))), "")
        as_missing = [missing_code_advice(column, stray)] if stray else []
        raise InputError(error.message.text, *as_missing, *advice) from error
    _check_range(cells, question, values)
    lookup, counts = _option_codes(question), np.bincount(places, minlength=len(spellings))
    codes = [lookup.get(absent[cell], 0) if cell in absent else NUMBER_GIVEN for cell in spellings]
    blanked: dict[str, Blanked] = {}
    for cell, count in zip(spellings, counts.tolist(), strict=True):
        if value := absent.get(cell):
            before = blanked.get(value, Blanked(column, cell, 0))
            blanked[value] = Blanked(column, before.value, before.cells + count)
    stored = np.array(codes, dtype=np.uint8)[places]
    stored[np.isnan(values) & (stored == NUMBER_GIVEN)] = 0
    return NumberColumn(question, stored, values, list(blanked.values()))


def number_notes(
    source: Source, columns: Mapping[str, NumberColumn], guessed: Collection[str]
) -> list[Note]:
    """`guessed` are the columns of which nobody said that they are numbers."""
    notes: list[Note] = []
    if guessed:
        listed = column_list(source.cells.columns, guessed)
        advice = columns_advice("If their values are categories,", "choices", listed)
        notes.append(Message(f"Read as numbers: {list_names(guessed)}.", advice))
    for column, read in columns.items():
        for code in map(written, _likely_codes(read.values)):
            advice = missing_code_advice(column, code)
            notes.append(Message(f"{code} is kept as an answer in {list_names([column])}.", advice))
    return notes


def _is_numeric(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (PLAIN_NUMBER, *GROUPED.values()))


def _no_answers(
    cells: Sequence[str], question: Question, missing: Collection[str], labels: Mapping[str, str]
) -> dict[str, str]:
    """The cells that give no number, each with its canonical form."""
    known = {*NO_VALUE, *missing, *_option_codes(question)}
    known |= {value for value, label in labels.items() if says_no_answer(label)}
    codes = set(map(as_number, known))
    found = {}
    for cell in cells:
        # Most cells are plain numbers, which are slow to put in canonical form.
        if (number := as_number(cell)) is None or number in codes:
            value = canonical(cell)
            if value in known or (number is None and says_no_answer(value)):
                found[cell] = value
    return found


def _option_codes(question: Question) -> dict[str, int]:
    """Never by an option's code, which would pass for a number."""
    return {
        canonical(spelling): option.code
        for option in question.options
        for spelling in filter(None, (option.label, option.source_value))
    }


def _with_options(
    question: Question,
    values: Collection[str],
    missing: Collection[str],
    labels: Mapping[str, str],
    published: Sequence[Option],
) -> Question:
    new = sorted({*values} - NO_VALUE - _option_codes(question).keys())
    free = sorted({*range(1, MAX_CODE)} - {one.code for one in (*published, *question.options)})
    added = [
        Option(
            code=code,
            label=labels.get(value) or value.capitalize(),
            source_value=value,
            declines=True,
            missing_code=value in missing,
        )
        for value, code in zip(new, free, strict=False)
    ]
    return question.replace(options=(*question.options, *added)) if added else question


def _refuse_unclear_points(cells: pd.Series, numbers: Sequence[str]) -> None:
    """In a file of the kind that has decimal commas, 1.200 may well be twelve hundred."""
    if DECIMAL_COMMA not in cells.attrs:
        return
    marked = [cell for cell in numbers if "." in cell or "," in cell]
    if marked and all(map(ONE_GROUP.fullmatch, marked)):
        cause = "its point could mark decimals or thousands. Drop it, or make it a decimal comma."
        raise cell_error(cells, marked[0], cause)


def _check_range(cells: pd.Series, question: Question, values: np.ndarray) -> None:
    for limit, is_beyond, word in (
        (question.minimum, np.less, "least"),
        (question.maximum, np.greater, "most"),
    ):
        if limit is not None and (beyond := is_beyond(values, limit)).any():
            cell = cells.iloc[int(beyond.argmax())]
            cause = f"the {word} that its question takes is {written(limit)}."
            raise cell_error(cells, cell, cause, missing_code_advice(str(cells.name), cell))


def _likely_codes(values: np.ndarray) -> list[float]:
    """The usual missing codes that lie below zero on their own, or far above the other numbers."""
    is_code = np.isin(values, LIKELY_CODES)
    others = values[~is_code & ~np.isnan(values)]
    if not len(others):
        return []
    codes = np.unique(values[is_code]).tolist()
    return [code for code in codes if code < 0 <= others.min() or code > 1.2 * others.max() > 0]
