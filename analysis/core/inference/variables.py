"""A dataset as the named variables that analyses use."""

import difflib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial

import numpy as np

from surveys.core.codes import MAX_CODE, written
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.kinds import Kind, Storage
from surveys.core.labels import shorten
from surveys.core.question import IMPORTED, Option, Question, Role
from surveys.core.scores import score_of
from surveys.core.scoring import Purpose, Scale

# Codes and ratings are few, and start low. Any other list of numbers, such as ages, is a number.
MOST_CODES = 12
HIGHEST_FIRST_CODE = 9


class Measure(StrEnum):
    SCALE = "scale"
    NUMBER = "number"
    ORDERED = "ordered"
    CATEGORY = "category"
    CONDITION = "condition"


@dataclass(frozen=True)
class Variable:
    key: str
    name: str
    measure: Measure
    source: Scale | Question
    read: Callable[[], np.ndarray]
    # A choice's answers, in order, by the value that stands for each.
    labels: Mapping[float, str]
    # Another has the same name, as when each condition asks the same question.
    has_namesake: bool = False

    @cached_property
    def values(self) -> np.ndarray:
        """A float for each person: a score, a number, a choice's points or a category's place.

        NaN is missing, as is an answer like "Prefer not to say".
        """
        return self.read()

    @property
    def is_numeric(self) -> bool:
        """Whether it is a scale's score or a number."""
        return self.measure in (Measure.SCALE, Measure.NUMBER)

    @property
    def is_categorical(self) -> bool:
        """An ordered choice counts as its points, unless it has only two."""
        return not self.is_numeric and (self.measure is not Measure.ORDERED or len(self.labels) < 3)

    @property
    def is_background(self) -> bool:
        if isinstance(self.source, Scale):
            return self.source.purpose is Purpose.BACKGROUND
        return self.source.role is Role.DEMOGRAPHIC

    @property
    def predicts_as_categories(self) -> bool:
        """A few imported background codes do too: a file's 1, 2 and 3 may stand for genders."""
        is_imported = isinstance(self.source, Question) and self.source.origin == IMPORTED
        are_codes = not self.is_numeric and len(self.labels.keys() - {0}) <= MOST_CODES
        return self.is_categorical or (is_imported and self.is_background and are_codes)

    def label_of(self, value: float) -> str:
        return self.labels.get(value) or written(value)


class Variables(dict[str, Variable]):
    def __missing__(self, key: str) -> Variable:
        close = difflib.get_close_matches(key, self, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"This study has no scale, number or choice {shorten(key)!r}.{hint}")


def variables_of(dataset: Dataset) -> Variables:
    """The scales, then the questions in their order. Values are worked out on first use."""
    questionnaire = dataset.questionnaire
    found = Variables({scale.key: variable_of(dataset, scale) for scale in questionnaire.scales})
    for question in questionnaire.questions:
        if question.storage in (Storage.CODE, Storage.NUMBER):
            key = f"{question.key} (question)" if question.key in found else question.key
            found[key] = variable_of(dataset, question, key)
    uses = Counter(one.name for one in found.values())
    found |= {
        key: replace(one, has_namesake=True) for key, one in found.items() if uses[one.name] > 1
    }
    return found


def variable_of(dataset: Dataset, source: Scale | Question, key: str = "") -> Variable:
    key = key or source.key
    if isinstance(source, Scale):
        read = partial(score_of, dataset, source)
        return Variable(key, source.name or key, Measure.SCALE, source, read, {})
    measure = _measure_of(source)
    if measure in (Measure.NUMBER, Measure.ORDERED):
        read, worth = partial(dataset.values, source.key), source.points
    else:
        worth = {one.code: float(at) for at, one in enumerate(_in_coding_order(source))}
        read = partial(_looked_up, dataset.column(source.key), worth)
    labels: dict[float, str] = {}
    for code, value in sorted(worth.items(), key=lambda pair: pair[1]):
        # Two options may be worth the same.
        labels[value] = " / ".join(filter(None, (labels.get(value), source.labels[code])))
    return Variable(key, dataset.questionnaire.full_text(source), measure, source, read, labels)


def is_yes(label: str) -> bool:
    return label.casefold() == "yes"


def _in_coding_order(question: Question) -> list[Option]:
    """Of two answers, "Yes" is the 1, so that every analysis gives it the same sign."""
    options = list(question.substantive_options)
    if question.role is Role.ITEM:
        # An item has points even without an order, and exports give them.
        return sorted(options, key=lambda one: question.points[one.code])
    return options[::-1] if len(options) == 2 and is_yes(options[0].label) else options


def _measure_of(question: Question) -> Measure:
    if question.is_number:
        return Measure.NUMBER
    if question.kind is Kind.ASSIGNMENT:
        return Measure.CONDITION
    if not question.ordered:
        return Measure.CATEGORY
    spelt = (question.labels[code] == written(value) for code, value in question.points.items())
    values = set(question.points.values())
    are_codes = len(values - {0}) <= MOST_CODES and min(values, default=0) <= HIGHEST_FIRST_CODE
    is_number = all(spelt) and not are_codes and question.role is not Role.ITEM
    return Measure.NUMBER if is_number else Measure.ORDERED


def _looked_up(codes: np.ndarray, worth: Mapping[int, float]) -> np.ndarray:
    lookup = np.full(MAX_CODE + 1, np.nan)
    lookup[list(worth)] = list(worth.values())
    return lookup[codes]
