"""The API routes that predict answers."""

from typing import Annotated, Any

from django.http import HttpResponse, JsonResponse
from ninja import Field, Router, Schema
from pydantic_core import to_json

from analysis.prediction.predicting import (
    ESTIMATE_COLUMNS,
    estimate_people,
    estimate_rows,
    predict_people,
    profiles_in_records,
)
from analysis.prediction.served import above_floor
from surveys.models import MemberRole
from surveys.web.access import study_for
from surveys.web.api import ApiRequest, Slug, replies
from surveys.web.floor import floor_of, showing_results

router = Router(tags=["models"])


MOST_PEOPLE = 500


class People(Schema):
    people: Annotated[
        list[dict[str, float | str | None]],
        Field(min_length=1, max_length=MOST_PEOPLE, description="By item key or trait key."),
    ]


class PredictedOption(Schema):
    row: int
    question: str
    option: str
    probability: float


class EstimatedNumber(Schema):
    row: int
    question: str
    estimate: float
    low: float
    high: float


@router.post("/studies/{slug}/predictions", response=replies(list[PredictedOption]))
def predict(request: ApiRequest, slug: Slug, asked: People) -> Any:
    """Give every item, or else every trait score; null is unknown. `row` counts people from 1."""
    study, role = study_for(request.auth, slug, MemberRole.VIEWER)
    with showing_results(study, role):
        profiles = profiles_in_records(study=study, records=asked.people)
        predictions = above_floor(predict_people(study=study, profiles=profiles), floor_of(role))
    rows = [
        {"row": row + 1, "question": each.question.key, "option": option.value, "probability": p}
        for row in range(len(profiles))
        for each in predictions
        for option, p in zip(each.options, each.probabilities[row].tolist(), strict=True)
    ]
    # Validating the response against its schema would take far longer than the prediction.
    return HttpResponse(to_json(rows), content_type="application/json")


@router.post("/studies/{slug}/estimates", response=replies(list[EstimatedNumber]))
def estimate(request: ApiRequest, slug: Slug, asked: People) -> Any:
    """As `predictions`, for numbers and outcome scales. 80% of people lie from `low` to `high`."""
    study, role = study_for(request.auth, slug, MemberRole.VIEWER)
    with showing_results(study, role):
        profiles = profiles_in_records(study=study, records=asked.people)
        estimates = estimate_people(study=study, profiles=profiles)
    rows = estimate_rows(estimates, range(1, len(profiles) + 1))
    return JsonResponse([dict(zip(ESTIMATE_COLUMNS, row, strict=True)) for row in rows], safe=False)
