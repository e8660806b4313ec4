"""Which trait each imported item is scored on, from an inventory or a keys file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surveys.core.errors import InputError
from surveys.core.importing.matching import inventory_items, match_columns
from surveys.core.importing.plan import Plan, ScoringKey
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.questionnaire import Trait
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names


@dataclass(frozen=True)
class Scoring:
    # By column.
    keys: dict[str, ScoringKey] = field(default_factory=dict)
    traits: tuple[Trait, ...] = ()
    notes: Sequence[str] = ()


def find_scoring(source: Source, columns: Sequence[str], plan: Plan) -> Scoring:
    if plan.inventory and plan.keys:
        raise InputError("Choose an inventory or a keys file, not both.")
    if plan.inventory:
        scoring = _from_inventory(source, columns, plan.inventory)
    elif plan.keys:
        scoring = _from_keys(source, columns, plan.keys)
    else:
        return Scoring()
    notes = list(scoring.notes)
    if unscored := [column for column in columns if column not in scoring.keys]:
        notes.append(f"Items that are scored on no trait: {list_names(unscored)}.")
    return Scoring(scoring.keys, scoring.traits, notes)


def _from_inventory(source: Source, columns: Sequence[str], name: str) -> Scoring:
    items, notes = inventory_items(source, columns, name)
    keys = {
        column: ScoringKey(item=item.key, trait=item.trait, reverse=item.reverse, text=item.text)
        for column, item in items.items()
        if item.trait
    }
    return Scoring(keys, load_inventory(name).traits, notes)


def _from_keys(source: Source, columns: Sequence[str], keys: Sequence[ScoringKey]) -> Scoring:
    by_item = {key.item: key for key in keys}
    texts = {key.item: key.text or key.item for key in keys}
    matches = match_columns(source, columns, texts, keys_first=True)
    if not matches:
        raise InputError(
            f"The keys file lists {list_names(by_item)}, but the items are "
            f"{list_names(columns)}. Its ids must be the items' column names."
        )
    notes = []
    if absent := sorted(by_item.keys() - matches.values(), key=list(by_item).index):
        notes.append(f"In the keys file but not among the items: {list_names(absent)}.")
    keyed = {column: by_item[item] for column, item in matches.items()}
    return Scoring(keyed, _traits(list(dict.fromkeys(key.trait for key in keys))), notes)


def _traits(keys: Sequence[str]) -> tuple[Trait, ...]:
    """Letters are spelt out only if they are the Big Five's: in HEXACO, E is another trait."""
    big_five = {trait.key: trait for trait in load_inventory(INVENTORIES[0]).traits}
    if set(keys) == big_five.keys():
        return tuple(big_five[key] for key in keys)
    return tuple(Trait(key=key, name=key) for key in keys)
