"""A corpus from a table that a user brought."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from analysis.core.text.corpus import (
    MIN_AUTHORS,
    LabelledCorpus,
    build_corpus,
    check_size,
    screen_texts,
)
from analysis.core.text.labels import Label
from surveys.core.errors import InputError
from surveys.core.tables import find_column, select_columns
from surveys.core.tables.cells import cell_error, numbers_in
from surveys.core.tables.spelling import NO_VALUE, as_number, canonical
from surveys.core.tables.user_file import UserFile

LARGEST_SCORE = 1e12
HIGH = frozenset({"y", "yes", "true", "t", "high", "hi", "h", "1", "positive", "pos"})
LOW = frozenset({"n", "no", "false", "f", "low", "lo", "l", "0", "negative", "neg"})


def read_corpus(
    file: UserFile, *, text: str, labels: str, author: str = "", chance_of: str = ""
) -> LabelledCorpus:
    """`labels` is a list of column names and FIRST:LAST ranges.

    `chance_of` lists the classes to estimate, of the labels that have two.
    """
    table = file.table([text])
    text, columns = find_column(table, text), list(dict.fromkeys(select_columns(table, labels)))
    if text in columns:
        raise InputError(f"Column {text} holds the texts, so it cannot be a label too.")
    check_size(len(table), len(columns))
    screened = screen_texts(table[text].tolist())
    accepted = np.array([not refusal for refusal in screened.refusals])
    # A row that is left out, such as one of totals, must not shape a label. With too few rows
    # left, their number is the fault to report, and `build_corpus` does so.
    if accepted.sum() >= MIN_AUTHORS:
        table.loc[~accepted, columns] = ""
    chosen = {canonical(name.strip()) for name in chance_of.split(",") if name.strip()}
    read = [read_label(table[column], chosen) for column in columns]
    _check_chosen(chosen, [label for label, _ in read])
    authors = table[find_column(table, author)].str.casefold().tolist() if author else None
    values = np.column_stack([values for _, values in read])
    return build_corpus(screened, [label for label, _ in read], values, authors)


def read_label(column: pd.Series, chosen: Collection[str] = ()) -> tuple[Label, np.ndarray]:
    """Two distinct values are classes, and more are scores. NaN is missing.

    A `chosen` class becomes the high one, whose chance is estimated.

    >>> label, values = read_label(pd.Series(["Y", "n", "", "yes"], name="E"))
    >>> label.classes, values.tolist()
    (('n', 'y'), [1.0, 0.0, nan, 1.0])
    """
    name, cells = str(column.name), column.map(canonical)
    given = [cell for cell in cells.value_counts().index if cell not in NO_VALUE]
    low, high = [cell for cell in given if cell in LOW], [cell for cell in given if cell in HIGH]
    if len(given) == 2 and not (low and high):
        ordered = sorted(given, key=lambda cell: (as_number(cell) or 0, _side(cell), cell))
        low, high = ordered[:1], ordered[1:]
    if low and high and len(low) + len(high) == len(given):
        wanted = [[cell for cell in side if cell in chosen] for side in (low, high)]
        if all(wanted):
            raise InputError(f"Both classes of {name} were chosen. Choose only one to estimate.")
        if wanted[0]:
            low, high = high, low
        values = np.select([cells.isin(low), cells.isin(high)], [0.0, 1.0], np.nan)
        return Label(name, 0, 1, (min(low), min(wanted[0] or wanted[1] or high))), values
    if len(given) < 2:
        raise InputError(f"Column {name} needs at least two different values to learn from.")
    if not any(character.isdigit() for character in given[0]):
        odd = next((cell for cell in given[::-1] if cell not in HIGH | LOW), given[-1])
        cause = "a label is a score or one of two classes. Correct it or leave it empty."
        raise cell_error(column, column[cells == odd].iloc[0], cause)
    values = numbers_in(column)
    if (huge := np.abs(values) > LARGEST_SCORE).any():
        raise cell_error(column, column[huge].iloc[0], "that is too large for a score.")
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    # Scores that pile up at both extremes have met the ends of their scale.
    bounded = bool((values == least).sum() > 1 and (values == most).sum() > 1)
    return Label(name, least, most, bounded=bounded), values


def _check_chosen(chosen: set[str], labels: Sequence[Label]) -> None:
    classes = dict.fromkeys(name for label in labels for name in label.classes)
    if unknown := sorted(chosen - set(classes)):
        known = f"The classes are: {', '.join(classes)}." if classes else "They are all scores."
        raise InputError(f"No label has the class “{unknown[0]}”. {known}")


def _side(cell: str) -> int:
    return (cell in HIGH) - (cell in LOW)
