"""The codebook, which says what each exported column and code means."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from analysis.exports.answers import FIXED_COLUMNS, AnswerColumn, Column, answer_columns
from analysis.exports.table import Choices, Table, variable_names
from surveys.core.conditions import Condition
from surveys.core.describing import describe
from surveys.core.plain import plain_text, plainly
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.sections import Section
from surveys.models import Study
from surveys.studies.queries import asked_versions, current_scoring

NO_OPTION = {"code": "", "label": "", "treated_as_missing": False}
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("key", "text", "code", "label")),
        ("treated_as_missing", pa.bool_()),
        *((name, pa.string()) for name in ("variable", "role", "trait")),
        *((name, pa.bool_()) for name in ("reverse_keyed", "ordered", "sensitive")),
        *((name, pa.string()) for name in ("topic", "origin")),
        ("points", pa.float64()),
        *((name, pa.string()) for name in ("scales", "reversed_in")),
        ("spss_code", pa.float64()),
        ("kind", pa.string()),
        *((name, pa.float64()) for name in ("minimum", "maximum")),
        *((name, pa.string()) for name in ("unit", "group", "group_kind", "group_text")),
        *((name, pa.string()) for name in ("section", "shown_if", "option_if")),
    ]
)


def codebook_table(study: Study, choices: Choices) -> Table:
    """A row for each option, and one for each column that holds numbers or texts."""
    columns = answer_columns(study, choices)
    variables = variable_names([*FIXED_COLUMNS, *(column.name for column in columns)])
    rows, scoring = [], current_scoring(study)
    # Each question is described as in the last version that had it.
    places = dict(place for version in asked_versions(study) for place in _places(version))
    for column, variable in zip(columns, variables[len(FIXED_COLUMNS) :], strict=True):
        place, conditions = places[column.question.key]
        about = {"variable": variable, **_about(column, scoring), **place}
        rows += [about | option for option in _options(column, conditions) or [NO_OPTION]]
    return Table("codebook", iter([pa.Table.from_pylist(rows, SCHEMA)]))


def _about(column: Column, scoring: Scoring) -> dict[str, Any]:
    question = column.question
    scales = scoring.scales_of(question.key)
    return {
        "key": column.name,
        "text": column.text,
        "role": question.role.value,
        "trait": scales[0].key if scales else "",
        "reverse_keyed": bool(scales) and question.key in scales[0].reversed,
        "ordered": question.ordered,
        "sensitive": question.sensitive,
        "topic": question.topic,
        "origin": question.origin,
        "scales": "|".join(scale.key for scale in scales),
        "reversed_in": "|".join(one.key for one in scales if question.key in one.reversed),
        "kind": column.kind,
        "minimum": question.minimum,
        "maximum": question.maximum,
        "unit": question.unit,
    }


def _options(column: Column, conditions: dict[str, str]) -> list[dict[str, Any]]:
    if not isinstance(column, AnswerColumn):
        return []
    spss_codes = column.spss_coding.codes if column.spss_coding else {}
    return [
        {
            "code": answer.value,
            "label": answer.label,
            "treated_as_missing": answer.declines,
            "points": answer.points,
            "spss_code": spss_codes.get(answer.value),
            "option_if": conditions.get(answer.value, ""),
        }
        for answer in column.answers
    ]


def _places(version: Questionnaire) -> Iterator[tuple[str, tuple[dict[str, str], dict[str, str]]]]:
    """By key: where a question stands, and by an option's value, the condition for that."""
    plain = plainly(version)
    endings: list[str] = []
    for section, positions in version.section_runs:
        for question in version.questions[positions.start : positions.stop]:
            group = version.group_of(question)
            place = {
                "group": question.group,
                "group_kind": group.kind.value if group else "",
                "group_text": plain_text(group.text, version.markdown) if group else "",
                "section": question.section,
                "shown_if": "; and ".join([*_conditions(plain, section, question), *endings]),
            }
            options = {o.value: describe(o.when, plain) for o in question.options if o.when}
            yield question.key, (place, options)
        if section.ends:
            endings = ["the survey had not ended early"]


def _conditions(version: Questionnaire, section: Section, question: Question) -> Iterator[str]:
    group = version.group_of(question)
    conditions: list[Condition | None] = [section.show_if, group.show_if if group else None]
    for condition in filter(None, (*conditions, question.show_if, question.box_for)):
        yield describe(condition, version)
    for randomiser in version.randomisers:
        if randomiser.subset and section.key in randomiser.sections:
            yield f"its section was drawn ({randomiser.subset} of {len(randomiser.arms)} arms)"
    if section.subset and question.on_page and not question.pinned:
        yield f"it was among the {section.subset} drawn from its section"
