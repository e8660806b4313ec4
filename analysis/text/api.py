"""Personality from text."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, Status, UploadedFile

from analysis.core.text.methods import DEFAULT_METHOD, METHODS
from analysis.core.text.reading import read_corpus
from analysis.jobs import kinds
from analysis.jobs.state import current_job
from analysis.models.text import TextBatch, TextModel
from analysis.text import queries
from analysis.text.estimating import ESTIMATE_COLUMNS, estimate_rows, queue_batch
from analysis.text.training import create_model
from surveys.core.tables.user_file import UserFile
from surveys.models import MemberRole
from surveys.web.access import study_for
from surveys.web.api import PLAIN_TEXT, SLUG_PATTERN, ApiRequest, Name, replies

MOST_TEXTS = 100
router = Router(tags=["text"])
MethodName: Any = Literal[tuple(METHODS)]
ModelId = Annotated[int, Path(ge=1, lt=2**63)]


class ModelOut(Schema):
    id: int
    name: str
    method: str
    trained_at: datetime | None
    study: str | None = Field(None, alias="study.slug")
    simulated: bool = Field(False, alias="study.has_simulated")


class ModelDetail(ModelOut):
    state: str
    message: str
    figures: list[dict[str, Any]]

    @staticmethod
    def resolve_state(model: TextModel) -> str:
        job = current_job(kinds.TRAIN_TEXT, model.pk)
        return job.state if job else "done"

    @staticmethod
    def resolve_message(model: TextModel) -> str:
        job = current_job(kinds.TRAIN_TEXT, model.pk)
        return job.message if job else ""

    @staticmethod
    def resolve_figures(model: TextModel) -> list[dict[str, Any]]:
        return [
            dict(zip(queries.FIGURE_COLUMNS, row, strict=True))
            for row in queries.figure_rows(model)
        ]


class UploadedModel(ModelDetail):
    notes: list[str]


class NewModel(Schema):
    name: Name
    method: MethodName = DEFAULT_METHOD


class FromStudy(NewModel):
    study: Annotated[str, Field(pattern=SLUG_PATTERN)]


class FromFile(NewModel):
    text: Name
    labels: Name
    author: str = ""
    chance_of: str = ""


class Texts(Schema):
    texts: Annotated[
        list[Annotated[str, Field(pattern=PLAIN_TEXT)]], Field(min_length=1, max_length=MOST_TEXTS)
    ]


class Estimate(Schema):
    row: int
    label: str
    estimate: float | None
    low: float | None
    high: float | None
    reason: str
    chance_of: str
    warning: str


class Batch(Schema):
    number: int
    state: str
    message: str
    estimates: list[Estimate] | None


@router.get("/text-models", response=replies(list[ModelOut]))
def list_models(request: ApiRequest) -> Any:
    return queries.visible_models(request.auth)


@router.post("/text-models", response=replies(ModelDetail, 202))
def train_on_a_study(request: ApiRequest, new: FromStudy) -> Any:
    """Learn trait scores from a study's writing. Poll the model until its `state` is done."""
    study, _role = study_for(request.auth, new.study, MemberRole.ANALYST)
    model = create_model(name=new.name, source=study, user=request.auth, method=new.method)
    return Status(202, model)


@router.post("/text-uploads", response=replies(UploadedModel, 202))
def train_on_a_file(request: ApiRequest, new: Form[FromFile], file: File[UploadedFile]) -> Any:
    """The fields are as for `persense text_train`. `notes` says how the file was read."""
    table = UserFile(file.read(), file.name or "The file")
    corpus = read_corpus(table, **new.dict(include={"text", "labels", "author", "chance_of"}))
    model = create_model(name=new.name, source=corpus, user=request.auth, method=new.method)
    model.notes = table.plain_notes()  # type: ignore[attr-defined]
    return Status(202, model)


@router.get("/text-models/{pk}", response=replies(ModelDetail))
def get_model(request: ApiRequest, pk: ModelId) -> Any:
    """With its cross-validated figures, each beside its baseline."""
    model, role = queries.model_for(request.auth, pk)
    with queries.showing(model, role):
        return model


@router.post("/text-models/{pk}/estimates", response=replies(list[Estimate]) | {202: Batch})
def estimate(request: ApiRequest, pk: ModelId, asked: Texts) -> Any:
    """Weak estimates, not for decisions about a person. A refused text has a reason instead.

    A method that must be fitted again first is left to a worker: poll the batch by its `number`.
    """
    model, role = queries.model_for(request.auth, pk)
    with queries.showing(model, role):
        if model.trained_at and METHODS[model.method].refits_on_use:
            batch = queue_batch(model=model, user=request.auth, texts=asked.texts)
            return Status(202, _batch(batch))
        return _estimates(estimate_rows(model=model, texts=asked.texts))


@router.get("/text-models/{pk}/estimates/{number}", response=replies(Batch))
def get_batch(request: ApiRequest, pk: ModelId, number: ModelId) -> Any:
    """`estimates` is null until its `state` is done."""
    model, _role = queries.model_for(request.auth, pk)
    own = model.batches.filter(user=request.auth, explains=False)
    return _batch(get_object_or_404(own, pk=number))


def _batch(batch: TextBatch) -> dict[str, Any]:
    # The job is read first, so that one that is done always comes with its result.
    job = current_job(kinds.ESTIMATE_TEXTS, batch.pk)
    batch.refresh_from_db(fields=["result"])
    return {
        "number": batch.pk,
        "state": job.state if job else "done",
        "message": job.message if job else "",
        "estimates": batch.result and _estimates(batch.result),
    }


def _estimates(rows: list[list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(ESTIMATE_COLUMNS, row, strict=True)) for row in rows]
