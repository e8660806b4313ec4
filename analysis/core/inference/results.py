"""What every analysis gives: plain tables, a results sentence, and the numbers behind them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.core.inference.variables import Variable
from surveys.core.charts import Chart
from surveys.core.labels import short_wording, shorten
from surveys.core.spreadsheet import Writable, write_csv

CONFIDENCE = 0.95
UPPER_TAIL = (1 + CONFIDENCE) / 2
NO_VALUE = "–"
NAME_CHARACTERS = 40
Record = dict[str, str | float | int | None]


@dataclass(frozen=True)
class Table:
    """Every cell is text, as it is printed. A row of one cell heads the rows below it."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""


@dataclass(frozen=True)
class Result:
    # How many people it rests on.
    n: int = 0
    tables: list[Table] = field(default_factory=list)
    # In APA style.
    sentence: str = ""
    warnings: list[str] = field(default_factory=list)
    # The main figures unrounded, as the command prints them. All have the same columns.
    records: list[Record] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    # Why there is no result, if there is none.
    obstacle: str = ""


def record(**cells: object) -> Record:
    """For JSON, with None for whatever could not be computed."""

    def plain(value: object) -> str | float | int | None:
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        assert value is None or isinstance(value, str | int)
        return value

    return {name: plain(value) for name, value in cells.items()}


def write_records(output: Writable, records: list[Record]) -> None:
    if records:
        write_csv(output, list(records[0]), (list(one.values()) for one in records))


def title_of(variable: Variable) -> str:
    """What tables and sentences call it: a short name as it is, or else its wording in quotes."""
    name, key = variable.name, variable.key
    is_wording = len(name) > NAME_CHARACTERS or name.endswith(("?", ".", ":"))
    # A paper says "age" and "gender", not how they were asked.
    if is_wording and variable.is_background and key.isalpha():
        return shorten(key, NAME_CHARACTERS)
    title = short_wording(name, key, quoted=is_wording)
    if variable.has_namesake and key != name:
        return f"{title.removesuffix(f' ({key})')} ({key})"
    return title


def figure(value: float | None, places: int = 2) -> str:
    """
    >>> figure(-1234.567), figure(-0.001), figure(math.nan)
    ('−1,234.57', '0.00', '–')
    """
    if value is None or not math.isfinite(value):
        return NO_VALUE
    return f"{value:z,.{places}f}".replace("-", "−")


def bounded(value: float | None, places: int = 2) -> str:
    """Without the leading zero, as APA style has it for what cannot exceed 1.

    >>> bounded(-0.456), bounded(1)
    ('−.46', '1.00')
    """
    written = figure(value, places)
    return written.replace("0.", ".", 1) if written.lstrip("−").startswith("0.") else written


def places_for(error: float) -> int:
    """Enough decimals that an estimate with this standard error does not round to nothing."""
    return min(max(2, -math.floor(math.log10(error))), 9) if 0 < error < math.inf else 2


def interval(
    low: float | None, high: float | None, places: int = 2, *, is_bounded: bool = False
) -> str:
    if low is None or high is None or math.isnan(low + high):
        return NO_VALUE
    form = bounded if is_bounded else figure
    return f"[{form(low, places)}, {form(high, places)}]"


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else bounded(p, 3)


def p_clause(p: float) -> str:
    """
    >>> p_clause(0.0312), p_clause(1e-9)
    ('p = .031', 'p < .001')
    """
    written = p_value(p)
    return f"p {written}" if written[0] in "<>" else f"p = {written}"


def listed(parts: Iterable[str], separator: str = ", ") -> str:
    """
    >>> listed("ab"), listed("abc")
    ('a and b', 'a, b, and c')
    """
    *first, last = list(parts) or [""]
    if len(first) == 1 and separator == ", ":
        return f"{first[0]} and {last}"
    return separator.join([*first, f"and {last}"]) if first else last
