"""Questions with rows and columns: the matrix in its forms, and side by side."""

from dataclasses import replace

from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.choices import listed, read_columns, read_rows
from surveys.core.qualtrics.lists import ask_row_boxes, ask_ticks
from surveys.core.qualtrics.loose import table, text, within
from surveys.core.qualtrics.options import ask_choice, with_headings, with_words
from surveys.core.qualtrics.placed import Choice, Placed
from surveys.core.qualtrics.report import Topic, Unsupported
from surveys.core.qualtrics.truth import all_of
from surveys.core.qualtrics.validation import entry_fields, tick_limits

FORCED = {"ForceResponse": "ON"}


def matrix(asking: Asking) -> None:
    rows, shuffled = read_rows(asking)
    if asking.selector in ("TE", "CS", "RO"):
        _boxes(asking, rows, shuffled)
    elif asking.selector == "MaxDiff":
        _best_and_worst(asking, rows, shuffled)
    elif asking.given.get("SubSelector") == "MultipleAnswer":
        _ticks(asking, rows, shuffled)
    else:
        _ratings(asking, rows, shuffled)
    ask_row_boxes(asking, rows)


def side_by_side(asking: Asking) -> None:
    """Each column is a matrix of its own, which logic names like QID5#2."""
    columns = within(asking.given, "AdditionalQuestions")
    if not columns:
        raise Unsupported("It has no columns.")
    asking.entry.change(Topic.LAYOUT, "Its columns now stand one below another.")
    asking.show(asking.stem)
    shared = ("Choices", "ChoiceOrder", "DynamicChoices", "Randomization")
    for name, column in columns.items():
        given = table(column) | {one: asking.given[one] for one in shared if one in asking.given}
        if asking.required:
            given["Validation"] = {"Settings": within(given, "Validation", "Settings") | FORCED}
        placed = Placed(asking.placed.scope, asking.placed.turn)
        # It shares the lists that collect questions and groups.
        matrix(replace(asking, given=given, tag=f"{asking.tag[:24]}_{name}", placed=placed))
        asking.columns[name] = placed


def _ratings(asking: Asking, rows: list[Choice], shuffled: bool) -> None:
    answers = within(asking.given, "Answers")
    # In a profile, each row has its own answers.
    is_profile = asking.selector == "Profile" and not any(
        "Display" in table(one) for one in answers.values()
    )
    columns, columns_shuffled = ([], False) if is_profile else read_columns(asking)
    columns = with_headings(asking, columns) if columns else columns
    form = text(asking.given.get("SubSelector"))
    if form == "DND":
        asking.entry.change(Topic.LAYOUT, "People choose an answer instead of dragging to it.")
    group = asking.group(asking.key(), asking.stem, shuffle=shuffled)
    for row in rows:
        wording, choices, recodes = row.label, columns, within(asking.given, "RecodeValues")
        if is_profile:
            choices, recodes = (
                listed(asking, answers.get(row.id)),
                within(recodes, row.id) or recodes,
            )
        elif asking.selector == "Bipolar" and ":" in row.label.replace("(picture:", ""):
            wording, choices = _between_poles(asking, row, columns)
        ask_choice(
            asking,
            asking.row_key(row),
            wording,
            choices,
            row=(row.id,),
            shuffled=columns_shuffled,
            is_scale=not is_profile and form != "DL" and len(choices) > 3,
            recodes=recodes,
            offered=row.offered,
            group=group,
            pinned=row.pinned,
            layout="dropdown" if form == "DL" else "auto",
        )


def _between_poles(asking: Asking, row: Choice, columns: list[Choice]) -> tuple[str, list[Choice]]:
    asking.entry.change(Topic.LAYOUT, "Each row's two poles now label its first and last step.")
    poles = row.label.replace("(picture:", "(picture\0").split(":", 1)
    left, right = (pole.replace("\0", ":").replace("*", "").strip() for pole in poles)
    steps = [replace(one, label=one.label or str(n)) for n, one in enumerate(columns, start=1)]
    steps[0], steps[-1] = with_words(steps[0], left), with_words(steps[-1], right)
    return f"{left} – {right}", steps


def _ticks(asking: Asking, rows: list[Choice], shuffled: bool) -> None:
    columns, columns_shuffled = read_columns(asking)
    in_order = ", in a fixed order" if shuffled else ""
    asking.entry.change(Topic.LAYOUT, f"Each row is now a list to tick{in_order}.")
    asking.show(asking.stem)
    limits = tick_limits(asking, len(columns))
    for row in rows:
        group = asking.group(
            asking.row_key(row),
            row.label,
            row.offered,
            kind="several",
            shuffle=columns_shuffled,
            **limits,
        )
        ask_ticks(asking, group, columns, (row.id,))


def _boxes(asking: Asking, rows: list[Choice], shuffled: bool) -> None:
    columns, _ = read_columns(asking)
    if len(columns) > 1:
        asking.entry.change(Topic.LAYOUT, "Its boxes now stand one below another.")
    fields = entry_fields(asking, long=asking.given.get("SubSelector") == "Essay")
    if asking.selector != "TE":
        asking.entry.change(Topic.VALIDATION, "Its totals or ranks are no longer checked.")
        fields = {"kind": Kind.NUMBER}
    group = asking.group(asking.key(), asking.stem, shuffle=shuffled)
    for row in rows:
        for column in columns:
            asking.placed.entered[row.id, column.id] = asking.ask(
                asking.row_key(row, column.id),
                with_words(row, column.label).label,
                offered=all_of([row.offered, column.offered]),
                group=group,
                pinned=row.pinned,
                **fields,
            )


def _best_and_worst(asking: Asking, rows: list[Choice], shuffled: bool) -> None:
    asking.entry.change(Topic.LAYOUT, "Each side is now a choice of its own among the statements.")
    group = asking.group(asking.key(), asking.stem)
    for side in read_columns(asking)[0]:
        key = asking.key(side.id)
        ask_choice(
            asking,
            key,
            side.label,
            rows,
            row=(side.id,),
            shuffled=shuffled,
            recodes={},
            group=group,
        )
    asking.placed.selected = {at[::-1]: met for at, met in asking.placed.selected.items()}
