"""Page times, in seconds whatever their unit in the file."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from surveys.core.codes import PAGE_SECONDS_DTYPE
from surveys.core.errors import Advice, Message, Note
from surveys.core.importing.identifying import name_words
from surveys.core.importing.plan import TimeUnit
from surveys.core.tables.cells import numbers_in

SECONDS_IN: dict[TimeUnit, float] = {"ms": 0.001, "s": 1, "min": 60}
UNIT_NAMES: dict[TimeUnit, str] = {"ms": "milliseconds", "s": "seconds", "min": "minutes"}
UNIT_WORDS: dict[TimeUnit, str] = {
    "ms": r"\b(ms|msecs?|millis|milliseconds?)\b",
    "s": r"\b(secs?|seconds?|page submit)\b",
    "min": r"\b(mins?|minutes?)\b",
}
# Nobody's typical page takes 1,000 seconds. A lone column may be the whole survey, which can.
MOST_SECONDS_A_PAGE = 1_000
MOST_SECONDS_A_SURVEY = 10_000
A_YEAR = 365 * 86_400


def page_seconds(
    columns: Sequence[pd.Series], missing: Callable[[str], Collection[str]], unit: TimeUnit | None
) -> tuple[np.ndarray, Note]:
    """(people, pages) with NaN for no time, and a sentence on the unit.

    The unit is the one given, else the one in a column's name, else told by the median.
    `missing` gives the missing codes of a column, by its name.
    """
    times = np.column_stack([numbers_in(column, missing(str(column.name))) for column in columns])
    times[times < 0] = np.nan
    named = [unit or _named_unit(str(column.name)) for column in columns]
    unnamed = times[:, [each is None for each in named]]
    known = unnamed[unnamed > 0]
    most = MOST_SECONDS_A_PAGE if len(columns) > 1 else MOST_SECONDS_A_SURVEY
    guess: TimeUnit = "ms" if known.size and np.median(known) >= most else "s"
    units = [each or guess for each in named]
    seconds = times * [SECONDS_IN[each] for each in units]
    seconds[seconds > A_YEAR] = np.nan
    note = f"Times were read as {' and '.join(UNIT_NAMES[each] for each in dict.fromkeys(units))}"
    stored = seconds.astype(PAGE_SECONDS_DTYPE)
    if None not in named:
        return stored, f"{note}."
    advice = Advice("For another unit,", "time-unit")
    return stored, Message(f"{note}, going by their size.", advice)


def _named_unit(name: str) -> TimeUnit | None:
    words = name_words(name)
    return next((unit for unit, pattern in UNIT_WORDS.items() if re.search(pattern, words)), None)
