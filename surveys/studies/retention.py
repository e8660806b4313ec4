"""Deleting IDs and free text once a study's retention period has passed."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveys.models import Study, TextSample
from surveys.studies import audit, erasure_marks
from surveys.studies.erasure import flush_erased
from surveys.studies.erasure_marks import Kind
from surveys.studies.revisions import lock_study, mark_changed, mark_erased

# Time to notice a mistyped period before it deletes anything.
GRACE = timedelta(days=1)
# Keeps participants' wait for the database short. The next sweep takes the rest.
ROWS_AT_ONCE = 20_000


def apply_retention() -> None:
    for study in _retaining():
        if any(rows.exists() for rows in _overdue(study)):
            with suppress(Study.DoesNotExist), transaction.atomic():
                lock_study(study)
                if _retaining().filter(pk=study.pk).exists():
                    _delete_overdue(study)


def _retaining() -> QuerySet[Study]:
    settled = Study.objects.filter(retention_set_at__lt=timezone.now() - GRACE)
    return settled.exclude(retention_days=None)


def _overdue(study: Study) -> tuple[QuerySet, QuerySet, QuerySet]:
    cutoff = _cutoff(study)
    return (
        study.identities.filter(stored_at__lt=cutoff),
        study.withdrawn_ids.filter(stored_at__lt=cutoff),
        TextSample.objects.filter(response__study=study, written_at__lt=cutoff),
    )


def _cutoff(study: Study) -> datetime:
    """A midnight, so that a day's people go together and models retrain once."""
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return today - timedelta(days=study.retention_days or 0)


def _delete_overdue(study: Study) -> None:
    ids, hashed_ids, texts = (
        rows.model.objects.filter(pk__in=rows.values("pk")[:ROWS_AT_ONCE]).delete()[0]
        for rows in _overdue(study)
    )
    if ids:
        erasure_marks.leave(Kind.IDS, study)
    if texts:
        erasure_marks.leave(Kind.TEXTS, study)
        mark_changed(study.pk)
        mark_erased(study.pk)
    detail = f"older than {study.retention_days} days: {ids + hashed_ids} IDs, {texts} texts"
    audit.record(study=study, user=None, action="erase", detail=detail)
    transaction.on_commit(flush_erased)
