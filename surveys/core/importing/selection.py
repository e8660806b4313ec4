"""A plan from lists of columns, as the command and scripts give them."""

import re
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing.advice import column_list
from surveys.core.importing.design import known_questions
from surveys.core.importing.layouts import recognise
from surveys.core.importing.plan import ANSWERS, Use, parse_missing, parse_scale, split_steps
from surveys.core.importing.proposal import USES
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.tables import Source, select_columns
from surveys.core.tables.cells import distinct
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical


def selected_uses(source: Source, selections: Mapping[Use, str | None]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for use, selection in selections.items():
        columns = select_columns(source.cells, selection) if selection is not None else []
        if twice := [column for column in columns if column in uses]:
            raise InputError(
                f"{list_names(twice)} cannot be both {uses[twice[0]]} and {use}. "
                "Name each column once."
            )
        uses |= dict.fromkeys(columns, use)
    return uses


def implied_uses(
    source: Source, chosen: Mapping[str, Use], questionnaire: Questionnaire | None
) -> dict[str, Use]:
    """What goes without saying: the tool's ID and dates, and the study's own questions."""
    layout = recognise(source)
    own = layout.uses
    wanted = {Use.ID, Use.STARTED, Use.FINISHED} - set(chosen.values())
    uses = {name: use for name, use in own.items() if use in wanted and name not in chosen}
    columns = [name for name in source.cells.columns if name in chosen or name not in own]
    for column, question in known_questions(source, columns, questionnaire).items():
        # Free text may identify, so it must be asked for, unless it already was on exporting.
        if column not in chosen and (question.role is not Role.TEXT or layout.tool == "PerSense"):
            uses[column] = USES.get(question.role, Use.QUESTION)
    return uses


def parse_kinds(
    table: pd.DataFrame, uses: Mapping[str, Use], *, numbers: str | None, choices: str | None
) -> dict[str, bool]:
    """For `Plan.is_number`."""
    quantities, coded = (select_columns(table, one) if one else [] for one in (numbers, choices))
    if both := [column for column in quantities if column in coded]:
        raise InputError(f"{list_names(both)} cannot be both numbers and choices.")
    if unused := [column for column in (*quantities, *coded) if uses.get(column) not in ANSWERS]:
        raise InputError(f"Name {list_names(unused)} under --questions or --demographics too.")
    return dict.fromkeys(quantities, True) | dict.fromkeys(coded, False)


def parse_orders(table: pd.DataFrame, orders: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Read "COLUMNS=low|middle|high"."""
    parsed: dict[str, tuple[str, ...]] = {}
    for order in orders:
        columns, text = _split_setting(table, order)
        if not columns or len(steps := split_steps(text)) < 2:
            raise InputError(f"{order!r} is not an order. Write it like COLUMN=low|middle|high.")
        parsed |= dict.fromkeys(columns, steps)
    return parsed


def parse_scales(
    table: pd.DataFrame, settings: Sequence[str]
) -> tuple[tuple[int, int] | None, dict[str, tuple[int, int]]]:
    """Read "[COLUMNS=]LOW:HIGH": the ends for all scored items, and those by column."""
    general = None
    by_column: dict[str, tuple[int, int]] = {}
    for setting in settings:
        columns, text = _split_setting(table, setting)
        ends = parse_scale(text)
        if columns and ends:
            by_column |= dict.fromkeys(columns, ends)
        elif ends:
            general = ends
    return general, by_column


def parse_values(
    table: pd.DataFrame, settings: Sequence[str]
) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    """Read "[COLUMNS=]VALUE": the values for every column, and those by column."""
    general: tuple[str, ...] = ()
    by_column: dict[str, tuple[str, ...]] = {}
    for setting in settings:
        try:
            columns, text = _split_setting(table, setting)
        except InputError:
            # A label such as "9 = Refused" names no column.
            if not any(canonical(setting) in map(canonical, distinct(table[c])[1]) for c in table):
                raise
            columns, text = [], setting
        values = parse_missing(text)
        general += () if columns else values
        by_column |= {column: by_column.get(column, ()) + values for column in columns}
    return general, by_column


def written_values(
    columns: Collection[str], general: Sequence[str], by_column: Mapping[str, Sequence[str]]
) -> list[str]:
    """The settings that `parse_values` reads.

    >>> written_values("abcd", ["-9"], {"a": ["0"], "b": ["0"], "c": ["0", "NA"]})
    ['-9', 'a:c=0', 'c=NA']
    """
    places: dict[str, set[str]] = {}
    for column, values in by_column.items():
        for value in values:
            places.setdefault(value, set()).add(column)
    return [*general, *(f"{column_list(columns, own)}={value}" for value, own in places.items())]


def parse_real_answers(table: pd.DataFrame, settings: Sequence[str]) -> dict[str, tuple[str, ...]]:
    general, by_column = parse_values(table, settings)
    named = table.columns if general else by_column
    return {column: general + by_column.get(column, ()) for column in named}


def _split_setting(table: pd.DataFrame, setting: str) -> tuple[list[str], str]:
    """The columns before an equals sign, if there is one, and the rest. Names may hold one too."""
    signs = [sign.start() for sign in re.finditer("=", setting)]
    for at in reversed(signs):
        try:
            return select_columns(table, setting[:at]), setting[at + 1 :]
        except InputError:
            if at == signs[0]:
                raise
    return [], setting
