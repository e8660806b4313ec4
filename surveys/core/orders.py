"""The orders of `paging` for many people at once, a row for each seed."""

import numpy as np

from surveys.core.paging import options_are_shuffled, shuffle_key, shuffled_positions
from surveys.core.questionnaire import Questionnaire


def shown_places(questionnaire: Questionnaire, seeds: np.ndarray) -> np.ndarray:
    """Where each question was shown, counted from 0."""
    places = np.tile(np.arange(len(questionnaire.questions)), (len(seeds), 1))
    slots = np.array(shuffled_positions(questionnaire), dtype=np.int64)
    keys = shuffle_key(seeds[:, None].astype(np.uint32), slots.astype(np.uint32))
    np.put_along_axis(places, slots[keys.argsort(axis=1, kind="stable")], slots, axis=1)
    return places


def option_orders(questionnaire: Questionnaire, position: int, seeds: np.ndarray) -> np.ndarray:
    """Indices into the question's options, from top to bottom."""
    question = questionnaire.questions[position]
    if not options_are_shuffled(questionnaire, question):
        return np.tile(np.arange(len(question.options)), (len(seeds), 1))
    codes = np.array([option.code for option in question.options], dtype=np.uint64)
    last = np.array([option.declines << 32 for option in question.options], dtype=np.uint64)
    own_seeds = shuffle_key(seeds[:, None].astype(np.uint64), position)
    return (last + shuffle_key(own_seeds, codes)).argsort(axis=1, kind="stable")
