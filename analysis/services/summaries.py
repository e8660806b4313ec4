"""Aggregates computed once per revision of a study."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.models import Job, Summary
from analysis.services import jobs
from surveys.models import Study
from surveys.studies.queries import erased_since
from surveys.studies.revisions import lock_study

Summarise = Callable[[Study], dict[str, Any]]


def name_of(summarise: Summarise) -> str:
    return f"{summarise.__module__}.{summarise.__name__}"


def current(study: Study, summarise: Summarise) -> dict[str, Any]:
    """The stored result of `summarise(study)`, computed now if the study has changed since.

    It must be a module-level function that returns JSON (None, not NaN) about groups of people.
    """
    name = name_of(summarise)
    if stored := study.summaries.filter(name=name, revision__gte=study.revision).first():
        return stored.data
    data = summarise(study)
    fields = {"revision": study.revision, "data": data, "computed_at": timezone.now()}
    with suppress(Study.DoesNotExist), transaction.atomic():
        lock_study(copy(study))
        if not erased_since(study):
            Summary.objects.update_or_create(study=study, name=name, defaults=fields)
    return data


def refresh(job: Job) -> None:
    """Bring every summary that a page has asked for up to date before the next visit."""
    study = jobs.study_of(job)
    for summary in study.summaries.defer("data"):
        try:
            summarise = import_string(summary.name)
        except ImportError:
            summary.delete()
        else:
            current(study, summarise)
