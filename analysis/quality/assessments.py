"""The job that follows every change: apply the rules again, and store each person's indices."""

from copy import copy

import numpy as np
from django.db import transaction

from analysis.jobs import runner
from analysis.models import Job
from analysis.models.quality import Assessment, Screening
from analysis.quality.exclusions import apply_rules
from analysis.quality.review import INDEX_DTYPE
from analysis.quality.screening import Screened, load_screened
from analysis.scales.queries import finite
from surveys.core.careless.catalogue import COLUMNS
from surveys.core.careless.speed import typical_seconds
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.judging import finish_judging
from surveys.studies.revisions import lock_study

# Each batch is its own transaction, so that participants never wait long to save a page.
BATCH = 900
# Each new person shifts everyone's indices slightly. Changes smaller than this are not stored.
TOLERANCE = 1e-3


def assess(job: Job) -> None:
    study = runner.study_of(job)
    finish_judging(study)
    screened = load_screened(study, responses.finished(study))
    apply_rules(study=study, screened=screened)
    flagged = screened.any_of(screened.flags)
    values = np.column_stack([screened.indices[name] for name in COLUMNS]).astype(INDEX_DTYPE)
    priority = np.nan_to_num(screened.indices["careless_score"])
    _start_layout(study)
    outdated = _outdated_rows(study, screened.ids, flagged, values)
    for start in range(0, len(outdated), BATCH):
        runner.report(job, start / len(outdated))
        _store(
            [
                Assessment(
                    response_id=int(screened.ids[row]),
                    study_id=study.pk,
                    flagged=bool(flagged[row]),
                    priority=float(priority[row]),
                    indices=values[row].tobytes(),
                )
                for row in outdated[start : start + BATCH]
            ]
        )
    fields = {"revision": study.revision, "typical_seconds": _typical_by_version(screened)}
    with runner.finishing(job):
        Screening.objects.update_or_create(study=study, defaults=fields)


def _start_layout(study: Study) -> None:
    """Assessments that were stored with another set of indices are dropped, to be made again."""
    if not Screening.objects.filter(study=study, index_names=list(COLUMNS)).exists():
        with transaction.atomic():
            lock_study(copy(study))
            study.assessments.all().delete()
            fields = {"revision": 0, "index_names": list(COLUMNS)}
            Screening.objects.update_or_create(study=study, defaults=fields)


def _outdated_rows(
    study: Study, ids: np.ndarray, flagged: np.ndarray, values: np.ndarray
) -> np.ndarray:
    outdated = np.ones(len(ids), dtype=bool)
    if stored := list(study.assessments.values_list("response_id", "flagged", "indices")):
        stored_ids, was_flagged, packed = zip(*stored, strict=True)
        _, rows, old = np.intersect1d(ids, stored_ids, assume_unique=True, return_indices=True)
        before = np.frombuffer(b"".join(packed), INDEX_DTYPE).reshape(len(stored), -1)[old]
        close = np.isclose(values[rows], before, TOLERANCE, TOLERANCE, equal_nan=True).all(axis=1)
        outdated[rows] = ~close | (flagged[rows] != np.array(was_flagged)[old])
    return np.flatnonzero(outdated)


@transaction.atomic
def _store(batch: list[Assessment]) -> None:
    # Someone may have withdrawn since the answers were read.
    people = Response.objects.filter(pk__in=[row.pk for row in batch]).order_by("id")
    remaining = set(people.select_for_update(no_key=True).values_list("id", flat=True))
    Assessment.objects.bulk_create(
        [row for row in batch if row.pk in remaining],
        update_conflicts=True,
        unique_fields=["response"],
        update_fields=["flagged", "priority", "indices"],
    )


def _typical_by_version(screened: Screened) -> dict[str, list[float | None]]:
    seconds = screened.fieldwork.page_seconds
    return {
        str(version_id): [finite(page) for page in typical_seconds(seconds[rows])]
        for version_id, _, rows in screened.fieldwork.by_version()
    }
