"""How stored answers are written out, a column at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from analysis.exports.spss_codes import Answer, SpssCoding, spss_coding
from analysis.exports.table import Choices, number_array, unique_names
from surveys.core.codes import MAX_CODE, NUMBER_GIVEN, UNANSWERED
from surveys.core.dataset import Dataset
from surveys.core.keys import DECLINES_SUFFIX
from surveys.core.kinds import Kind, Storage
from surveys.core.question import Question, Role
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

if TYPE_CHECKING:
    from analysis.core.prediction.targets import Group

# Scripts rely on these two names, so a question with the same key gets a numbered column.
FIXED_COLUMNS = ("response_id", "status")
# Values that can be exported as numbers without changing their spelling, unlike 007 or 1.50.
PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}(\.\d{0,5}[1-9])?|-?0\.\d{0,3}[1-9]")


@dataclass(frozen=True)
class Column:
    """As it stands, that of a free text, whose cells are stored apart from the answers."""

    name: str
    question: Question

    @property
    def text(self) -> str:
        return self.question.text

    @property
    def kind(self) -> str:
        return self.question.kind.value


class NumberColumn(Column):
    def cells(self, dataset: Dataset) -> pa.Array:
        return number_array(dataset.values(self.question.key))


@dataclass(frozen=True)
class AnswerColumn(Column):
    merged: Sequence["Group"]
    labels: bool

    @cached_property
    def meanings(self) -> dict[int, tuple[str, str]]:
        """The value and label of each code, after any fusion."""
        written = (
            one for one in self.question.options if one.code not in self.question.blank_codes
        )
        meanings = {option.code: (option.value, option.label) for option in written}
        for group in self.merged:
            codes = [code for code in group.codes if code in meanings]
            fused = ("+".join(meanings[code][0] for code in codes), group.name)
            meanings |= dict.fromkeys(codes, fused)
        return meanings

    @cached_property
    def cell_of_code(self) -> pa.Array:
        cells: list[str | None] = [None] * (max(self.meanings, default=MAX_CODE) + 1)
        for code, (value, label) in self.meanings.items():
            cells[code] = label if self.labels else value
        written = pa.array(cells, pa.string())
        given = [cell for cell in cells if cell is not None]
        if self.labels or not all(map(PLAIN_NUMBER.fullmatch, given)):
            return written
        return written.cast(pa.float64() if "." in "".join(given) else pa.int32())

    @property
    def is_ordered(self) -> bool:
        return self.question.ordered or self.question.role is Role.ITEM

    @cached_property
    def answers(self) -> list[Answer]:
        """One for each value that the column can hold. A fused group has no points."""
        points = self.question.points if self.is_ordered else {}
        fused = {code for group in self.merged if len(group.codes) > 1 for code in group.codes}
        declining = {option.code for option in self.question.options if option.declines}
        answers = (
            Answer(value, label, code in declining, None if code in fused else points.get(code))
            for code, (value, label) in self.meanings.items()
        )
        return list({answer.value: answer for answer in answers}.values())

    @cached_property
    def spss_coding(self) -> SpssCoding | None:
        """None for a column that stays text: words with no order and no option to declare."""
        needs_numbers = self.is_ordered or any(answer.declines for answer in self.answers)
        if self.labels or (self.cell_of_code.type == pa.string() and not needs_numbers):
            return None
        return spss_coding(self.answers, ordered=self.is_ordered)

    def cells(self, dataset: Dataset) -> pa.Array:
        return self.cell_of_code.take(number_array(dataset.column(self.question.key)))


class DeclinesColumn(AnswerColumn):
    """Why a number was not given. It stands apart, so that the number's own column is numeric."""

    @property
    def text(self) -> str:
        return f"{self.question.text} (no answer)"

    @property
    def kind(self) -> str:
        return Kind.CHOICE.value

    @cached_property
    def meanings(self) -> dict[int, tuple[str, str]]:
        blank = self.question.blank_codes
        return {o.code: (o.label, o.label) for o in self.question.options if o.code not in blank}

    @cached_property
    def spss_coding(self) -> None:
        """It stays text, because its every value would be missing."""

    def cells(self, dataset: Dataset) -> pa.Array:
        codes = dataset.column(self.question.key)
        return self.cell_of_code.take(np.where(codes == NUMBER_GIVEN, UNANSWERED, codes))


def answer_columns(study: Study, choices: Choices) -> list[Column]:
    """In questionnaire order, whatever order people saw. Texts come last, if they are wanted."""
    asked = pooled_questionnaire(study).questions
    questions = [one for one in asked if one.storage in (Storage.CODE, Storage.NUMBER)]
    questions += [one for one in asked if choices.texts and one.storage is Storage.TEXT]
    merges = {}
    if choices.fused:
        from analysis.prediction.data import current_merges  # slow to import

        merges = current_merges(study)
    names = unique_names([question.key for question in questions], FIXED_COLUMNS)
    columns: list[Column] = []
    for name, question in zip(names, questions, strict=True):
        if question.storage is Storage.CODE:
            merged = merges.get(question.key, ())
            columns.append(AnswerColumn(name, question, merged, choices.labels))
        else:
            columns.append((NumberColumn if question.is_number else Column)(name, question))
        if question.is_number and len(question.options) > len(question.blank_codes):
            (beside,) = unique_names([name + DECLINES_SUFFIX], [*names, *(c.name for c in columns)])
            columns.append(DeclinesColumn(beside, question, (), labels=True))
    return columns
