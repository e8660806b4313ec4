"""Telling which column is which item: by wording, by key or, at last, by position."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from surveys.core.errors import InputError
from surveys.core.instruments import INVENTORIES, Inventory, load_inventory
from surveys.core.question import Question
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical, fold

# How survey tools wrap an item: "Answer.E1", "Intro [item]", "Intro - item", "E1. item".
WRAPPINGS = (r"^answer\.(.+)", r"\[([^\[\]]+)\]$", r".* - (.+)", r".*-(.+)", r"^\w{1,12}[.:)] (.+)")
PEOPLE_TO_JUDGE_ORDER = 30
CLEARLY_CLOSER = 0.04


def match_columns(
    source: Source, columns: Iterable[str], known: Mapping[str, str], *, keys_first: bool
) -> dict[str, str]:
    """Each column's key among `known`, which gives the wording of each key. One column a key."""
    ways: list[tuple[Mapping[str, str | None], Callable[[str], str]]] = [
        (_unique((plain_wording(text), key) for key, text in known.items()), plain_wording),
        ({key: key for key in known}, str),
        (_unique((canonical(key), key) for key in known), canonical),
    ]
    readings = {column: _readings(source, column) for column in columns}
    matches: dict[str, str] = {}
    taken: set[str] = set()
    for lookup, normalise in [*ways[1:], ways[0]] if keys_first else ways:
        # Whole names first, so that a part of one name never takes another column's key.
        for part in (slice(1), slice(1, None)):
            for column in (column for column in readings if column not in matches):
                found = (lookup.get(normalise(reading)) for reading in readings[column][part])
                if key := next((key for key in found if key and key not in taken), None):
                    matches[column] = key
                    taken.add(key)
    return matches


def plain_wording(text: str) -> str:
    """
    >>> plain_wording("3. I don’t talk a lot") == plain_wording("Don't talk a lot.")
    True
    """
    text = fold(text).replace("n't", " not").replace("i'm ", "am ")
    return " ".join(re.findall(r"\w+", re.sub(r"^(\d+[.)] )?(i\W+)?", "", text)))


def named_items(
    source: Source, columns: Sequence[str], inventory: Inventory
) -> dict[str, Question]:
    items = {item.key: item for item in inventory.items}
    texts = {key: item.text for key, item in items.items()}
    matches = match_columns(source, columns, texts, keys_first=False)
    return {column: items[key] for column, key in matches.items()}


def inventory_items(
    source: Source, columns: Sequence[str], name: str
) -> tuple[dict[str, Question], list[str]]:
    """The item behind each column that has one, and what to tell the user about it."""
    inventory = load_inventory(name)
    if items := named_items(source, columns, inventory):
        _refuse_other_form(source, columns, name, len(items))
        notes = []
        if len(items) < len(inventory.items):
            notes.append(
                f"The file has {len(items)} of the {len(inventory.items)} items of {name}, "
                "so scores rest on those and are not compared with norms."
            )
        return items, notes
    _refuse_other_form(source, columns, name, 0)
    if len(columns) != len(inventory.items):
        raise InputError(
            f"None of {list_names(columns)} has the key or wording of an item of {name}, and "
            f"{len(columns)} columns cannot be its {len(inventory.items)} items in order. "
            f"Name the columns like {inventory.items[0].key}, or give a keys file."
        )
    lettered = {column[0].upper() for column in columns} == {
        each.key for each in inventory.scoring.scales
    }
    if lettered or _grouped_by_trait(source.cells[list(columns)], inventory):
        raise InputError(
            f"No column has the key or wording of an item of {name}, and they do not seem to be "
            f"in the form's order, which mixes the traits. Name the columns like "
            f"{inventory.items[0].key}, or give a keys file."
        )
    first = inventory.items[0]
    note = f"Items were matched to {name} by position: {columns[0]} is “{first.text}”"
    return dict(zip(columns, inventory.items, strict=True)), [note]


def _refuse_other_form(source: Source, columns: Sequence[str], name: str, matched: int) -> None:
    """The two forms share some wording and their trait letters, but not their keying."""
    for other in INVENTORIES:
        if other != name and len(named_items(source, columns, load_inventory(other))) > matched:
            raise InputError(
                f"These columns match the items of {other} better than those of {name}. Choose "
                f"{other}, or name the columns like {load_inventory(name).items[0].key}, or give "
                "a keys file."
            )


def _grouped_by_trait(cells: pd.DataFrame, inventory: Inventory) -> bool:
    """Whether neighbouring columns agree more than those that the form puts on one trait."""
    if len(cells) < PEOPLE_TO_JUDGE_ORDER:
        return False
    numbers = cells.head(2000).astype("str").apply(pd.to_numeric, errors="coerce")
    strength = np.nan_to_num(numbers.corr(method="spearman").abs().to_numpy())
    scale_of = inventory.scoring.first_scales()
    by_form = np.array([scale_of[item.key].key for item in inventory.items])
    by_block = np.arange(len(by_form)) * len(inventory.scoring.scales) // len(by_form)
    form, block = (strength[groups[:, None] == groups].mean() for groups in (by_form, by_block))
    return bool(block > form + CLEARLY_CLOSER)


def _readings(source: Source, column: str) -> list[str]:
    texts = [column, *filter(None, [source.wording.get(column)])]
    inner = (re.search(wrapping, fold(text)[:1000]) for text in texts for wrapping in WRAPPINGS)
    return [*texts, *(match[1] for match in inner if match)]


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """A lookup in which whatever could mean two keys means none."""
    lookup: dict[str, str | None] = {}
    for spelling, key in pairs:
        lookup[spelling] = None if spelling in lookup or not spelling else key
    return lookup
