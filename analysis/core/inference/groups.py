"""The groups within a sample whose figures an analysis gives, or lets a reader work out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.core.inference.correlations import numeric_variables
from analysis.core.inference.design import categories_in, who_has
from analysis.core.inference.sample import usual_variables
from analysis.core.inference.specification import (
    MAX_IN_A_TABLE,
    Comparison,
    Correlations,
    Method,
    Regression,
    Sample,
    Specification,
)
from analysis.core.inference.variables import Variables, variables_of
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.subgroups import who_meets

MOST_GROUPS = 1000


@dataclass(frozen=True)
class Group:
    """A flag for each person in the dataset."""

    members: np.ndarray
    # The members who have the values that a figure needs.
    counted: np.ndarray


def groups_in(asked: Specification, dataset: Dataset, floor: int) -> list[Group]:
    """The subgroup and its categories, and whoever remains when they are taken from a total.

    Only such a remainder can hold fewer than `floor` people.
    """
    found: dict[bytes, Group] = {}
    for group in _groups(asked, dataset, floor):
        if group.counted.any():
            found.setdefault(np.packbits(group.counted).tobytes(), group)
        if len(found) > MOST_GROUPS:
            raise InputError(f"Viewers see no analysis of more than {MOST_GROUPS:,} groups.")
    return list(found.values())


def keys_in(method: Method, variables: Variables) -> list[str]:
    """Naming none stands for the usual ones."""
    usual = usual_variables if isinstance(method, Sample) else numeric_variables
    return method.named_keys() or [one.key for one in usual(variables)[:MAX_IN_A_TABLE]]


def _groups(asked: Specification, dataset: Dataset, floor: int) -> Iterator[Group]:
    method, variables = asked.method, variables_of(dataset)
    splits, within = _splits(method, variables), np.ones(len(dataset), dtype=bool)
    if asked.subgroup:
        within = who_meets(dataset, asked.subgroup)
    elif not splits:
        return
    cells = {split: _cells(split, variables, within) for split in splits}
    for needed in _needed_together(method, variables):
        has_values = who_has(needed, variables)
        if (has_values & within).sum() < floor:
            continue
        if asked.subgroup:
            yield from (Group(side, side & has_values) for side in (within, ~within))
        for split, cell in cells.items():
            counts = np.bincount(cell[has_values], minlength=cell.max() + 1)
            shown = np.flatnonzero(counts[1:] >= floor) + 1
            yield from (Group(cell == at, (cell == at) & has_values) for at in shown)
            rest = within & ~np.isin(cell, shown)
            if _gives_means_by(method, split):
                # The overall mean also counts those who have no category.
                others = [key for key in needed if key not in split]
                yield Group(rest, rest & who_has(others, variables))
            else:
                yield Group(rest & (cell > 0), rest & (cell > 0) & has_values)


def _gives_means_by(method: Method, split: tuple[str, ...]) -> bool:
    if isinstance(method, Regression):
        return method.steps[0] == split and len(split) == 1
    return isinstance(method, Comparison) and (method.groups,) == split


def _splits(method: Method, variables: Variables) -> list[tuple[str, ...]]:
    """The variables, alone or crossed, by whose categories the figures differ."""
    if isinstance(method, Sample):
        return []
    keys = [key for key in method.named_keys() if variables[key].is_categorical]
    crossed = []
    if isinstance(method, Comparison):
        keys.append(method.groups)
    if isinstance(method, Regression):
        keys += categories_in(method, variables)
        crossed = [pair for pair in method.interactions if set(pair) <= set(keys)]
    return [*((key,) for key in dict.fromkeys(keys)), *crossed]


def _needed_together(method: Method, variables: Variables) -> list[list[str]]:
    """A table uses whoever has each variable, and a model only those who have them all."""
    keys = keys_in(method, variables)
    return [[key] for key in keys] if isinstance(method, Sample | Correlations) else [keys]


def _cells(keys: tuple[str, ...], variables: Variables, within: np.ndarray) -> np.ndarray:
    """Each person's combination of categories, numbered from 1, or 0 if they have none."""
    values = np.column_stack([variables[key].values for key in keys])
    placed, cells = within & ~np.isnan(values).any(axis=1), np.zeros(len(values), dtype=np.intp)
    cells[placed] = np.unique(values[placed], axis=0, return_inverse=True)[1].ravel() + 1
    return cells
