"""Reading people's item answers from a file, to predict from them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError
from surveys.core.importing import layouts
from surveys.core.questionnaire import Question
from surveys.core.tables import find_column, read_source
from surveys.core.tables.cells import codes_for, distinct, missing_values, option_codes
from surveys.core.tables.columns import list_names
from surveys.core.tables.roster import Roster, roster_of
from surveys.core.tables.spelling import as_number, canonical

# An item with more options than this is a measurement, and new people may lie outside its range.
MOST_SCALE_POINTS = 11


def read_items(
    content: bytes,
    name: str,
    items: Sequence[Question],
    *,
    missing: Collection[str] = (),
    id_column: str = "",
) -> tuple[np.ndarray, Roster]:
    """(people, items) in scale points, NaN where unanswered, and who they are.

    A column is headed by its item's key or wording. Other columns are ignored.
    """
    names = [each for item in items for each in (item.key, item.text)]
    source = read_source(content, name, expected=names)
    missing = [*missing, *layouts.recognise(source).missing]
    return item_points(source.cells, name, items, missing), roster_of(source, id_column)


def item_points(
    table: pd.DataFrame,
    name: str,
    items: Sequence[Question],
    missing: Collection[str],
) -> np.ndarray:
    columns = [_column_of(item, table) for item in items]
    if absent := [item.key for item, found in zip(items, columns, strict=True) if found is None]:
        raise InputError(
            f"{name} lacks {len(absent)} of the study's {len(items)} item columns: "
            f"{list_names(absent)}. Add them, with empty cells where there is no answer."
        )
    every_point = [point for item in items for point in item.points.values()]
    scale = min(every_point, default=0), max(every_point, default=0)
    points = np.empty((len(table), len(items)), dtype=np.float32)
    for at, (item, column) in enumerate(zip(items, columns, strict=True)):
        points[:, at] = _points(item, table[column], scale, missing)
    return points


def _column_of(item: Question, table: pd.DataFrame) -> str | None:
    if item.key in table.columns:
        return item.key
    for name in (item.key, item.text):
        with suppress(InputError):
            return find_column(table, name)
    return None


def _points(
    item: Question,
    column: pd.Series,
    scale: tuple[float, float],
    missing: Collection[str],
) -> np.ndarray:
    places, values = distinct(column)
    known = option_codes(item).keys() | missing_values(missing)
    # An imported item has only the options that someone chose, so new people may bring others.
    new = {
        value: number
        for value in values
        if canonical(value) not in known and (number := _on_scale(item, value, scale)) is not None
    }
    point_of_code = np.full(MAX_CODE + 1, np.nan)
    point_of_code[list(item.points)] = list(item.points.values())
    points = point_of_code[codes_for(item, column, [*missing, *new])]
    return np.fmax(points, np.array([new.get(value, np.nan) for value in values])[places])


def _on_scale(item: Question, value: str, scale: tuple[float, float]) -> float | None:
    number = as_number(canonical(value))
    points_are_values = all(
        as_number(option.value) == item.points[option.code] for option in item.substantive_options
    )
    if number is None or not points_are_values:
        return None
    if len(item.points) > MOST_SCALE_POINTS:
        return number if abs(number) < 1e30 else None
    return number if scale[0] <= number <= scale[1] else None
