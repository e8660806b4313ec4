"""The different answers in one column, and how often each was given."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from surveys.core.codes import MAX_CODE
from surveys.core.errors import Advice, InputError
from surveys.core.importing.advice import missing_code_advice
from surveys.core.labels import shorten
from surveys.core.question import Question
from surveys.core.steps import DECLINES, OFF_SCALE
from surveys.core.tables.cells import cell_error, counted, distinct, option_codes
from surveys.core.tables.lookalikes import Form, as_written, column_form, may_be_code
from surveys.core.tables.spelling import NO_VALUE, as_number, canonical, fold

SPREADSHEET_ERROR = re.compile(r"#(div/0!|value!|ref!|name\?|num!|spill!|#+)")
# "1 - Never", "5 (Always)", "Always (5)"
NUMBERED_LABEL = re.compile(r"(-?\d{1,3}) ?[-=:.)(] ?[^\W\d].*|\D+\((-?\d{1,3})\)")
UNANSWERED_LABEL = re.compile(
    r"missing|refused|refusal|skipped|n/a|no response|not (answered|asked)"
)
LABELS_NUMBER = re.compile(r"^-?\d{1,3} ?[-=:.)(] ?| ?\(-?\d{1,3}\)$|\)$")


@dataclass
class Answers:
    """Values are in canonical form; `spellings` has the commonest way each was written."""

    column: pd.Series
    form: Form = canonical
    counts: Counter[str] = field(default_factory=Counter)
    spellings: dict[str, str] = field(default_factory=dict)
    # The values that the study already has as options.
    settled: set[str] = field(default_factory=set)
    # Numbers that stand for no step of the scale, like 9 for "Don't know", with their labels.
    declined: dict[str, str] = field(default_factory=dict)
    # The cells that hold a missing code, and those with NA or its like. Neither is in `counts`.
    missing: Counter[str] = field(default_factory=Counter)
    no_value: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return str(self.column.name)

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The values that are numbers, or labels that carry their own number."""
        if self.form is as_written:
            return {}
        steps = [value for value in self.counts if value not in self.declined]
        plain = {value: n for value in steps if (n := as_number(value)) is not None}
        matches = filter(None, map(NUMBERED_LABEL.fullmatch, steps))
        both = plain | {match[0]: float(match[1] or match[2]) for match in matches}
        return both if len(set(both.values())) == len(both) else plain

    @cached_property
    def off_scale(self) -> list[str]:
        worded = (v for v in self.counts if DECLINES.fullmatch(v) or OFF_SCALE.fullmatch(v))
        return sorted({*worded, *self.declined})

    @cached_property
    def words(self) -> list[str]:
        """Commonest first."""
        others = {*self.numbers, *self.off_scale}
        return [value for value, _ in self.counts.most_common() if value not in others]

    def error(self, value: str, cause: str, *advice: Advice, columns: str = "") -> InputError:
        """Refuse a value, naming its first cell. `columns` are those where it may be a code."""
        cell = next((cell for cell in distinct(self.column)[1] if self.form(cell) == value), None)
        if cell is None:
            return InputError(f"Column {shorten(self.name)} has the option {value}, but {cause}.")
        as_missing = missing_code_advice(columns or self.name, cell)
        return cell_error(self.column, cell, f"{cause}.", as_missing, *advice)


def count_answers(
    column: pd.Series,
    missing: Collection[str],
    known: Question | None = None,
    *,
    labels: Mapping[str, str] | None = None,
    is_item: bool = False,
    real: Collection[str] = (),
) -> Answers:
    """The options of a `known` question count as answers too, given zero times.

    `labels` are those that the file gives the column's values. `real` values are answers, though
    they look like an empty cell.
    """
    cells = counted(column)
    if len(cells) > 20 * MAX_CODE:
        raise too_many(column, len(cells))
    stored = [option.value for option in known.options] if known else []
    form = column_form(column, cells, stored, is_rating=is_item)
    answers, same_as = Answers(column, form), {}
    if known:
        values = {option.code: form(option.value) for option in known.options}
        same_as = {spelling: values[code] for spelling, code in option_codes(known, form).items()}
        answers.spellings = {values[option.code]: option.value for option in known.options}
        answers.counts.update(dict.fromkeys(values.values(), 0))
        answers.settled = set(values.values())
        answers.declined = {values[one.code]: one.label for one in known.options if one.declines}
    for cell, count in sorted(cells.items(), key=lambda pair: -pair[1]):
        value = canonical(cell)
        if not value or value in missing or _is_no_value(value, same_as, real):
            if value:
                (answers.missing if value in missing else answers.no_value)[value] += count
                answers.spellings.setdefault(value, cell if as_number(value) is None else value)
            continue
        if SPREADSHEET_ERROR.fullmatch(value):
            raise answers.error(value, "that is a spreadsheet's error, not an answer")
        value = same_as.get(form(cell), form(cell))
        answers.counts[value] += count
        keeps_spelling = as_number(value) is None or (may_be_code(cell) and not is_item)
        answers.spellings.setdefault(value, cell if keeps_spelling else value)
    if len(answers.counts) > MAX_CODE:
        raise too_many(column, len(answers.counts))
    # Built anew, because its numbers depend on which of them are declined.
    return replace(answers, declined=answers.declined | _declined(answers, labels or {}, is_item))


def _is_no_value(value: str, options: Collection[str], real: Collection[str]) -> bool:
    return value in NO_VALUE and value not in options and value not in real


def says_no_answer(label: str) -> bool:
    """Whether a number's label puts it off the scale.

    >>> says_no_answer("Refused"), says_no_answer("9 - Don't know"), says_no_answer("Never")
    (True, True, False)
    """
    words = LABELS_NUMBER.sub("", fold(label))
    return any(pattern.fullmatch(words) for pattern in (DECLINES, OFF_SCALE, UNANSWERED_LABEL))


def _declined(answers: Answers, labels: Mapping[str, str], is_item: bool) -> dict[str, str]:
    """The new numbers whose label says that they are no answer."""
    named = {**answers.spellings, **labels}
    words = {value: LABELS_NUMBER.sub("", fold(label)) for value, label in named.items()}
    off = {value for value in answers.numbers if is_item and says_no_answer(words[value])}
    steps = [number for value, number in answers.numbers.items() if value not in off]
    # "Don't know" may be a scale's middle, and "Does not apply" the opposite of "Applies fully".
    off -= {value for value in off if steps and min(steps) < answers.numbers[value] < max(steps)}
    if any("appl" in label and not OFF_SCALE.fullmatch(label) for label in words.values()):
        off -= {value for value in off if "appl" in words[value]}
    off |= {value for value in answers.numbers if DECLINES.fullmatch(words[value])}
    return {value: named[value] for value in off - answers.settled}


def too_many(column: pd.Series, count: int) -> InputError:
    return InputError(
        f"Column {shorten(str(column.name))} has {count:,} different answers, and a question can "
        f"have at most {MAX_CODE}. Group them, import the column as text, or leave it out. "
        "Only a question or demographic in no scale can hold any number."
    )
