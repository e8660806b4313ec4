"""Reading people's item answers or trait scores from a file, to predict from them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError
from surveys.core.importing import layouts
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scale
from surveys.core.tables import find_column, read_source
from surveys.core.tables.cells import (
    cell_error,
    codes_for,
    distinct,
    missing_advice,
    missing_values,
    numbers_in,
    option_codes,
)
from surveys.core.tables.columns import list_names
from surveys.core.tables.roster import Roster, roster_of
from surveys.core.tables.spelling import as_number, canonical

# An item with more options than this is a measurement, and new people may lie outside its range.
MOST_SCALE_POINTS = 11
CodesByItem = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Profiles:
    """What is known of some people. NaN is missing."""

    # (people, items) in scale points, or (people, traits) if `traits` has their keys.
    values: np.ndarray
    traits: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Profiles":
        return Profiles(self.values[rows], self.traits)


def read_profiles(
    content: bytes,
    name: str,
    questionnaire: Questionnaire,
    *,
    missing: Collection[str] = (),
    missing_answers: CodesByItem | None = None,
    id_column: str = "",
) -> tuple[Profiles, Roster]:
    """The people in a file, and who they are."""
    names = [each for item in questionnaire.with_role(Role.ITEM) for each in (item.key, item.text)]
    names += [each for trait in questionnaire.predictor_scales for each in (trait.key, trait.name)]
    source = read_source(content, name, expected=names)
    missing = [*missing, *layouts.recognise(source).missing]
    profiles = profiles_in(source.cells, name, questionnaire, missing, missing_answers)
    return profiles, roster_of(source, id_column)


def profiles_in(
    table: pd.DataFrame,
    name: str,
    questionnaire: Questionnaire,
    missing: Collection[str] = (),
    missing_answers: CodesByItem | None = None,
) -> Profiles:
    """From a column for every item or, with no items at all, a column for every trait.

    A column is headed by its key, wording or name. Other columns are ignored. `missing_answers`
    applies to items alone, since a code such as 9 may well be someone's score.
    """
    items, traits = questionnaire.with_role(Role.ITEM), questionnaire.predictor_scales
    of_items = {item.key: _column_of(table, item.key, item.text) for item in items}
    if None not in of_items.values():
        columns = [table[column] for column in of_items.values()]
        return Profiles(_item_points(items, columns, len(table), missing, missing_answers or {}))
    of_traits = {trait.key: _column_of(table, trait.key, trait.name) for trait in traits}
    # One column such as "a" or "n" does not show that trait scores were meant.
    has_traits = 2 * sum(map(bool, of_traits.values())) > len(traits)
    if not has_traits or set(of_items.values()) - {None, *of_traits.values()}:
        instead = f" Or give the trait scores, without any item: {list_names(of_traits)}."
        raise InputError(_lacking(name, "item", of_items) + (instead if traits else ""))
    if None in of_traits.values():
        raise InputError(_lacking(name, "trait", of_traits))
    scores = [_scores(trait, table[of_traits[trait.key]], missing) for trait in traits]
    return Profiles(np.column_stack(scores), tuple(of_traits))


def _lacking(name: str, kind: str, columns: dict[str, str | None]) -> str:
    absent = [key for key, column in columns.items() if column is None]
    return (
        f"{name} lacks {len(absent)} of the study's {len(columns)} {kind} columns: "
        f"{list_names(absent)}. Add them, with empty cells where nothing is known."
    )


def _scores(trait: Scale, column: pd.Series, missing: Collection[str]) -> np.ndarray:
    """Scores on another scale, such as percentiles, would give confident nonsense."""
    scores, (low, high) = numbers_in(column, missing), trait.score_range()
    if (outside := (scores < low) | (scores > high)).any():
        value = column.iloc[outside.argmax()]
        cause = f"{trait.name} is the {trait.method} of its items, from {low:g} to {high:g}."
        raise cell_error(column, value, cause, missing_advice(value))
    return scores


def _item_points(
    items: Sequence[Question],
    columns: Sequence[pd.Series],
    people: int,
    missing: Collection[str],
    by_item: CodesByItem,
) -> np.ndarray:
    every_point = [point for item in items for point in item.points.values()]
    scale = min(every_point, default=0), max(every_point, default=0)
    points = np.empty((people, len(items)), dtype=np.float32)
    for at, (item, column) in enumerate(zip(items, columns, strict=True)):
        # The scoring says what a code is worth, if the item has an option for it.
        codes = missing_values(by_item.get(item.key)) - option_codes(item).keys()
        points[:, at] = _points(item, column, scale, [*missing, *codes])
    return points


def _column_of(table: pd.DataFrame, key: str, wording: str) -> str | None:
    if key in table.columns:
        return key
    for name in (key, wording):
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
