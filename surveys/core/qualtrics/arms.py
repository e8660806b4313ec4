"""Runs of sections that come in a random order, as a randomizer's elements or a loop's turns do."""

from collections.abc import Callable, Sequence

from surveys.core.qualtrics.state import State


def shuffle_arms(state: State, arms: Sequence[Callable[[], None]], subset: int | None) -> None:
    """Each of `arms` converts its own content."""
    draft, runs = state.draft, []
    for convert in arms:
        start = len(draft.parts)
        draft.open_values()
        with state.only_if(True), state.in_random_order(), state.fields.within_arm():
            convert()
        runs.append(draft.parts[start:])
    draft.open_values()
    draft.shuffle(runs, subset)
