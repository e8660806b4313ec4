"""Storing the people of a converted table."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import Max

from surveys.core.codes import number_at, with_answers, with_numbers
from surveys.core.importing.conversion import Batch
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire, scored
from surveys.models import Identity, Response, Study, TextSample, Version
from surveys.studies import staging
from surveys.studies.bulk import insert_rows, stored_json, stored_rows
from surveys.studies.inclusion import judged_columns, mark_complete


class NewResponses:
    """A batch's rows that are new to the study."""

    def __init__(self, batch: Batch, rows: np.ndarray, study: Study | None) -> None:
        self.batch, self.rows, self.study = batch, rows, study
        self.scored = scored(batch.questionnaire)

    def __len__(self) -> int:
        return len(self.rows)

    def insert(self, version: Version) -> None:
        """Call in a transaction that holds the study's lock."""
        before = Response.objects.aggregate(last=Max("id"))["last"] or 0
        for start in range(0, len(self), staging.MANY_PEOPLE):
            columns = self._columns(self.rows[start : start + staging.MANY_PEOPLE])
            _insert_responses(columns, version.study_id, version)
        if self.batch.ids or self.batch.texts:
            added = Response.objects.filter(pk__gt=before, version=version, token=None)
            ids = list(added.order_by("id").values_list("id", flat=True))
            self._insert_ids_and_texts(self.rows, ids, version.study_id)

    def inserting(self, ids: range, study_id: int, version: Version) -> Iterator[None]:
        """As `insert`, in steps and under reserved IDs."""
        for step in staging.steps_through(len(self)):
            columns = self._columns(self.rows[step])
            _insert_responses({"id": ids[step], **columns}, study_id, version)
            self._insert_ids_and_texts(self.rows[step], list(ids[step]), study_id)
            yield

    def _columns(self, rows: np.ndarray) -> dict[str, Sequence[Any]]:
        """Made only as they are stored, since they take several times the batch's memory."""
        batch, study = self.batch, self.study
        complete = batch.statuses[rows] == Response.Status.COMPLETE
        source = np.where(batch.simulated[rows], "simulated", "imported")
        columns: dict[str, Sequence[Any]] = {
            "answers": stored_rows(batch.answers[rows]),
            "page_seconds": stored_rows(batch.page_seconds[rows]),
            "status": batch.statuses[rows].tolist(),
            "source": source.tolist(),
            "included": complete.tolist(),
            "started_at": _stored_moments(batch.started[rows]),
            "finished_at": _stored_moments(batch.finished[rows], mask=~complete),
        }
        if study and batch.questionnaire.with_role(Role.ATTENTION, Role.REPEAT):
            people = zip(columns["answers"], complete, strict=True)
            columns |= judged_columns(people, study=study, questionnaire=self.scored)
        included = np.array(columns["included"], dtype=bool)
        if (excluded := batch.excluded[rows] & included).any():
            columns["included"] = (included & ~excluded).tolist()
            columns["review"] = np.where(excluded, Response.Review.EXCLUDE, "").tolist()
            columns["review_note"] = np.where(excluded, batch.exclusion_reason, "").tolist()
        return columns

    def _insert_ids_and_texts(self, rows: np.ndarray, ids: list[int], study_id: int) -> None:
        if self.batch.ids:
            insert_rows(Identity, self._identities(rows, ids), study_id=study_id)
        for key, texts in self.batch.texts.items():
            written = _filled({"response_id": ids, "text": _at(rows, texts)}, "text")
            insert_rows(TextSample, written, question_key=key)

    def _identities(self, rows: np.ndarray, ids: list[int]) -> dict[str, list[Any]]:
        columns = {"response_id": ids, "external_id": _at(rows, self.batch.ids)}
        if details := self.batch.details:
            people = zip(*(_at(rows, values) for values in details.values()), strict=True)
            each = (dict(zip(details, person, strict=True)) for person in people)
            columns["details"] = stored_json(each)
        return _filled(columns, "external_id")


def finish_partials(batch: Batch, response_ids: Mapping[int, int], version: Version) -> None:
    """Complete the responses that were partial in an earlier file. The mapping is by row."""
    questionnaires = {each.pk: each.questionnaire for each in version.study.versions.all()}
    stored = Response.objects.filter(status=Response.Status.PARTIAL).in_bulk(response_ids.values())
    read = scored(batch.questionnaire)
    for row, response_id in response_ids.items():
        if (response := stored.get(response_id)) is None:
            continue
        earlier = questionnaires[response.version_id]
        response.answers = _with_earlier_answers(batch, row, earlier, bytes(response.answers))
        response.version, response.not_shown = version, b""
        response.page_seconds = batch.page_seconds[row].tobytes() or response.page_seconds
        finished = batch.finished[row].item()
        response.finished_at = finished and finished.replace(tzinfo=UTC)
        if batch.excluded[row]:
            response.review, response.review_note = Response.Review.EXCLUDE, batch.exclusion_reason
        mark_complete(response, study=version.study, questionnaire=read)
        response.save()
        for key, texts in batch.texts.items():
            if texts[row]:
                response.texts.update_or_create(
                    question_key=key, number=0, defaults={"text": texts[row]}
                )


def _insert_responses(columns: Mapping[str, Sequence[Any]], study: int, version: Version) -> None:
    insert_rows(Response, columns, study_id=study, version_id=version.pk, token=None, order_seed=0)


def _stored_moments(moments: np.ndarray, mask: np.ndarray | bool = False) -> list[str | None]:
    """As `bulk.stored_moments`, for an array in UTC."""
    if (mask := mask | np.isnat(moments)).all():
        return [None] * len(moments)
    texts = pa.array(moments, mask=mask).cast(pa.string())
    return pc.replace_substring(texts, ".000000", "").to_pylist()


def _at(rows: np.ndarray, values: Sequence[Any]) -> list[Any]:
    return [values[row] for row in rows.tolist()]


def _with_earlier_answers(batch: Batch, row: int, version: Questionnaire, stored: bytes) -> bytes:
    """A row's answers, with the stored ones where it has none."""
    answers, offsets = batch.answers[row].tobytes(), batch.questionnaire.number_offsets
    for key, before in version.positions.items():
        position = batch.questionnaire.positions.get(key)
        if position is not None and stored[before] and not batch.answered[row, position]:
            if position in offsets:
                number = number_at(stored, version.number_offsets, before)
                answers = with_numbers(answers, offsets, {position: number})
            answers = with_answers(answers, {position: stored[before]})
    return answers


def _filled(columns: dict[str, list[Any]], name: str) -> dict[str, list[Any]]:
    """Without the rows that are empty in one column."""
    if all(keep := columns[name]):
        return columns
    return {
        key: [value for value, kept in zip(values, keep, strict=True) if kept]
        for key, values in columns.items()
    }
