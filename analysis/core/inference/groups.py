"""The groups within a sample whose figures an analysis gives, or lets a reader work out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.core.inference.correlations import numeric_variables
from analysis.core.inference.design import categories_in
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


def has_groups(asked: Specification, dataset: Dataset) -> bool:
    """The dataset may be empty."""
    return bool(asked.subgroup or _splits(asked.method, variables_of(dataset)))


def groups_in(asked: Specification, dataset: Dataset, floor: int) -> list[Group]:
    """The subgroup and its categories, and whoever remains when they are taken from a total.

    Refuses an analysis that leaves fewer than `floor` people, whose figures subtraction would give.
    """
    found: dict[bytes, Group] = {}
    for group in _groups(asked, dataset, floor):
        if 0 < (people := group.counted.sum()) < floor:
            raise InputError(
                f"Viewers cannot see this analysis, because fewer than {floor} people are in its "
                "rare categories or outside its subgroup. Their answers could be worked out from "
                "the others’."
            )
        if people:
            found.setdefault(np.packbits(group.counted).tobytes(), group)
        if len(found) > MOST_GROUPS:
            raise InputError(f"Viewers see no analysis of more than {MOST_GROUPS:,} groups.")
    return list(found.values())


def keys_in(method: Method, variables: Variables) -> list[str]:
    """Naming none stands for the usual ones."""
    usual = usual_variables if isinstance(method, Sample) else numeric_variables
    return method.named_keys() or [one.key for one in usual(variables)[:MAX_IN_A_TABLE]]


def _groups(asked: Specification, dataset: Dataset, floor: int) -> Iterator[Group]:
    variables, within = variables_of(dataset), np.ones(len(dataset), dtype=bool)
    if asked.subgroup:
        within = who_meets(dataset, asked.subgroup)
    cells = [_cells(keys, variables, within) for keys in _splits(asked.method, variables)]
    for has_values in _who_has_values(asked.method, variables):
        if (has_values & within).sum() < floor:
            continue
        memberships = [within, ~within] if asked.subgroup else []
        for cell in cells:
            counts = np.bincount(cell[has_values], minlength=cell.max() + 1)
            shown = np.flatnonzero(counts[1:] >= floor) + 1
            memberships += [*(cell == at for at in shown), (cell > 0) & ~np.isin(cell, shown)]
        yield from (Group(members, members & has_values) for members in memberships)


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


def _who_has_values(method: Method, variables: Variables) -> list[np.ndarray]:
    """A table uses whoever has each variable, and a model only those who have them all."""
    each = [~np.isnan(variables[key].values) for key in keys_in(method, variables)]
    return each if isinstance(method, Sample | Correlations) else [np.all(each, axis=0)]


def _cells(keys: tuple[str, ...], variables: Variables, within: np.ndarray) -> np.ndarray:
    """Each person's combination of categories, numbered from 1, or 0 if they have none."""
    values = np.column_stack([variables[key].values for key in keys])
    placed, cells = within & ~np.isnan(values).any(axis=1), np.zeros(len(values), dtype=np.intp)
    cells[placed] = np.unique(values[placed], axis=0, return_inverse=True)[1].ravel() + 1
    return cells
