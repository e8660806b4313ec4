"""Which questions share a page, and the order in which one person sees them."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from surveys.core.questionnaire import Option, Question, Questionnaire, Role


def shuffle_key(seed: Any, position: Any) -> Any:
    """Hash a seed and a position; sorting positions by it shuffles them.

    Plain arithmetic, so that it takes ints or uint64 arrays and never changes with a library.
    Stored seeds depend on it.
    """
    mixed = (seed + (position + 1) * 0x9E3779B1) & 0xFFFFFFFF
    for multiplier in (0x7FEB352D, 0x846CA68B, 0x7FEB352D):
        mixed = ((mixed ^ (mixed >> 16)) * multiplier) & 0xFFFFFFFF
    return mixed ^ (mixed >> 16)


def shuffled_positions(questionnaire: Questionnaire) -> list[int]:
    """The positions that are shuffled: all items, except those involved in a condition."""
    if not questionnaire.shuffle_items:
        return []
    depended_on = {q.show_if.key for q in questionnaire.questions if q.show_if}
    return [
        position
        for position, question in enumerate(questionnaire.questions)
        if question.role is Role.ITEM and not question.show_if and question.key not in depended_on
    ]


def shown_order(questionnaire: Questionnaire, seed: int) -> list[int]:
    """Positions of the questions, in the order that this seed shows them."""
    order = list(range(len(questionnaire.questions)))
    slots = shuffled_positions(questionnaire)
    drawn = sorted(slots, key=lambda position: shuffle_key(seed, position))
    for slot, position in zip(slots, drawn, strict=True):
        order[slot] = position
    return order


def options_are_shuffled(questionnaire: Questionnaire, question: Question) -> bool:
    return questionnaire.shuffle_options and not question.ordered


def option_order(questionnaire: Questionnaire, position: int, seed: int) -> Sequence[Option]:
    """A question's options as this seed shows them. Scales keep their order; declining is last."""
    question = questionnaire.questions[position]
    if not options_are_shuffled(questionnaire, question):
        return question.options
    own_seed = shuffle_key(seed, position)
    return sorted(question.options, key=lambda o: (o.declines, shuffle_key(own_seed, o.code)))


def is_statement(question: Question) -> bool:
    """Whether it is rated on the inventory's scale, as opposed to chosen from a list."""
    return question.ordered and question.role in (Role.ITEM, Role.REPEAT, Role.ATTENTION)


def page_slots(questionnaire: Questionnaire) -> list[range]:
    """Each page as a range of places in the order shown. The same for everyone."""
    questions = questionnaire.questions
    pages: list[range] = []
    for _, run in groupby(range(len(questions)), key=lambda slot: _page_kind(questions[slot])):
        for block in _split_at_conditions(list(run), questions):
            count = math.ceil(len(block) / questionnaire.page_size)
            edges = [block[0] + math.ceil(len(block) * page / count) for page in range(count + 1)]
            pages.extend(range(start, stop) for start, stop in pairwise(edges))
    return pages


def _page_kind(question: Question) -> str:
    if is_statement(question):
        return "statement"
    return question.role if question.role in (Role.DEMOGRAPHIC, Role.TEXT) else "choice"


def _split_at_conditions(slots: list[int], questions: tuple[Question, ...]) -> list[list[int]]:
    """Without JavaScript, a condition can only look at an earlier page."""
    blocks: list[list[int]] = [[]]
    for slot in slots:
        condition = questions[slot].show_if
        if condition and any(questions[other].key == condition.key for other in blocks[-1]):
            blocks.append([])
        blocks[-1].append(slot)
    return blocks
