"""The API routes that run and save analyses."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from pydantic import BaseModel

from analysis.core.inference.results import Record, Result, Table
from analysis.core.inference.specification import Method
from analysis.models.statistics import SavedAnalysis
from analysis.statistics import services
from analysis.statistics.plan import write_plan
from analysis.statistics.queries import in_words, require_role_for, without_people
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.subgroups import write_subgroup
from surveys.models import MemberRole, Study
from surveys.web.access import study_for
from surveys.web.api import PLAIN_TEXT, ApiRequest, Name, Slug, replies
from surveys.web.floor import floor_of, require_floor, showing_results

router = Router(tags=["statistics"])


class AnalysisRequest(BaseModel):
    method: Method
    subgroup: Annotated[str, Field(pattern=PLAIN_TEXT, examples=["age >= 18"])] = ""


class SavingRequest(AnalysisRequest):
    name: Name


class AnalysisResult(Schema):
    n: int
    tables: list[Table]
    sentence: str
    warnings: list[str]
    records: list[Record]
    obstacle: str
    simulated: bool


class Analysis(Schema):
    id: int
    name: str
    method: dict[str, Any]
    subgroup: str
    description: str
    planned: bool
    saved_at: datetime


class AnalysisWithResult(Analysis):
    result: AnalysisResult


class Plan(Schema):
    text: str


@router.post("/studies/{slug}/statistics", response=replies(AnalysisResult))
def run_analysis(request: ApiRequest, slug: Slug, body: AnalysisRequest) -> Any:
    """Saves nothing. A subgroup, a regression or a comparison needs the analyst role."""
    study, role = _for_reading(request, slug)
    asked = services.specify(body.method, body.subgroup, without_people(study))
    require_role_for(asked, role)
    with showing_results(study, role):
        result = services.run_analysis(study=study, asked=asked, floor=floor_of(role))
    if result.obstacle:
        raise InputError(result.obstacle)
    return _result(study, result)


@router.get("/studies/{slug}/analyses", response=replies(list[Analysis]))
def list_analyses(request: ApiRequest, slug: Slug) -> Any:
    study, _role = _for_reading(request, slug)
    dataset = without_people(study)
    return [_analysis(saved, dataset) for saved in study.analyses.all()]


@router.post("/studies/{slug}/analyses", response=replies(Analysis, 201))
def add_analysis(request: ApiRequest, slug: Slug, body: SavingRequest) -> Any:
    """It is planned if no real person has started."""
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    return Status(201, _save(request, study, body))


@router.get("/studies/{slug}/analyses/{int:analysis_id}", response=replies(AnalysisWithResult))
def get_analysis(request: ApiRequest, slug: Slug, analysis_id: int) -> Any:
    study, role = _for_reading(request, slug)
    saved = get_object_or_404(study.analyses, pk=analysis_id)
    with showing_results(study, role):
        result = services.run_analysis(
            study=study, asked=saved.asked, floor=floor_of(role), planned=saved.planned
        )
    return _analysis(saved, without_people(study)) | {"result": _result(study, result)}


@router.post("/studies/{slug}/analyses/{int:analysis_id}", response=replies(Analysis))
def change_analysis(request: ApiRequest, slug: Slug, analysis_id: int, body: SavingRequest) -> Any:
    """Once answers have come in, a planned analysis stays, and the change gets a new `id`."""
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    return _save(request, study, body, get_object_or_404(study.analyses, pk=analysis_id).pk)


@router.delete("/studies/{slug}/analyses/{int:analysis_id}", response=replies(None, 204))
def delete_analysis(request: ApiRequest, slug: Slug, analysis_id: int) -> Any:
    study, _role = study_for(request.auth, slug, MemberRole.ANALYST)
    saved = get_object_or_404(study.analyses, pk=analysis_id)
    services.delete_analysis(study=study, pk=saved.pk, user=request.auth)
    return Status(204, None)


@router.get("/studies/{slug}/analysis-plan", response=replies(Plan))
def get_plan(request: ApiRequest, slug: Slug) -> Any:
    return {"text": write_plan(_for_reading(request, slug)[0])}


def _for_reading(request: ApiRequest, slug: str) -> tuple[Study, MemberRole]:
    study, role = study_for(request.auth, slug, MemberRole.VIEWER)
    require_floor(study, role)
    return study, role


def _save(
    request: ApiRequest, study: Study, body: SavingRequest, replacing: int | None = None
) -> dict[str, Any]:
    dataset = without_people(study)
    asked = services.specify(body.method, body.subgroup, dataset)
    saved = services.save_analysis(
        study=study, name=body.name, asked=asked, user=request.auth, replacing=replacing
    )
    return _analysis(saved, dataset)


def _analysis(saved: SavedAnalysis, dataset: Dataset) -> dict[str, Any]:
    asked = saved.asked
    return {
        "id": saved.pk,
        "name": saved.name,
        "method": saved.specification["method"],
        "subgroup": write_subgroup(asked.subgroup, dataset.questionnaire) if asked.subgroup else "",
        "description": in_words(asked, dataset),
        "planned": saved.planned,
        "saved_at": saved.saved_at,
    }


def _result(study: Study, result: Result) -> dict[str, Any]:
    return asdict(result) | {"simulated": study.has_simulated}
