"""Aggregates computed once per revision of a study.

A `summarise` function is at module level, and returns JSON (None, not NaN) about groups of people.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from analysis.jobs import kinds, runner
from analysis.jobs.debounce import ChangeLog, change_log, is_large
from analysis.jobs.state import current_job
from analysis.models import Job, Pulse, Summary
from surveys.core.question import Role
from surveys.models import Study
from surveys.models.prepared import PreparedQuery
from surveys.studies import responses
from surveys.studies.queries import erased_since, pooled_questionnaire
from surveys.studies.revisions import lock_study
from surveys.web.access import StudyRequest

Summarise = Callable[[Study], dict[str, Any]]
MayLag = Callable[[Summary], bool]
LAG_WITHOUT_A_WORKER = timedelta(minutes=5)
# In items. The cost of a summary grows at least with their square.
WIDE_STUDY = 200
PROGRESS_STEP = 0.05
# There is no end to the arguments that people may try, so only the latest are kept.
MOST_WITH_ARGUMENTS = 40
REFRESH_WITH_ARGUMENTS_FOR = timedelta(hours=1)

_job_under_way: ContextVar[Job | None] = ContextVar("job_under_way", default=None)


@dataclass(frozen=True)
class WithArguments:
    """A `summarise` function that also takes keyword arguments, which are JSON."""

    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]

    def __call__(self, study: Study) -> dict[str, Any]:
        return self.function(study, **self.arguments)


def current(study: Study, summarise: Summarise) -> dict[str, Any]:
    """The stored result of `summarise(study)`, computed now if the study has changed since."""
    return (stored(study, summarise) or compute(study, summarise)).data


def for_page(request: StudyRequest, summarise: Summarise) -> dict[str, Any]:
    """As `current`, but a slow study's may lag. Then study.html says how old it is."""
    study = request.study
    summary = stored_for_page(request, summarise) or compute(study, summarise)
    if summary.revision < study.revision:
        request.figures_from = summary.computed_at
    return summary.data


def stored_for_page(request: StudyRequest, summarise: Summarise) -> Summary | None:
    """A viewer's never lags, or it could be subtracted from a figure that is up to date."""
    return stored(request.study, summarise, None if request.floor else awaits_a_worker)


def stored(
    study: Study, summarise: Summarise, may_lag: MayLag | None = None, log: ChangeLog | None = None
) -> Summary | None:
    """The stored summary, if it is still valid.

    Where `may_lag` allows, it may lack people who have finished since, but no other change.
    """
    if not (summary := _summary_named.first(study.pk, _name_of(summarise))):
        return None
    summary.study = study
    if summary.revision >= study.revision:
        return summary
    if not (may_lag and may_lag(summary)):
        return None
    return summary if (log or change_log(study)).only_arrivals_since(summary.computed_at) else None


@PreparedQuery
def _summary_named(study_id: int, name: str) -> QuerySet[Summary]:
    return Summary.objects.filter(study_id=study_id, name=name)


def awaits_a_worker(summary: Summary) -> bool:
    """While a worker brings a slow study's summary up to date, pages show the stored one."""
    since, until = runner.around_now(LAG_WITHOUT_A_WORKER)
    return is_slow(summary.study) and (
        summary.computed_at > since or Pulse.objects.filter(at__range=(since, until)).exists()
    )


def is_slow(study: Study) -> bool:
    """Whether it is too long or too wide to summarise in a request."""
    return is_large(study) or (
        len(pooled_questionnaire(study).with_role(Role.ITEM)) > WIDE_STUDY
        and responses.finished(study).exists()
    )


def compute(study: Study, summarise: Summarise) -> Summary:
    """Summarise now, and store the result unless someone was erased meanwhile."""
    # Dated from the start, since a change made meanwhile may be missing from it.
    name, started, log_before = _name_of(summarise), timezone.now(), change_log(study)
    fields = {"revision": study.revision, "data": summarise(study), "computed_at": started}
    fields["arguments"] = _arguments_of(summarise)
    with suppress(Study.DoesNotExist), transaction.atomic():
        lock_study(copy(study))
        if (log := change_log(study)) != log_before and log.latest:
            # A change is logged a moment before it can be read, which may be before the start.
            fields["computed_at"] = min(started, log.latest)
        if not erased_since(study):
            Summary.objects.update_or_create(study=study, name=name, defaults=fields)
            asked = study.summaries.filter(arguments__isnull=False).order_by("-id")
            study.summaries.filter(pk__in=asked.values("pk")[MOST_WITH_ARGUMENTS:]).delete()
    return Summary(study=study, name=name, **fields)


def refresh(job: Job) -> None:
    """Bring every summary that a page has asked for up to date before the next visit."""
    study = runner.study_of(job)
    # A page of a quick study works these out itself, if anyone still wants them.
    outdated = study.summaries.filter(arguments__isnull=False, revision__lt=study.revision)
    if is_slow(study):
        outdated = outdated.filter(created_at__lt=timezone.now() - REFRESH_WITH_ARGUMENTS_FOR)
    outdated.delete()
    for summary in study.summaries.defer("data"):
        try:
            summarise = _named(summary.name, summary.arguments)
        except ImportError:
            summary.delete()
        else:
            current(study, summarise)


def queue(study: Study, summarise: Summarise) -> Job:
    """For a page that is waiting for this summary."""
    arguments = {"name": _name_of(summarise), "arguments": _arguments_of(summarise)}
    return runner.enqueue(
        kinds.SUMMARISE, subject=_subject(study, summarise), study=study, arguments=arguments
    )


def latest_job(study: Study, summarise: Summarise) -> Job | None:
    return current_job(kinds.SUMMARISE, _subject(study, summarise))


def summarise_for_page(job: Job) -> None:
    token = _job_under_way.set(job)
    try:
        current(runner.study_of(job), _named(**job.arguments))
    finally:
        _job_under_way.reset(token)


def report(progress: float) -> None:
    """A slow `summarise` function calls this as it goes, for a page that may be waiting."""
    if (job := _job_under_way.get()) and progress >= job.progress + PROGRESS_STEP:
        job.progress = progress
        runner.report(job, progress)


def _subject(study: Study, summarise: Summarise) -> str:
    return f"{study.slug} {_name_of(summarise)}"


def _named(name: str, arguments: dict[str, Any] | None = None) -> Summarise:
    function = import_string(name.partition("#")[0])
    return function if arguments is None else WithArguments(function, arguments)


def _arguments_of(summarise: Summarise) -> dict[str, Any] | None:
    return summarise.arguments if isinstance(summarise, WithArguments) else None


def _name_of(summarise: Summarise) -> str:
    if isinstance(summarise, WithArguments):
        digest = hashlib.sha256(json.dumps(summarise.arguments, sort_keys=True).encode())
        return f"{_name_of(summarise.function)}#{digest.hexdigest()[:32]}"
    return f"{summarise.__module__}.{summarise.__name__}"
