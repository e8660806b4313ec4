"""The orders of `surveys.core.paging`, for many people at once."""

import numpy as np

from surveys.core.paging import options_are_shuffled
from surveys.core.questionnaire import Questionnaire
from surveys.core.shuffling import Node, shuffle_key, shuffle_tree


def shown_places(questionnaire: Questionnaire, seeds: np.ndarray) -> np.ndarray:
    """`paging.shown_order` for many seeds: where each question was shown, counted from 0."""
    places = np.tile(np.arange(len(questionnaire.questions), dtype=np.int32), (len(seeds), 1))
    _add_moves(places, shuffle_tree(questionnaire), seeds[:, None].astype(np.uint32))
    return places


def _add_moves(places: np.ndarray, node: Node, seeds: np.ndarray) -> None:
    """Move each question by as much as its part of `node` moves, and then within that part."""
    if node.salts:
        slots = np.array(list(node.salts), dtype=np.int32)
        keys = shuffle_key(seeds, np.array(list(node.salts.values()), dtype=np.uint32))
        order = np.tile(np.arange(len(node.children), dtype=np.int32), (len(seeds), 1))
        order[:, slots] = slots[keys.argsort(axis=1, kind="stable")]
        sizes = np.array([len(child.positions) for child in node.children], dtype=np.int32)
        ends = np.empty_like(order)
        np.put_along_axis(ends, order, sizes[order].cumsum(axis=1, dtype=np.int32), axis=1)
        moves = np.repeat(ends - sizes.cumsum(dtype=np.int32), sizes, axis=1)
        places[:, node.positions.start : node.positions.stop] += moves
    for child in node.children:
        if not child.is_fixed:
            _add_moves(places, child, seeds)


def option_orders(questionnaire: Questionnaire, position: int, seeds: np.ndarray) -> np.ndarray:
    """`paging.option_order` for many seeds: indices into the options, from top to bottom."""
    question = questionnaire.questions[position]
    orders = np.tile(np.arange(len(question.options)), (len(seeds), 1))
    slots = np.flatnonzero([not option.pinned for option in question.options])
    if options_are_shuffled(questionnaire, question):
        codes = np.array([option.code for option in question.options], dtype=np.uint64)
        last = np.array([option.declines << 32 for option in question.options], dtype=np.uint64)
        own_seeds = shuffle_key(seeds[:, None].astype(np.uint64), position)
        keys = (last + shuffle_key(own_seeds, codes))[:, slots]
        orders[:, slots] = slots[keys.argsort(axis=1, kind="stable")]
    return orders
