"""Matrices with a row per person: answers, what each one was shown, and page times."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

import numpy as np

from surveys.core.codes import (
    MAX_CODE,
    NUMBER_BYTES,
    NUMBER_DTYPE,
    NUMBER_GIVEN,
    PAGE_SECONDS_DTYPE,
    UNANSWERED,
)
from surveys.core.flow import Flow
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.shuffling import shuffle_key, shuffle_tree


@dataclass(frozen=True)
class Dataset:
    """`codes` is uint8 (people, questions), in the questionnaire's order; 0 is unanswered."""

    questionnaire: Questionnaire
    response_ids: np.ndarray
    codes: np.ndarray
    # Like `codes`: whether each person was shown the question. None if everyone was shown all.
    shown: np.ndarray | None = None
    # The answers to the questions that are numbers, by key. NaN is missing.
    numbers: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.response_ids)

    def take(self, rows: np.ndarray | slice) -> "Dataset":
        shown = None if self.shown is None else self.shown[rows]
        numbers = {key: values[rows] for key, values in self.numbers.items()}
        return Dataset(
            self.questionnaire, self.response_ids[rows], self.codes[rows], shown, numbers
        )

    def count_shown(self, questions: Sequence[Question]) -> np.ndarray:
        """How many of these questions each person was shown."""
        if self.shown is None:
            return np.full(len(self), len(questions))
        return self.shown_in(questions).sum(axis=1)

    def shown_in(self, questions: Sequence[Question]) -> np.ndarray:
        """(people, questions): whether each person was shown each of these."""
        if self.shown is None:
            return np.ones((len(self), len(questions)), dtype=bool)
        return self.shown[:, [self.questionnaire.positions[q.key] for q in questions]]

    def column(self, key: str) -> np.ndarray:
        return self.codes[:, self.questionnaire.positions[key]]

    def values(self, key: str) -> np.ndarray:
        """A number's answers, or a choice's points. NaN is missing."""
        question = self.questionnaire.question(key)
        return self.numbers[key] if question.is_number else self.points([question])[:, 0]

    def points(self, questions: Sequence[Question], dtype: type = np.float64) -> np.ndarray:
        """Answers as numbers, (people, questions), before reverse keying. NaN is missing."""
        points: np.ndarray = np.empty((len(questions), len(self)), dtype=dtype)
        for row, question in zip(points, questions, strict=True):
            row[:] = _points_by_code(*question.points.items())[self.column(question.key)]
        return points.T

    def item_points(self, dtype: type = np.float64) -> np.ndarray:
        return self.points(self.questionnaire.with_role(Role.ITEM), dtype)


@lru_cache(maxsize=256)
def _points_by_code(*worth: tuple[int, float]) -> np.ndarray:
    """Most items share their steps, and for one person this costs more than the look-up."""
    lookup = np.full(MAX_CODE + 1, np.nan)
    for code, points in worth:
        lookup[code] = points
    return lookup


def read_answers(
    version: Questionnaire, ids: np.ndarray, answers: Sequence[bytes], not_shown: Sequence[bytes]
) -> Dataset:
    """The stored answers of people who took one version."""
    stored = stack_answers(answers, version.answer_bytes)
    codes, numbers = _split(version, stored)
    return Dataset(version, ids, codes, _shown(version, stored, not_shown), numbers)


def unpack_answers(
    version: Questionnaire, answers: Sequence[bytes]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The codes and numbers of a `Dataset`, without working out what was shown."""
    return _split(version, stack_answers(answers, version.answer_bytes))


def _split(version: Questionnaire, stored: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    codes = stored[:, : len(version.questions)]
    floats = np.ascontiguousarray(stored[:, len(version.questions) :]).view(NUMBER_DTYPE)
    numbers = {
        version.questions[position].key: np.where(codes[:, position] == NUMBER_GIVEN, row, np.nan)
        for position, row in zip(version.number_offsets, floats.T, strict=True)
    }
    return codes, numbers


def pack_answers(
    version: Questionnaire, codes: np.ndarray, numbers: Mapping[str, np.ndarray]
) -> np.ndarray:
    """The reverse of `unpack_answers`: uint8, with each person's stored answers in a row."""
    if not version.number_offsets:
        return np.ascontiguousarray(codes)
    floats = np.zeros((len(codes), len(version.number_offsets)), dtype=NUMBER_DTYPE)
    for column, question in zip(floats.T, version.numbers(), strict=True):
        column[:] = np.nan_to_num(numbers.get(question.key, 0))
    return np.ascontiguousarray(np.hstack([codes, floats.view(np.uint8)]))


def _shown(
    version: Questionnaire, stored: np.ndarray, not_shown: Sequence[bytes]
) -> np.ndarray | None:
    if not version.has_flow:
        return None
    count = len(version.questions)
    is_known = np.fromiter(map(bool, not_shown), dtype=bool, count=len(not_shown))
    shown = np.empty((len(stored), count), dtype=bool)
    shown[is_known] = ~unpack_flags(version, not_shown)[:, :count]
    shown[~is_known] = _conditions_met(version, stored[~is_known])
    return shown


def unpack_flags(version: Questionnaire, not_shown: Iterable[bytes]) -> np.ndarray:
    """(people, bits) of `Flow.not_shown`. Those for whom it is empty get no row."""
    packed = np.frombuffer(b"".join(not_shown), dtype=np.uint8).reshape(-1, version.flag_bytes)
    return np.unpackbits(packed, axis=1, bitorder="little").view(bool)


def _conditions_met(version: Questionnaire, stored: np.ndarray) -> np.ndarray:
    """Stands in for what was shown where that was not recorded, as for imported people."""
    deciding = [version.positions[key] for key in version.deciding_keys]
    offsets = [version.number_offsets[p] for p in deciding if p in version.number_offsets]
    columns = [*deciding, *(start + byte for start in offsets for byte in range(NUMBER_BYTES))]
    # Few patterns of deciding answers occur, so the flow is followed once for each.
    _, examples, pattern = np.unique(
        stored[:, columns or [0]], axis=0, return_index=True, return_inverse=True
    )
    tree, met = shuffle_tree(version), np.ones((len(examples), len(version.questions)), dtype=bool)
    for row, example in zip(met, examples, strict=True):
        row[list(Flow(version, tree, None, stored[example].tobytes(), {}).hidden)] = False
    # A file from another tool may hold an answer although its condition is not met.
    return np.asarray(met[pattern] | (stored[:, : len(version.questions)] != UNANSWERED))


def comparable(
    version: Questionnaire, codes: np.ndarray, numbers: dict[str, np.ndarray], keys: list[str]
) -> np.ndarray:
    """These keys' codes, with each number hashed to one, so that it tells rows apart."""
    codes = codes.take([version.positions[key] for key in keys], axis=1)
    for place, key in enumerate(keys):
        if key in numbers:
            given = ~np.isnan(numbers[key])
            bits = (numbers[key][given] + 0.0).view(np.uint64)
            codes[given, place] = shuffle_key(bits ^ (bits >> 32), 0) % MAX_CODE + 1
    return codes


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
