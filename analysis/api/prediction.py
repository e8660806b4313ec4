"""Training a study's models, fusing options, and predicting."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import JsonResponse
from ninja import Field, Router, Schema, Status

from analysis.core.fusion.groups import parse_groups, spell_groups
from analysis.jobs.state import JobState
from analysis.queries.fusion import question_named
from analysis.queries.status import training_status
from analysis.queries.training import groups_of
from analysis.services.fusion import fuse
from analysis.services.item_files import items_in_records
from analysis.services.predicting import predict_answers
from analysis.services.training import cancel_training, request_training
from surveys.models import MemberRole, Study
from surveys.web.access import study_for
from surveys.web.api import ApiRequest, Name, Slug, replies

MOST_PEOPLE = 500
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


class FusionRequest(Schema):
    question: Name
    groups: Annotated[str, Field(max_length=5000, examples=["1+3,2+4"])]
    reason: str = ""


class People(Schema):
    people: Annotated[
        list[dict[str, float | str | None]],
        Field(min_length=1, max_length=MOST_PEOPLE, description="Answers by item key."),
    ]


class PredictedOption(Schema):
    row: int
    question: str
    option: str
    probability: float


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


@router.post("/studies/{slug}/fusions", response=replies(FusionRequest, 201))
def add_fusion(request: ApiRequest, slug: Slug, asked: FusionRequest) -> Any:
    """The groups `none` bring the original options back."""
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    question = question_named(study, asked.question)
    groups = parse_groups(question, asked.groups)
    saved = fuse(
        study=study, key=question.key, groups=groups, reason=asked.reason, user=request.auth
    )
    written = spell_groups(question, groups_of(saved))
    return Status(201, {"question": question.key, "groups": written, "reason": saved.reason})


@router.post("/studies/{slug}/predictions", response=replies(list[PredictedOption]))
def predict(request: ApiRequest, slug: Slug, asked: People) -> Any:
    """Every item needs its key; null is no answer. `row` counts people from 1."""
    study, _role = study_for(request.auth, slug, MemberRole.VIEWER)
    items = items_in_records(study=study, records=asked.people)
    predictions = predict_answers(study=study, items=items)
    rows = [
        {"row": row + 1, "question": each.question.key, "option": option.value, "probability": p}
        for row in range(len(items))
        for each in predictions
        for option, p in zip(each.options, each.probabilities[row].tolist(), strict=True)
    ]
    # Not through the schema, which would take far longer than the prediction.
    return JsonResponse(rows, safe=False)


def _training_of(study: Study) -> Training:
    status = training_status(study)
    live, grid = ModelStatus.of(status.live), ModelStatus.of(status.grid)
    return Training(is_active=status.is_active, live=live, grid=grid)
