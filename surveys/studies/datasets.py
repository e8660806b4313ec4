"""Loading answers into matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from surveys.core.dataset import Dataset, shown_questions, stack_answers, without_missing_codes
from surveys.core.questionnaire import pool, scored
from surveys.core.scoring import Scoring
from surveys.models import Response, Study, Version
from surveys.studies.queries import current_scoring, published_versions


def load_dataset(study: Study, responses: QuerySet[Response]) -> Dataset:
    """The answers of `responses` in the order of their ids, with versions pooled by key."""
    return load_with_fields(study, responses)[0]


def load_with_fields(
    study: Study, responses: QuerySet[Response], *fields: str
) -> tuple[Dataset, dict[str, Sequence[Any]]]:
    """Also return other columns, read in the same query so that their rows line up.

    They come as the database driver gives them: Django's converters would double the time.
    """
    names = ["id", "version_id", "answers", *fields]
    query = responses.order_by("id").values_list(*names).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        rows = cursor.fetchall()
    ids, version_ids, answers, *others = zip(*rows, strict=True) if rows else [()] * len(names)
    # Read after the rows, so that no row can belong to a version that is missing here.
    versions = published_versions(study) or list(study.versions.all())
    dataset = pool_answers(versions, current_scoring(study), ids, version_ids, answers)
    return dataset, dict(zip(fields, others, strict=True))


def pool_answers(
    versions: Sequence[Version],
    scoring: Scoring,
    ids: Sequence[int],
    version_ids: Sequence[int],
    answers: Sequence[bytes],
) -> Dataset:
    pooled = pool([version.questionnaire for version in versions])
    questionnaire = scored(pooled.with_scoring(scoring))
    response_ids = np.array(ids, dtype=np.int64)
    if len(versions) == 1:
        codes = stack_answers(answers, len(questionnaire.questions))
        codes = without_missing_codes(codes, questionnaire.questions)
        return Dataset(questionnaire, response_ids, codes, shown_questions(pooled, codes))
    codes = np.zeros((len(ids), len(questionnaire.questions)), dtype=np.uint8)
    shown = np.zeros(codes.shape, dtype=bool)
    version_of_row = np.array(version_ids)
    for version in versions:
        rows = np.flatnonzero(version_of_row == version.pk)
        columns = [questionnaire.positions[key] for key in version.questionnaire.positions]
        own = stack_answers([answers[row] for row in rows.tolist()], len(columns))
        met = shown_questions(version.questionnaire, own)
        codes[rows[:, None], columns] = own
        shown[rows[:, None], columns] = True if met is None else met
    codes = without_missing_codes(codes, questionnaire.questions)
    return Dataset(questionnaire, response_ids, codes, shown)
