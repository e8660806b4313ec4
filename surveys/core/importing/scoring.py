"""Which trait each imported item is scored on, from an inventory or a keys file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surveys.core.errors import InputError
from surveys.core.importing.matching import inventory_items, match_columns
from surveys.core.importing.plan import Plan, ScoringKey
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.questionnaire import Question
from surveys.core.scoring import Scoring
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names


@dataclass(frozen=True)
class Keying:
    # By column.
    keys: dict[str, ScoringKey] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()


def find_keying(source: Source, columns: Sequence[str], plan: Plan) -> Keying:
    if plan.inventory and plan.keys:
        raise InputError("Choose an inventory or a keys file, not both.")
    if plan.inventory:
        scoring = _from_inventory(source, columns, plan.inventory)
    elif plan.keys:
        scoring = _from_keys(source, columns, plan.keys)
    else:
        return Keying()
    notes = list(scoring.notes)
    if unscored := [column for column in columns if column not in scoring.keys]:
        notes.append(f"Items that are scored on no trait: {list_names(unscored)}.")
    return Keying(scoring.keys, scoring.names, notes)


def key_of(item: Question, scoring: Scoring) -> ScoringKey | None:
    if not (scales := scoring.scales_of(item.key)):
        return None
    reverse = item.key in scales[0].reversed
    return ScoringKey(item=item.key, trait=scales[0].key, reverse=reverse, text=item.text)


def _from_inventory(source: Source, columns: Sequence[str], name: str) -> Keying:
    scoring = load_inventory(name).scoring
    items, notes = inventory_items(source, columns, name)
    keys = {column: key for column, item in items.items() if (key := key_of(item, scoring))}
    return Keying(keys, {scale.key: scale.name for scale in scoring.scales}, notes)


def _from_keys(source: Source, columns: Sequence[str], keys: Sequence[ScoringKey]) -> Keying:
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
    return Keying(keyed, _traits(list(dict.fromkeys(key.trait for key in keys))), notes)


def _traits(keys: Sequence[str]) -> dict[str, str]:
    """Letters are spelt out only if they are the Big Five's: in HEXACO, E is another trait."""
    big_five = {one.key: one.name for one in load_inventory(INVENTORIES[0]).scoring.scales}
    return {key: big_five[key] if set(keys) == big_five.keys() else key for key in keys}
