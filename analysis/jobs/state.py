"""How background work stands, and whether its results are up to date."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.module_loading import import_string

from analysis.jobs.kinds import JobKind
from analysis.models import Job
from surveys.models import Study

Activity = Literal["idle", "waiting", "running", "failed", "cancelled"]


@dataclass(frozen=True)
class JobState:
    kind: JobKind
    study: Study
    # The newest of the kind's stored results, if there are any.
    result: Any
    activity: Activity
    progress: float = 0
    failure: str = ""

    @property
    def is_active(self) -> bool:
        return self.activity in ("waiting", "running")

    @property
    def has_stopped(self) -> bool:
        return self.activity in ("failed", "cancelled")

    @cached_property
    def stale(self) -> bool:
        """The study has changed since the results were stored, whatever is being done about it."""
        if self.kind.is_up_to_date:
            return not import_string(self.kind.is_up_to_date)(self.study)
        computed_from = self.result.revision if self.result else 0
        return Study.objects.filter(pk=self.study.pk, revision__gt=computed_from).exists()

    @property
    def retraining(self) -> bool:
        """The results are stale, and new ones are due or under way."""
        return not self.has_stopped and self.stale


def job_state(kind: JobKind, study: Study) -> JobState:
    result = kind.results(study).last() if kind.results else None
    jobs = study.jobs.filter(handler__in=kind.with_planners)
    if active := list(jobs.filter(state__in=Job.ACTIVE).order_by("due_at")):
        progress = _progress([job for job in active if job.handler == kind.name], jobs)
        if progress is None:
            return JobState(kind, study, result, "waiting")
        return JobState(kind, study, result, "running", progress)
    if failed := jobs.filter(~has_later_twin(), state=Job.State.FAILED).last():
        return JobState(kind, study, result, "failed", failure=failed.message)
    last = jobs.order_by("finished_at").last()
    is_cancelled = last is not None and last.state == Job.State.CANCELLED
    return JobState(kind, study, result, "cancelled" if is_cancelled else "idle")


def current_job(kind: JobKind, subject: object) -> Job | None:
    """For work on something other than a study: the job that is running, or else the latest."""
    jobs = kind.jobs(subject)
    return jobs.filter(state=Job.State.RUNNING).first() or jobs.last()


def has_later_twin() -> Exists:
    """A condition on jobs: the same work has been queued again since."""
    return Exists(
        Job.objects.filter(
            handler=OuterRef("handler"), subject=OuterRef("subject"), pk__gt=OuterRef("pk")
        )
    )


def _progress(active: list[Job], jobs: QuerySet[Job]) -> float | None:
    """The share of a round that is done, or None if it has not begun."""
    if not active:
        return None
    # A round's jobs are queued together, so those that ended since then belong to it.
    first = active[0]
    done = jobs.filter(
        handler=first.handler, state=Job.State.DONE, finished_at__gte=first.due_at
    ).count()
    if not done and all(job.state == Job.State.QUEUED for job in active):
        return None
    return (done + sum(job.progress for job in active)) / (done + len(active))
