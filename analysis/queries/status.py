"""How training stands. It reads only jobs and runs, so any page can afford it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from analysis.models import Job, Run
from analysis.queries.verdicts import LIVE_HANDLER
from surveys.models import Study

TRAIN_QUESTION = "grid.train_question"
PLAN_GRID = "grid.plan"
CATCH_UP = "grid.catch_up"
GRID_HANDLERS = (TRAIN_QUESTION, PLAN_GRID, CATCH_UP, "grid.after_change")


@dataclass(frozen=True)
class ModelStatus:
    state: str  # "idle", "waiting", "training", "failed" or "cancelled"
    people: int | None  # counted by the latest results
    trained_at: datetime | None
    progress: float = 0
    message: str = ""  # why it failed

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "training")


@dataclass(frozen=True)
class TrainingStatus:
    live: ModelStatus
    grid: ModelStatus

    @property
    def is_active(self) -> bool:
        return self.live.is_active or self.grid.is_active


def latest_run(study: Study, kind: Run.Kind | None = None) -> Run | None:
    """The last to finish, of one kind or of any."""
    runs = study.runs.filter(kind=kind) if kind else study.runs.all()
    return runs.exclude(finished_at=None).order_by("finished_at").last()


def training_status(study: Study) -> TrainingStatus:
    return TrainingStatus(
        live=_status(study, Run.Kind.LIVE, LIVE_HANDLER, (LIVE_HANDLER,)),
        grid=_status(study, Run.Kind.PAPER, TRAIN_QUESTION, GRID_HANDLERS),
    )


def _status(study: Study, kind: Run.Kind, trainer: str, handlers: tuple[str, ...]) -> ModelStatus:
    run = latest_run(study, kind)
    people, trained_at = (run.people, run.finished_at) if run else (None, None)
    jobs = study.jobs.filter(handler__in=handlers)
    active = list(jobs.filter(state__in=Job.ACTIVE).order_by("due_at"))
    if training := [job for job in active if job.handler == trainer]:
        # A round's jobs are queued together, so those that ended since then belong to it.
        since = training[0].due_at
        done = jobs.filter(handler=trainer, state=Job.State.DONE, finished_at__gte=since).count()
        if done or any(job.state == Job.State.RUNNING for job in training):
            progress = (done + sum(job.progress for job in training)) / (done + len(training))
            return ModelStatus("training", people, trained_at, progress=progress)
    if active:
        return ModelStatus("waiting", people, trained_at)
    if failed := _not_tried_again(jobs.filter(state=Job.State.FAILED)).last():
        return ModelStatus("failed", people, trained_at, message=failed.message)
    last = jobs.order_by("finished_at").last()
    cancelled = last is not None and last.state == Job.State.CANCELLED
    return ModelStatus("cancelled" if cancelled else "idle", people, trained_at)


def _not_tried_again(jobs: QuerySet[Job]) -> QuerySet[Job]:
    later = Job.objects.filter(
        handler=OuterRef("handler"), subject=OuterRef("subject"), pk__gt=OuterRef("pk")
    )
    return jobs.filter(~Exists(later))
