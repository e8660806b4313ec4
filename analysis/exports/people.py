"""Tables with rows for each response, read from the database a slice at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from django.db.models import QuerySet

from analysis.exports.answers import FIXED_COLUMNS, AnswerColumn, NumberColumn, answer_columns
from analysis.exports.table import SHOWN_MARK, Choices, Table, number_array, unique_names
from surveys.core.codes import UNANSWERED
from surveys.core.dataset import Dataset, stack_page_seconds
from surveys.core.scores import scale_scores
from surveys.models import Response, Study, TextSample
from surveys.studies import responses
from surveys.studies.datasets import load_with_fields
from surveys.studies.queries import asked_versions, pooled_questionnaire

CELLS_PER_CHUNK = 600_000
TIME = pa.timestamp("s", tz="UTC")
# Column name: the Response field behind it, and its type.
DESCRIPTORS = {
    "included": ("included", pa.bool_()),
    "source": ("source", pa.string()),
    "version": ("version__number", pa.int32()),
    "started_at": ("started_at", TIME),
    "finished_at": ("finished_at", TIME),
    "external_id": ("identity__external_id", pa.string()),
}
Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class Slice:
    dataset: Dataset
    fields: dict[str, Sequence[Any]]

    @cached_property
    def unfinished(self) -> np.ndarray:
        return np.array(self.fields["status"], dtype=object) != Response.Status.COMPLETE.value


def chosen_people(study: Study, choices: Choices) -> QuerySet[Response]:
    return responses.included(study) if choices.included_only else responses.with_answers(study)


def slices(
    study: Study, people: QuerySet[Response], *fields: str, width: int = 120
) -> Iterator[Slice]:
    """Query each slice separately, so a slow download holds no lock and omits later withdrawals."""
    size = max(CELLS_PER_CHUNK // max(width, 120), 1)
    ids = np.fromiter(people.order_by("id").values_list("id", flat=True).iterator(), np.int64)
    for part in np.array_split(ids, max(-(-len(ids) // size), 1)):
        bounds = (int(part[0]), int(part[-1])) if len(part) else (0, 0)
        yield Slice(*load_with_fields(study, people.filter(id__range=bounds), *fields))


def responses_table(study: Study, choices: Choices) -> Table:
    columns = answer_columns(study, choices)

    def answers(part: Slice) -> Columns:
        ids = part.dataset.response_ids.tolist()
        texts = _survey_texts(study, ids) if choices.texts else {}
        return {
            one.name: one.cells(part.dataset)
            if isinstance(one, AnswerColumn | NumberColumn)
            else pa.array([texts.get((pk, one.question.key)) for pk in ids], pa.string())
            for one in columns
        }

    def marked(part: Slice) -> Columns:
        marks = {SHOWN_MARK + one.name: was_shown(part, one.question.key) for one in columns}
        return answers(part) | marks

    described = ["included", "source", "version", "started_at", "finished_at"]
    kept = _kept_beside_ids(study) if choices.identified else []

    def chunks(measure: Callable[[Slice], Columns]) -> Iterator[pa.Table]:
        return per_response(study, choices, measure, described, ("key", "value"), kept=kept)

    if choices.long:
        return Table("responses", chunks(answers))
    coded = (one for one in columns if isinstance(one, AnswerColumn))
    versions = asked_versions(study)
    may_hide = len(versions) > 1 or versions[0].has_flow
    return Table(
        "responses",
        chunks(answers),
        column_labels={one.name: one.text for one in columns},
        spss_codings={one.name: one.spss_coding for one in coded if one.spss_coding},
        marked_chunks=chunks(marked) if may_hide and not choices.labels else None,
    )


def was_shown(part: Slice, key: str) -> pa.Array:
    """Empty where someone who did not finish may never have got that far."""
    shown = part.dataset.shown_in([part.dataset.questionnaire.question(key)])[:, 0]
    return pa.array(shown, mask=shown & part.unfinished & (part.dataset.column(key) == UNANSWERED))


def _survey_texts(study: Study, ids: list[int]) -> dict[tuple[int, str], str]:
    """By response and key, without those that were added after finishing."""
    bounds = min(ids, default=0), max(ids, default=0)
    near = TextSample.objects.filter(response__study=study, response__id__range=bounds, number=0)
    rows = near.values_list("response_id", "question_key", "text")
    return {(pk, key): text for pk, key, text in rows}


def _kept_beside_ids(study: Study) -> list[str]:
    """The names of an import's kept columns, and of a panel's other parameters."""
    details = study.identities.order_by("id").values_list("details", flat=True)
    return list(dict.fromkeys(name for each in details.iterator() for name in each))


def _kept_cells(study: Study, part: Slice, kept: Sequence[str]) -> list[pa.Array]:
    ids = part.dataset.response_ids.tolist()
    near = study.identities.filter(response__id__range=(min(ids, default=0), max(ids, default=0)))
    details = dict(near.values_list("response_id", "details"))
    return [
        pa.array([details.get(pk, {}).get(name) or None for pk in ids], pa.string())
        for name in kept
    ]


def scores_table(study: Study, choices: Choices) -> Table:
    traits = pooled_questionnaire(study).scales
    names = unique_names([trait.key for trait in traits], FIXED_COLUMNS)

    def scores(part: Slice) -> Columns:
        by_key = scale_scores(part.dataset)
        return {n: number_array(by_key[t.key]) for n, t in zip(names, traits, strict=True)}

    chunks = per_response(study, choices, scores, ["included", "source"], ("trait", "score"))
    return Table("scores", chunks, {n: t.name for n, t in zip(names, traits, strict=True)})


def times_table(study: Study, choices: Choices) -> Table:
    packed = responses.with_answers(study).values_list("page_seconds", flat=True)
    pages = max(map(len, packed.iterator()), default=0) // 4

    def times(part: Slice) -> Columns:
        seconds = np.full((len(part.dataset), pages), np.nan)
        known = stack_page_seconds(part.fields["page_seconds"])[:, :pages]
        seconds[:, : known.shape[1]] = known.round(3)
        return {f"page_{page + 1}": number_array(seconds[:, page]) for page in range(pages)}

    described = ["source", "version"]
    return Table(
        "times",
        per_response(study, choices, times, described, ("page", "seconds"), "page_seconds"),
    )


def texts_table(study: Study, choices: Choices) -> Table:
    fields = {
        "response_id": ("response_id", pa.int64()),
        "source": ("response__source", pa.string()),
        "key": ("question_key", pa.string()),
        "number": ("number", pa.int32()),
        "written_at": ("written_at", TIME),
        "text": ("text", pa.string()),
    }
    if choices.identified:
        fields["external_id"] = ("response__identity__external_id", pa.string())
    texts = TextSample.objects.filter(response__in=chosen_people(study, choices)).order_by("id")

    def chunks() -> Iterator[pa.Table]:
        last_id, size = 0, 500
        while True:
            names = (field for field, _ in fields.values())
            rows = list(texts.filter(id__gt=last_id).values("id", *names)[:size])
            yield pa.table(
                {
                    name: pa.array([row[field] for row in rows], kind)
                    for name, (field, kind) in fields.items()
                }
            )
            if len(rows) < size:
                return
            last_id = rows[-1]["id"]

    return Table("texts", chunks())


def per_response(
    study: Study,
    choices: Choices,
    measure: Callable[[Slice], Columns],
    described: list[str],
    long_names: tuple[str, str],
    *fields: str,
    kept: Sequence[str] = (),
) -> Iterator[pa.Table]:
    described = [*described, *["external_id"] * choices.identified]
    fields = ("status", *(DESCRIPTORS[name][0] for name in described), *fields)
    # The long layout repeats the descriptors for every question, so a chunk holds fewer people.
    width = len(pooled_questionnaire(study).questions) * (8 if choices.long else 1)
    for part in slices(study, chosen_people(study, choices), *fields, width=width):
        measured = measure(part)
        columns = {
            "response_id": number_array(part.dataset.response_ids),
            "status": pa.array(part.fields["status"], pa.string()),
        }
        names = described if choices.long else unique_names(described, measured)
        for name, (field, kind) in zip(names, map(DESCRIPTORS.__getitem__, described), strict=True):
            columns[name] = pa.array(part.fields[field], kind)
        if kept:
            names = unique_names(kept, [*columns, *(long_names if choices.long else measured)])
            columns |= dict(zip(names, _kept_cells(study, part, kept), strict=True))
        yield (
            _lengthen(columns, measured, *long_names)
            if choices.long
            else pa.table(columns | measured)
        )


def _lengthen(people: Columns, measured: Columns, key_name: str, value_name: str) -> pa.Table:
    """One row per person and measure, person by person."""
    kinds = {column.type for column in measured.values()}
    kind = pa.string() if pa.string() in kinds else kinds.pop() if len(kinds) == 1 else pa.float64()
    count = len(people["response_id"])
    person, measure = np.indices((count, len(measured))).reshape(2, -1)
    values = pa.chunked_array([column.cast(kind) for column in measured.values()], kind)
    return (
        pa.table(people)
        .take(person)
        .append_column(key_name, pa.array(list(measured), pa.string()).take(measure))
        .append_column(value_name, values.take(measure * count + person))
    )
