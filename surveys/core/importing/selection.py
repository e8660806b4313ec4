"""A plan from lists of columns, as the command and scripts give them."""

from collections.abc import Mapping, Sequence

from surveys.core.errors import InputError
from surveys.core.importing.design import known_questions
from surveys.core.importing.layouts import recognise
from surveys.core.importing.plan import Use
from surveys.core.importing.proposal import USES
from surveys.core.questionnaire import Questionnaire, Role
from surveys.core.tables import Source, select_columns
from surveys.core.tables.columns import list_names


def selected_uses(source: Source, selections: Mapping[Use, str | None]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for use, selection in selections.items():
        columns = select_columns(source.cells, selection) if selection is not None else []
        if twice := [column for column in columns if column in uses]:
            raise InputError(
                f"{list_names(twice)} cannot be both {uses[twice[0]]} and {use}. "
                "Name each column once."
            )
        uses |= dict.fromkeys(columns, use)
    return uses


def implied_uses(
    source: Source, chosen: Mapping[str, Use], questionnaire: Questionnaire | None
) -> dict[str, Use]:
    """What goes without saying: the tool's ID and dates, and the study's own questions."""
    own = recognise(source).uses
    wanted = {Use.ID, Use.STARTED, Use.FINISHED} - set(chosen.values())
    uses = {name: use for name, use in own.items() if use in wanted and name not in chosen}
    columns = [name for name in source.cells.columns if name in chosen or name not in own]
    for column, question in known_questions(source, columns, questionnaire).items():
        if column not in chosen and question.role is not Role.TEXT:
            uses[column] = USES.get(question.role, Use.QUESTION)
    return uses


def parse_orders(source: Source, orders: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Read "COLUMNS=low|middle|high"."""
    parsed: dict[str, tuple[str, ...]] = {}
    for order in orders:
        whole = (name for name in source.cells.columns if order.startswith(f"{name}="))
        selection = next(whole, order.partition("=")[0])
        steps = split_steps(order[len(selection) + 1 :])
        if len(steps) < 2:
            raise InputError(f"{order!r} is not an order. Write it like COLUMN=low|middle|high.")
        parsed |= dict.fromkeys(select_columns(source.cells, selection), steps)
    return parsed


def split_steps(text: str) -> tuple[str, ...]:
    return tuple(step.strip() for step in text.split("|") if step.strip())
