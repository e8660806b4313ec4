"""The API routes that start, follow and stop training."""

from datetime import datetime
from typing import Any, Literal

from ninja import Router, Schema, Status

from analysis.classifiers.queries import training_status
from analysis.jobs.state import JobState
from analysis.training.services import cancel_training, request_training
from surveys.models import MemberRole, Study
from surveys.web.access import study_for
from surveys.web.api import ApiRequest, Slug, replies

router = Router(tags=["models"])


class ModelStatus(Schema):
    state: Literal["idle", "waiting", "training", "failed", "cancelled"]
    people: int | None
    trained_at: datetime | None
    progress: float
    message: str

    @classmethod
    def of(cls, job: JobState) -> "ModelStatus":
        return cls(
            state="training" if job.activity == "running" else job.activity,
            people=job.result and job.result.people,
            trained_at=job.result and job.result.finished_at,
            progress=job.progress,
            message=job.failure,
        )


class Training(Schema):
    is_active: bool
    live: ModelStatus
    grid: ModelStatus


class TrainingRequest(Schema):
    models: Literal["live", "paper", "all"] = "all"


@router.get("/studies/{slug}/training", response=replies(Training))
def get_training(request: ApiRequest, slug: Slug) -> Any:
    study, _role = study_for(request.auth, slug, MemberRole.VIEWER)
    return _training_of(study)


@router.post("/studies/{slug}/training", response=replies(Training, 202))
def start_training(request: ApiRequest, slug: Slug, asked: TrainingRequest) -> Any:
    """Queues the work for a worker. Poll with GET until `is_active` is false."""
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    request_training(study=study, models=asked.models, user=request.auth)
    return Status(202, _training_of(study))


@router.delete("/studies/{slug}/training", response=replies(Training))
def stop_training(request: ApiRequest, slug: Slug) -> Any:
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    cancel_training(study=study, user=request.auth)
    return _training_of(study)


def _training_of(study: Study) -> Training:
    status = training_status(study)
    live, grid = ModelStatus.of(status.live), ModelStatus.of(status.grid)
    return Training(is_active=status.is_active, live=live, grid=grid)
