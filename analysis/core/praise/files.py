"""Reading what users bring: lists of acts, labels and lexicons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.tables import find_column
from surveys.core.tables.cells import numbers_in
from surveys.core.tables.roster import read_column
from surveys.core.tables.spelling import fold
from surveys.core.tables.user_file import UserFile

MOST_LEXICON_ENTRIES = 100_000
LONGEST_ENTRY = 100
SIGN_WORDS = {
    **dict.fromkeys(("good", "positive", "praiseworthy"), 1),
    **dict.fromkeys(("neutral", "hard to tell"), 0),
    **dict.fromkeys(("bad", "negative", "not praiseworthy"), -1),
}


def read_acts(file: UserFile, column: str = "", id_column: str = "") -> tuple[list[str], list[str]]:
    """The acts and any IDs. The column is `act` unless named.

    If no column is named, a .txt file has an act on each line.
    """
    if column or id_column or not file.name.lower().endswith(".txt"):
        return read_column(file, column or "act", id_column)
    lines = [line.strip() for line in file.text().split("\n")]
    return [line for line in lines if line and fold(line) != "act"], []


def read_labelled_acts(
    file: UserFile,
    *,
    act: str,
    label: str,
    good: Sequence[str] = (),
    bad: Sequence[str] = (),
) -> list[tuple[str, int]]:
    """Acts with -1, 0 or 1. Values in neither `good` nor `bad` are bad, or neutral given both."""
    table = file.table([act, label])
    acts, labels = table[find_column(table, act)], table[find_column(table, label)]
    if good or bad:
        signs = _named_signs(labels, good, bad)
    else:
        signs = _signs(labels, "Say which values mean good (with --good on the command line).")
    return _signed(acts, signs)


def read_lexicon(file: UserFile) -> dict[str, int]:
    """A table with the columns `word` and `polarity`."""
    table = file.table(["word", "polarity"])
    words, polarity = (table[find_column(table, column)] for column in ("word", "polarity"))
    if len(table) > MOST_LEXICON_ENTRIES or (words.str.len() > LONGEST_ENTRY).any():
        raise InputError(
            f"A lexicon may have {MOST_LEXICON_ENTRIES:,} entries of {LONGEST_ENTRY} characters."
        )
    signs = _signs(polarity, "Use positive and negative, or numbers above and below zero.")
    if entries := {word: sign for word, sign in _signed(words, signs) if word and sign}:
        return entries
    raise InputError(f"{file.name} has no positive or negative word.")


def _signed(texts: pd.Series, signs: np.ndarray) -> list[tuple[str, int]]:
    return [
        (text, int(sign)) for text, sign in zip(texts, signs, strict=True) if not np.isnan(sign)
    ]


def _signs(column: pd.Series, advice: str) -> np.ndarray:
    """NaN where a cell is empty."""
    folded = column.map(fold)
    if folded.isin([*SIGN_WORDS, ""]).all():
        return folded.map(SIGN_WORDS).to_numpy(float)
    if folded.isin(SIGN_WORDS).any():
        row = folded.index[~folded.isin([*SIGN_WORDS, ""])][0]
        raise InputError(
            f"Row {row}, column {column.name} holds {shorten(column[row])!r}. {advice}"
        )
    try:
        numbers = numbers_in(column)
    except InputError as error:
        raise InputError(f"{error} {advice}") from None
    # In one data set 1 is "good", and in the next it is "wrong".
    if not (numbers < 0).any():
        raise InputError(f"No number in column {column.name} is below zero. {advice}")
    return np.sign(numbers)


def _named_signs(column: pd.Series, good: Sequence[str], bad: Sequence[str]) -> np.ndarray:
    folded = column.map(_value)
    for value in (*good, *bad):
        if not (folded == _value(value)).any():
            raise InputError(f"No row has {shorten(value)!r} in column {column.name}.")
    named = {_value(value): sign for sign, side in ((1, good), (-1, bad)) for value in side}
    others = 0 if good and bad else -1 if good else 1
    return folded.map(lambda value: named.get(value, others) if value else np.nan).to_numpy(float)


def _value(cell: str) -> str:
    """1, 1.0 and 1,00 are one value."""
    try:
        return repr(float(cell.replace(",", ".")))
    except ValueError:
        return fold(cell)
