"""Loop and merge. Each turn of the loop becomes a copy of the block."""

import re
from functools import partial
from typing import NamedTuple

from surveys.core.conditions import Condition, Operator
from surveys.core.qualtrics.arms import shuffle_arms
from surveys.core.qualtrics.blocks import convert_block
from surveys.core.qualtrics.choices import carried_forward
from surveys.core.qualtrics.loose import Table, count, table, text, within
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, any_of

ON_NUMBER = re.compile(r"q://(\w+)/.*Numeric\w*(?:\?v=(\d{1,4}))?")


class Turn(NamedTuple):
    id: str
    fields: Table
    taken: Truth = True


def convert_looped(state: State, entry: Entry, block: Table) -> None:
    options = within(block, "Options")
    looping = within(options, "LoopingOptions")
    try:
        turns = _turns(state, text(options.get("Looping")), looping)
    except Unsupported as what:
        entry.lose(Topic.FLOW, f"It loops over {what}. Now it is shown once.")
        turns = []
    if not turns:
        convert_block(state, entry, block)
        return
    entry.mention(Topic.FLOW, f"Its loop is written out as {len(turns)} sections.")
    is_random = looping.get("Randomization") in ("All", "Subset")
    drawn = count(looping.get("TotalRandSubset")) if looping.get("Randomization") == "Subset" else 0
    subset = drawn if 0 < drawn < len(turns) else None
    is_same_for_all = all(turn.taken is True for turn in turns)
    if subset and not is_same_for_all:
        entry.change(Topic.ORDER, "Its subset is drawn from all turns, not those that apply.")

    def take(place: int, turn: Turn) -> None:
        state.spend()
        state.turn = turn.id
        state.merged = {f"Field/{name}": value for name, value in turn.fields.items()}
        if is_same_for_all:
            state.merged["TotalLoops"] = subset or len(turns)
        if not is_random and (is_same_for_all or ON_NUMBER.match(text(looping.get("Locator")))):
            state.merged["CurrentLoopNumber"] = place
        try:
            with state.only_if(turn.taken):
                convert_block(state, entry, block)
        finally:
            state.turn, state.merged = "", {}

    arms = [partial(take, place, turn) for place, turn in enumerate(turns, start=1)]
    if is_random:
        shuffle_arms(state, arms, subset)
    else:
        for arm in arms:
            arm()


def _turns(state: State, kind: str, looping: Table) -> list[Turn]:
    rows = {name: table(row) for name, row in within(looping, "Static").items()}
    if kind != "Question":
        return [Turn(name, row) for name, row in rows.items()] if kind == "Static" else []
    locator = text(looping.get("Locator") or looping.get("ChoiceGroupLocator"))
    if on_number := ON_NUMBER.match(locator):
        keys = [key for one in state.showings(on_number[1]) for key in one.entered.values()]
        turns = [str(turn) for turn in range(1, (count(on_number[2]) or len(rows)) + 1)]
        if not (keys and turns):
            raise Unsupported("a number that has no limit, or is not asked before it")
        return [
            Turn(
                turn,
                rows.get(turn, {}) | {"1": turn},
                any_of(Condition(key=key, operator=Operator.AT_LEAST, value=turn) for key in keys),
            )
            for turn in turns
        ]
    return [
        Turn(one.id, rows.get(one.id, {}) | {"1": one.given.get("Display")}, one.offered)
        for one in carried_forward(state, locator)
    ]
