"""How stored answer codes are written out, and the codebook that explains them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from analysis.core.prediction.targets import Group
from analysis.exports.spss_codes import Answer, SpssCoding, spss_coding
from analysis.exports.table import Choices, Table, unique_names, variable_names
from analysis.prediction.data import current_merges
from surveys.core.codes import MAX_CODE
from surveys.core.questionnaire import Question, Role
from surveys.models import Study
from surveys.studies.queries import current_scoring, pooled_questionnaire

# Scripts rely on these two names, so a question with the same key gets a numbered column.
FIXED_COLUMNS = ("response_id", "status")
# Values that can be exported as numbers without changing their spelling, unlike 007 or 1.50.
PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}(\.\d{0,5}[1-9])?|-?0\.\d{0,3}[1-9]")


@dataclass(frozen=True)
class AnswerColumn:
    name: str
    question: Question
    merged: Sequence[Group]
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

    def cells(self, codes: np.ndarray) -> pa.Array:
        return self.cell_of_code.take(codes)


def answer_columns(study: Study, choices: Choices) -> list[AnswerColumn]:
    """A column for each closed question, in questionnaire order whatever order people saw."""
    questions = [q for q in pooled_questionnaire(study).questions if q.role is not Role.TEXT]
    merges = current_merges(study) if choices.fused else {}
    names = unique_names([question.key for question in questions], FIXED_COLUMNS)
    return [
        AnswerColumn(name, question, merges.get(question.key, ()), choices.labels)
        for name, question in zip(names, questions, strict=True)
    ]


def codebook_table(study: Study, choices: Choices) -> Table:
    columns = answer_columns(study, choices)
    variables = variable_names([*FIXED_COLUMNS, *(column.name for column in columns)])
    rows, scoring = [], current_scoring(study)
    for column, variable in zip(columns, variables[len(FIXED_COLUMNS) :], strict=True):
        question = column.question
        scales = scoring.scales_of(question.key)
        spss_codes = column.spss_coding.codes if column.spss_coding else {}
        rows += [
            {
                "key": column.name,
                "text": question.text,
                "code": answer.value,
                "label": answer.label,
                "treated_as_missing": answer.declines,
                "variable": variable,
                "role": question.role.value,
                "trait": scales[0].key if scales else "",
                "reverse_keyed": bool(scales) and question.key in scales[0].reversed,
                "ordered": question.ordered,
                "sensitive": question.sensitive,
                "topic": question.topic,
                "origin": question.origin,
                "points": answer.points,
                "scales": "|".join(scale.key for scale in scales),
                "reversed_in": "|".join(one.key for one in scales if question.key in one.reversed),
                "spss_code": spss_codes.get(answer.value),
            }
            for answer in column.answers
        ]
    table = pa.Table.from_pylist(rows)
    # A column of numbers that is empty throughout has no type yet.
    fields = (one.with_type(pa.float64()) if one.type == pa.null() else one for one in table.schema)
    return Table("codebook", iter([table.cast(pa.schema(fields))]))
