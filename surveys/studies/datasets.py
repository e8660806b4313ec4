"""Loading answers into matrices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from surveys.core.dataset import Dataset, read_answers, without_missing_codes
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.models import Response, Study, Version
from surveys.studies.queries import current_scoring, pool_versions, published_versions


def load_dataset(study: Study, responses: QuerySet[Response]) -> Dataset:
    """The answers of `responses` in the order of their ids, with versions pooled by key."""
    return load_with_fields(study, responses)[0]


def load_with_fields(
    study: Study, responses: QuerySet[Response], *fields: str
) -> tuple[Dataset, dict[str, Sequence[Any]]]:
    """Also return other columns, read in the same query so that their rows line up.

    They come as the database driver gives them: Django's converters would double the time.
    """
    names = ["id", "version_id", "answers", "not_shown", *fields]
    query = responses.order_by("id").values_list(*names).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        rows = cursor.fetchall()
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    ids, version_ids, answers, not_shown, *others = columns
    # Read after the rows, so that no row can belong to a version that is missing here.
    versions = published_versions(study) or list(study.versions.all())
    dataset = pool_answers(versions, current_scoring(study), ids, version_ids, answers, not_shown)
    return dataset, dict(zip(fields, others, strict=True))


def pool_answers(
    versions: Sequence[Version],
    scoring: Scoring,
    ids: Sequence[int],
    version_ids: Sequence[int],
    answers: Sequence[bytes],
    not_shown: Sequence[bytes],
) -> Dataset:
    return read_pooled(
        pool_versions(versions, scoring), versions, ids, version_ids, answers, not_shown
    )


def read_pooled(
    questionnaire: Questionnaire,
    versions: Sequence[Version],
    ids: Sequence[int],
    version_ids: Sequence[int],
    answers: Sequence[bytes],
    not_shown: Sequence[bytes],
) -> Dataset:
    """`questionnaire` comes from `pool_versions`."""
    response_ids = np.array(ids, dtype=np.int64)
    if len(versions) == 1:
        only = read_answers(versions[0].questionnaire, response_ids, answers, not_shown)
        codes = without_missing_codes(only.codes, questionnaire.questions)
        return replace(only, questionnaire=questionnaire, codes=codes)
    codes = np.zeros((len(ids), len(questionnaire.questions)), dtype=np.uint8)
    shown = np.zeros(codes.shape, dtype=bool)
    numbers = {question.key: np.full(len(ids), np.nan) for question in questionnaire.numbers()}
    version_of_row = np.array(version_ids)
    for version in versions:
        rows = np.flatnonzero(version_of_row == version.pk)
        columns = [questionnaire.positions[key] for key in version.questionnaire.positions]
        stored = ([column[row] for row in rows.tolist()] for column in (answers, not_shown))
        own = read_answers(version.questionnaire, response_ids[rows], *stored)
        codes[rows[:, None], columns] = own.codes
        shown[rows[:, None], columns] = True if own.shown is None else own.shown
        for key, values in own.numbers.items():
            numbers[key][rows] = values
    codes = without_missing_codes(codes, questionnaire.questions)
    return Dataset(questionnaire, response_ids, codes, shown, numbers)
