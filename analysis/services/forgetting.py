"""Dropping results that include someone who withdrew, when no training will replace them."""

from contextlib import suppress

from django.db import transaction
from django.db.models import F

from analysis.models import Job, Run
from analysis.models.served import ServedModel
from surveys.models import Study
from surveys.studies.revisions import lock_study


def drop_results_with_erased(study: Study) -> None:
    study.runs.filter(revision__lt=study.erased_in).delete()
    if not study.runs.filter(kind=Run.Kind.LIVE).exclude(finished_at=None).exists():
        ServedModel.objects.filter(study=study).delete()


def drop_where_training_failed() -> None:
    failed = Job.objects.filter(state=Job.State.FAILED, handler__regex=r"^(live|grid)\.")
    stuck = Study.objects.filter(
        pk__in=failed.values("study"),
        runs__revision__lt=F("erased_in"),
        watermark__revision__gte=F("erased_in"),
    )
    for study in stuck.exclude(jobs__state__in=Job.ACTIVE).distinct():
        with suppress(Study.DoesNotExist), transaction.atomic():
            lock_study(study)
            drop_results_with_erased(study)
