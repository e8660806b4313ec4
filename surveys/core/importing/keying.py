"""Which scales a file's columns are scored on, from an inventory, a keys file or both."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from surveys.core.errors import InputError
from surveys.core.importing.matching import inventory_items, match_columns, named_items
from surveys.core.importing.plan import ANSWERS, Plan, ScoringKey, Use, parse_scale, split_steps
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.question import Question
from surveys.core.scoring import Scoring
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names


@dataclass(frozen=True)
class KeyedScale:
    key: str
    name: str
    # By column: whether it is reversed.
    columns: dict[str, bool]
    # The bundled inventory that it belongs to, if any.
    inventory: str | None = None


@dataclass(frozen=True)
class Keying:
    scales: Sequence[KeyedScale] = ()
    # By column: the wording that the inventory or the keys file gives it.
    texts: dict[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def inventory_columns(self) -> set[str]:
        return {column for scale in self.scales if scale.inventory for column in scale.columns}


def find_keying(source: Source, plan: Plan) -> Keying:
    columns = [column for column in source.cells.columns if plan.uses.get(column) in ANSWERS]
    items = [column for column in columns if plan.uses[column] is Use.ITEM]
    own = _from_keys(source, columns, plan.keys) if plan.keys else Keying()
    keyed = {column for scale in own.scales for column in scale.columns}
    form = _from_inventory(source, items, plan.inventory, keyed) if plan.inventory else Keying()
    own = _without_scales_of(form, own)
    notes, keyed = [*form.notes, *own.notes], keyed | form.inventory_columns
    if keyed and (unscored := [column for column in items if column not in keyed]):
        notes.append(f"Items that are scored on no trait: {list_names(unscored)}.")
    return Keying([*form.scales, *own.scales], own.texts | form.texts, notes)


def scales_of_study(scoring: Scoring, known: Mapping[str, Question]) -> list[KeyedScale]:
    """The study's scales that have items among `known`, which is by column."""
    column_of = {question.key: column for column, question in known.items()}
    return [
        KeyedScale(one.key, one.name, {column_of[key]: key in one.reversed for key in one.items})
        for one in scoring.restricted(column_of).scales
    ]


def sharing_steps(scales: Sequence[KeyedScale]) -> list[list[KeyedScale]]:
    """Scales have the same steps if they have an item in common, or are one inventory's."""
    # Each group with its columns. None stands for the inventory.
    groups: list[tuple[list[KeyedScale], set[str | None]]] = []
    for scale in scales:
        members = [scale]
        links: set[str | None] = {*scale.columns, None} if scale.inventory else {*scale.columns}
        for group in [group for group in groups if not links.isdisjoint(group[1])]:
            groups.remove(group)
            members, links = group[0] + members, group[1] | links
        groups.append((members, links))
    return [members for members, _ in groups]


def with_typed_steps(plan: Plan, scales: Sequence[KeyedScale]) -> Plan:
    """The plan, with the steps that were typed for a scale given to each of its columns."""
    orders, ends = dict(plan.orders), dict(plan.column_scales)
    for scale in scales:
        typed = plan.typed_steps.get(scale.key, "")
        if "|" in typed:
            orders = dict.fromkeys(scale.columns, split_steps(typed)) | orders
        elif parsed := parse_scale(typed):
            ends |= dict.fromkeys(scale.columns, parsed)
    return plan.replace(orders=orders, column_scales=ends)


def _without_scales_of(form: Keying, own: Keying) -> Keying:
    """The keys file's other scales. One that repeats the inventory's would be scored twice."""
    named = {name.casefold(): one for one in form.scales for name in (one.key, one.name)}
    kept, notes = [], list(own.notes)
    for scale in own.scales:
        if same := next((one for one in form.scales if one.columns == scale.columns), None):
            notes.append(
                f"The keys file's {list_names([scale.key])} has the same items and keys as "
                f"{same.name} in {same.inventory}, so it is scored once, as {same.key}."
            )
        elif namesake := named.get(scale.key.casefold()):
            raise InputError(
                f"The keys file and {namesake.inventory} both have the scale "
                f"{list_names([scale.key])}, with different items or keys. "
                "Give it another name in the keys file, or leave out one of the two."
            )
        else:
            kept.append(scale)
    return replace(own, scales=kept, notes=notes)


def _from_inventory(
    source: Source, columns: Sequence[str], name: str, keyed: Collection[str]
) -> Keying:
    inventory = load_inventory(name)
    # Matching by position needs the inventory's columns alone.
    if len(columns) != len(inventory.items) and not named_items(source, columns, inventory):
        columns = [column for column in columns if column not in keyed] or columns
    items, notes = inventory_items(source, columns, name)
    scales = []
    for scale in inventory.scoring.scales:
        own = {c: one.key in scale.reversed for c, one in items.items() if one.key in scale.items}
        if own:
            scales.append(KeyedScale(scale.key, scale.name, own, name))
    return Keying(scales, {column: item.text for column, item in items.items()}, notes)


def _from_keys(source: Source, columns: Sequence[str], keys: Sequence[ScoringKey]) -> Keying:
    texts = {key.item: key.text for key in keys if key.text}
    ids = {key.item: texts.get(key.item, key.item) for key in keys}
    matches = match_columns(source, columns, ids, keys_first=True)
    if not matches:
        raise InputError(
            f"The keys file lists {list_names(ids)}, but the items are "
            f"{list_names(columns)}. Its ids must be the items' column names."
        )
    column_of, notes = {item: column for column, item in matches.items()}, []
    if absent := [item for item in ids if item not in column_of]:
        notes.append(f"In the keys file but not among the items: {list_names(absent)}.")
    members: dict[str, dict[str, bool]] = {key.trait: {} for key in keys}
    for key in (key for key in keys if key.item in column_of):
        members[key.trait][column_of[key.item]] = key.reverse
    names = _names(members)
    scales = [KeyedScale(key, names[key], keyed) for key, keyed in members.items() if keyed]
    return Keying(scales, {c: texts[item] for c, item in matches.items() if item in texts}, notes)


def _names(scales: Mapping[str, object]) -> dict[str, str]:
    """Letters are spelt out only if they are the Big Five's: in HEXACO, E is another trait."""
    big_five = {one.key: one.name for one in load_inventory(INVENTORIES[0]).scoring.scales}
    return {key: big_five[key] if scales.keys() == big_five.keys() else key for key in scales}
