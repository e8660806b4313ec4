"""Matrices with a row per person: answers, page times, and the order that each one saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from surveys.core.codes import MAX_CODE, PAGE_SECONDS_DTYPE, UNANSWERED
from surveys.core.paging import options_are_shuffled, shuffle_key, shuffled_positions
from surveys.core.questionnaire import Question, Questionnaire, Role


@dataclass(frozen=True)
class Dataset:
    """`codes` is uint8 (people, questions), in the questionnaire's order; 0 is unanswered."""

    questionnaire: Questionnaire
    response_ids: np.ndarray
    codes: np.ndarray
    # Like `codes`: whether each person was shown the question. None if everyone was shown all.
    shown: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.response_ids)

    def take(self, rows: np.ndarray | slice) -> "Dataset":
        shown = None if self.shown is None else self.shown[rows]
        return Dataset(self.questionnaire, self.response_ids[rows], self.codes[rows], shown)

    def count_shown(self, questions: Sequence[Question]) -> np.ndarray:
        """How many of these questions each person was shown."""
        if self.shown is None:
            return np.full(len(self), len(questions))
        return self.shown[:, [self.questionnaire.positions[q.key] for q in questions]].sum(axis=1)

    def column(self, key: str) -> np.ndarray:
        return self.codes[:, self.questionnaire.positions[key]]

    def points(self, questions: Sequence[Question], dtype: type = np.float64) -> np.ndarray:
        """Answers as numbers, (people, questions), before reverse keying. NaN is missing."""
        points: np.ndarray = np.empty((len(questions), len(self)), dtype=dtype)
        for row, question in zip(points, questions, strict=True):
            lookup = np.full(MAX_CODE + 1, np.nan)
            lookup[list(question.points)] = list(question.points.values())
            row[:] = lookup[self.column(question.key)]
        return points.T

    def item_points(self, dtype: type = np.float64) -> np.ndarray:
        return self.points(self.questionnaire.with_role(Role.ITEM), dtype)


def shown_questions(questionnaire: Questionnaire, codes: np.ndarray) -> np.ndarray | None:
    """Whose answers meet each question's condition, in one version. None if there are none."""
    if not any(question.show_if for question in questionnaire.questions):
        return None
    shown = np.ones(codes.shape, dtype=bool)
    for position, question in enumerate(questionnaire.questions):
        if condition := question.show_if:
            decider = questionnaire.positions[condition.key]
            met = shown[:, decider] & np.isin(codes[:, decider], condition.codes)
            # A file from another tool may hold an answer although the condition is not met.
            shown[:, position] = met | (codes[:, position] != UNANSWERED)
    return shown


def without_missing_codes(codes: np.ndarray, questions: Sequence[Question]) -> np.ndarray:
    """`codes`, which is (people, questions), with imported missing codes as unanswered."""
    if not any(question.blank_codes for question in questions):
        return codes
    blanked = codes.copy()
    # One pass for each question's first missing code, one for its second, and so on.
    for blanks in zip_longest(*(one.blank_codes for one in questions), fillvalue=UNANSWERED):
        blanked *= codes != np.array(blanks, dtype=np.uint8)
    return blanked


def stack_answers(answers: Sequence[bytes], width: int) -> np.ndarray:
    return np.frombuffer(b"".join(answers), dtype=np.uint8).reshape(len(answers), width)


def stack_page_seconds(packed: Sequence[bytes]) -> np.ndarray:
    """Page times as (people, pages), NaN where a person has none."""
    lengths = np.fromiter(map(len, packed), dtype=np.intp, count=len(packed)) // 4
    seconds = np.full((len(packed), lengths.max(initial=0)), np.nan)
    has_time = np.arange(seconds.shape[1]) < lengths[:, None]
    seconds[has_time] = np.frombuffer(b"".join(packed), dtype=PAGE_SECONDS_DTYPE)
    return seconds


def shown_places(questionnaire: Questionnaire, seeds: np.ndarray) -> np.ndarray:
    """`paging.shown_order` for many seeds: where each question was shown, counted from 0."""
    places = np.tile(np.arange(len(questionnaire.questions)), (len(seeds), 1))
    slots = np.array(shuffled_positions(questionnaire), dtype=np.int64)
    keys = shuffle_key(seeds[:, None].astype(np.uint32), slots.astype(np.uint32))
    np.put_along_axis(places, slots[keys.argsort(axis=1, kind="stable")], slots, axis=1)
    return places


def option_orders(questionnaire: Questionnaire, position: int, seeds: np.ndarray) -> np.ndarray:
    """`paging.option_order` for many seeds: indices into the options, from top to bottom."""
    question = questionnaire.questions[position]
    if not options_are_shuffled(questionnaire, question):
        return np.tile(np.arange(len(question.options)), (len(seeds), 1))
    codes = np.array([option.code for option in question.options], dtype=np.uint64)
    last = np.array([option.declines << 32 for option in question.options], dtype=np.uint64)
    own_seeds = shuffle_key(seeds[:, None].astype(np.uint64), position)
    return (last + shuffle_key(own_seeds, codes)).argsort(axis=1, kind="stable")
