"""Questions that offer one list: single and multiple choice, drill down and ranking."""

from surveys.core.codes import MAX_CODE
from surveys.core.conditions import Condition
from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.choices import read_columns, read_rows
from surveys.core.qualtrics.loose import flag
from surveys.core.qualtrics.options import ask_box, ask_choice, with_headings
from surveys.core.qualtrics.placed import Cell, Choice
from surveys.core.qualtrics.report import Topic
from surveys.core.qualtrics.validation import tick_limits
from surveys.core.question import TICKED
from surveys.core.sections import GroupKind

SEVERAL = ("MAVR", "MAHR", "MACOL", "MSB")
LAYOUTS = {"SAHR": "row", "NPS": "row", "TA": "row", "DL": "dropdown", "SB": "dropdown"}
LEVELS_APART = " ~ "


def multiple_choice(asking: Asking) -> None:
    if not (asking.given.get("Choices") or asking.given.get("DynamicChoices")):
        asking.show(asking.stem)
        return
    choices, shuffled = read_rows(asking)
    if asking.selector in SEVERAL:
        limits = tick_limits(asking, len(choices))
        key = asking.group(asking.key(), asking.stem, kind="several", shuffle=shuffled, **limits)
        ask_ticks(asking, key, choices)
    else:
        _single(asking, with_headings(asking, choices), shuffled)


def ask_ticks(asking: Asking, group: str, choices: list[Choice], row: Cell = ()) -> None:
    asking.placed.chosen[row] = group
    for choice in choices:
        key = asking.ask(
            asking.key("_".join([*row, choice.id])),
            choice.label,
            Kind.TICK,
            choice.offered,
            group=group,
            required=True,
            pinned=choice.pinned,
            exclusive=flag(choice.given.get("ExclusiveAnswer")),
        )
        ticked = Condition(key=key, codes=(TICKED,))
        asking.placed.selected[*row, choice.id] = ticked
        ask_box(asking, choice, ticked, group)


def picture_scale(asking: Asking) -> None:
    asking.entry.change(Topic.LAYOUT, "The sliding picture is now a row of its steps.")
    multiple_choice(asking)


def drill_down(asking: Asking) -> None:
    """Its answers list every path through the levels, with the unfinished ones."""
    choices, _ = read_columns(asking)
    paths = [one.label.rpartition(LEVELS_APART)[0] for one in choices]
    asking.entry.change(Topic.LAYOUT, "Its levels are now one list.")
    _single(asking, [one for one in choices if one.label not in paths], shuffled=False)


def ranking(asking: Asking) -> None:
    rows, shuffled = read_rows(asking)
    group = asking.group(asking.key(), asking.stem, kind=GroupKind.RANKING, shuffle=shuffled)
    if asking.selector == "DND":
        asking.entry.change(Topic.LAYOUT, "People give each choice a place instead of dragging.")
    if asking.checks.get("Type") not in (None, "None", "CustomValidation"):
        asking.entry.change(Topic.VALIDATION, "Its limit on how many are ranked is dropped.")
    for row in rows:
        asking.placed.entered[row.id,] = asking.ask(
            asking.row_key(row), row.label, Kind.NUMBER, row.offered, group=group, pinned=row.pinned
        )
    ask_row_boxes(asking, rows)


def ask_row_boxes(asking: Asking, rows: list[Choice]) -> None:
    """Only a choice can have a box beside it, so those of rows follow the whole question."""
    for row in rows:
        if flag(row.given.get("TextEntry")):
            key = asking.key(f"{row.id}_TEXT")
            asking.ask(key, row.label, Kind.SHORT_TEXT, row.offered, required=False)
            asking.placed.entered.setdefault((row.id,), key)
            asking.entry.change(Topic.LAYOUT, "The box beside a row now stands below the rows.")


def _single(asking: Asking, choices: list[Choice], shuffled: bool) -> None:
    key = asking.key()
    if len(choices) > MAX_CODE:
        asking.entry.change(Topic.LAYOUT, f"It has over {MAX_CODE} options, so people now type.")
        asking.placed.chosen[()] = asking.ask(key, asking.stem, Kind.SHORT_TEXT)
        return
    layout = LAYOUTS.get(asking.selector, "list")
    ask_choice(
        asking,
        key,
        asking.stem,
        choices,
        shuffled=shuffled,
        is_scale=asking.selector in ("NPS", "TA") or (layout == "row" and len(choices) > 4),
        layout=layout,
    )
    for code, choice in enumerate(choices, start=1):
        ask_box(asking, choice, Condition(key=key, codes=(code,)))
