"""A question with `rows` in a file: one entry there, and a group of questions here."""

from collections.abc import Mapping
from typing import Any

from surveys.core.errors import InputError
from surveys.core.expressions import read_condition, write_condition
from surveys.core.kinds import Kind
from surveys.core.question import Question
from surveys.core.sections import Group, GroupKind

Entry = dict[str, Any]
ROW_KIND = {
    GroupKind.ROWS: Kind.CHOICE,
    GroupKind.SEVERAL: Kind.TICK,
    GroupKind.RANKING: Kind.NUMBER,
    GroupKind.SUM: Kind.NUMBER,
}
# These describe where the whole group stands, so the first row holds them.
OF_FIRST_ROW = ("section", "page_break")


def read_group(entry: Entry, earlier: Mapping[str, Question]) -> tuple[Group, list[Entry]]:
    """A setting that is not the group's own holds for each row that does not give another."""
    own = {name: entry[name] for name in Group.model_fields if name in entry}
    shared = {name: value for name, value in entry.items() if name not in (*own, "rows")}
    if "show_if" in own:
        own["show_if"] = read_condition(str(own["show_if"]), earlier)
    group = Group(**own)
    if not isinstance(entry["rows"], dict) or not entry["rows"]:
        raise InputError('`rows` gives each row\'s key and wording, like { cat = "A cat" }.')
    place = {name: shared.pop(name) for name in OF_FIRST_ROW if name in shared}
    shared["kind"] = shared.pop("row_kind", ROW_KIND[group.kind])
    rows = []
    for key, row in entry["rows"].items():
        fields = row if isinstance(row, dict) else {"text": row}
        rows.append(({} if "box_for" in fields else shared) | fields | {"key": key})
    return group, [rows[0] | place, *rows[1:]]


def write_group(group: Group, rows: list[Entry], questions: Mapping[str, Question]) -> Entry:
    entry = group.as_stored()
    if group.show_if:
        entry["show_if"] = write_condition(group.show_if, questions)
    entry |= {name: rows[0].pop(name) for name in OF_FIRST_ROW if name in rows[0]}
    inheriting = [row for row in rows if "box_for" not in row]
    for row in inheriting:
        row.setdefault("kind", Kind.CHOICE.value)
    not_shared = {*Group.model_fields, *OF_FIRST_ROW, "show_if_answers"} - {"kind"}
    for name, value in list(inheriting[0].items()):
        if name in not_shared or any(row.get(name) != value for row in inheriting):
            continue
        for row in inheriting:
            del row[name]
        if name != "kind":
            entry[name] = value
        elif value != ROW_KIND[group.kind]:
            entry["row_kind"] = value
    keys = [row.pop("key") for row in rows]
    # All plain or none, since TOML lists plain values before tables, whatever their order.
    is_plain = all(row.keys() == {"text"} for row in rows)
    written = (row["text"] if is_plain else row for row in rows)
    return entry | {"rows": dict(zip(keys, written, strict=True))}
