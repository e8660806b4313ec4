"""Which questions share a page, and the order in which one person sees them."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.shuffling import Node, looks_at, shuffle_key, shuffle_tree


def shown_order(questionnaire: Questionnaire, seed: int) -> list[int]:
    """Positions of the questions, in the order that this seed shows them."""
    return list(shuffle_tree(questionnaire).order(seed))


def shuffled_positions(questionnaire: Questionnaire) -> list[int]:
    """The positions of the questions that change places within their section."""
    return [
        position
        for section, _ in shuffle_tree(questionnaire).sections()
        for index in section.salts
        for position in section.children[index].positions
    ]


def options_are_shuffled(questionnaire: Questionnaire, question: Question) -> bool:
    own = question.shuffle_options
    return (questionnaire.shuffle_options if own is None else own) and not question.ordered


def option_order(questionnaire: Questionnaire, position: int, seed: int) -> Sequence[Option]:
    """A question's options as this seed shows them. Scales keep their order; declining is last."""
    question = questionnaire.questions[position]
    if not options_are_shuffled(questionnaire, question):
        return question.options
    own_seed = shuffle_key(seed, position)
    drawn = iter(
        sorted(
            (option for option in question.options if not option.pinned),
            key=lambda option: (option.declines, shuffle_key(own_seed, option.code)),
        )
    )
    return [option if option.pinned else next(drawn) for option in question.options]


def is_statement(question: Question) -> bool:
    """Whether it is rated on the inventory's scale, as opposed to chosen from a list."""
    return question.ordered and question.role in (Role.ITEM, Role.REPEAT, Role.ATTENTION)


def page_slots(questionnaire: Questionnaire) -> list[range]:
    """Each page as a range of positions, before any shuffling. Page times are in this order."""
    return [
        range(section.children[page[0]].positions.start, section.children[page[-1]].positions.stop)
        for section, _ in shuffle_tree(questionnaire).sections()
        for page in section_pages(questionnaire, section)
    ]


def section_pages(questionnaire: Questionnaire, node: Node) -> list[list[int]]:
    """Each of a section's pages as indices into its blocks. The same for everyone."""
    firsts = [questionnaire.questions[block.positions.start] for block in node.children]
    own_size = node.section.page_size if node.section else None
    size = (questionnaire.page_size if own_size is None else own_size) or len(firsts)
    pages: list[list[int]] = []
    # Without sections, unlike questions are kept apart, since they share no instructions.
    runs = groupby(
        range(len(firsts)), lambda slot: "" if questionnaire.sections else page_kind(firsts[slot])
    )
    for _, run in runs:
        for slots in _split_at_breaks(questionnaire, node, list(run)):
            count = math.ceil(len(slots) / size)
            edges = [math.ceil(len(slots) * page / count) for page in range(count + 1)]
            pages.extend(slots[start:stop] for start, stop in pairwise(edges))
    return pages


def page_kind(question: Question) -> str:
    if is_statement(question):
        return "statement"
    return question.role if question.role in (Role.DEMOGRAPHIC, Role.TEXT) else "choice"


def _split_at_breaks(questionnaire: Questionnaire, node: Node, slots: list[int]) -> list[list[int]]:
    """Without JavaScript, a condition or a pipe can only look at an earlier page."""
    runs: list[list[int]] = [[]]
    on_page: set[str] = set()
    for slot in slots:
        positions = node.children[slot].positions
        first = questionnaire.questions[positions.start]
        if first.page_break or not first.on_page or on_page & looks_at(questionnaire, positions):
            runs.append([])
            on_page = set()
        if first.on_page:
            runs[-1].append(slot)
            on_page |= {questionnaire.questions[position].key for position in positions}
    return [run for run in runs if run]
