"""Predicted answers for an audience, a respondent or the people in a file."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.prediction import predicting
from analysis.prediction.board import BoardEntry, ranked_board
from analysis.prediction.forms import AudienceForm, ItemFileForm, RespondentForm
from analysis.prediction.guesses import held_out_estimates, held_out_predictions
from analysis.prediction.outcomes import numeric_outcomes
from analysis.prediction.served import Predictor
from surveys.core.errors import InputError
from surveys.models import MemberRole, Study
from surveys.studies import responses
from surveys.studies.queries import pooled_questionnaire
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.VIEWER)
def audience(request: StudyRequest, study: Study) -> HttpResponse:
    predictor = Predictor.of(study)
    form = AudienceForm(predictor.layout.traits if predictor else [], request.GET.dict())
    context: dict[str, Any] = {"form": form}
    if predictor and form.fields and form.is_valid():
        scores = form.scores()
        predicted = predictor.from_traits(scores), predictor.estimates_from_traits(scores)
        board = ranked_board(study, *predicted, floor=request.floor)
        context |= _showing(form.description(), board)
    return _page(request, study, "audience", context)


@study_view(MemberRole.ANALYST)
def respondent(request: StudyRequest, study: Study) -> HttpResponse:
    ids = responses.finished(study).order_by("id").values_list("id", flat=True)
    form = RespondentForm(study, {"response": request.GET.get("response") or ids.first()})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        response = form.cleaned_data["response"]
        choices, numbers = held_out_predictions(response), held_out_estimates(response)
        given = {one.question.key: code for one, code in choices} | {
            one.key: value for one, value in numbers
        }
        board = ranked_board(
            study, [one for one, _code in choices], [one for one, _value in numbers], given
        )
        context |= _showing(_("Response %d") % response.pk, board)
        context["next_id"] = ids.filter(id__gt=response.pk).first()
    return _page(request, study, "respondent", context)


@study_view(MemberRole.ANALYST)
def upload(request: StudyRequest, study: Study) -> HttpResponseBase:
    """Problems take the board's place, so that the form, with its chosen file, is left alone."""
    context: dict[str, Any] = {"form": ItemFileForm(initial=request.POST.dict())}
    context["has_numbers"] = bool(numeric_outcomes(pooled_questionnaire(study)))
    form = ItemFileForm(request.POST, request.FILES)
    if request.method == "POST" and form.is_valid():
        file = form.cleaned_data["file"]
        try:
            profiles, roster = predicting.profiles_in_file(
                study=study,
                content=file.read(),
                name=file.name,
                missing=[form.cleaned_data["missing"]],
                id_column=form.cleaned_data["id_column"],
            )
            if "download" in request.POST:
                pieces = predicting.predictions_csv(study=study, profiles=profiles, roster=roster)
                return _download(f"{study.slug}-predictions.csv", pieces)
            if "numbers" in request.POST:
                pieces = predicting.estimates_csv(study=study, profiles=profiles, roster=roster)
                return _download(f"{study.slug}-estimates.csv", pieces)
            board = ranked_board(
                study,
                predicting.predict_audience(study=study, profiles=profiles),
                predicting.estimate_audience(study=study, profiles=profiles),
            )
        except InputError as error:
            context["problems"] = [error.message.text]
        else:
            people = len(profiles)
            title = ngettext("The person in %(file)s", "The %(n)d people in %(file)s", people)
            context |= _showing(title % {"n": people, "file": file.name}, board)
            context["from_traits"] = bool(profiles.traits)
    elif request.method == "POST":
        context["problems"] = [
            f"{field.label}: {error}" for field in form for error in field.errors
        ]
    return _page(request, study, "file", context)


def _showing(title: str, board: list[BoardEntry]) -> dict[str, Any]:
    return {
        "board_title": title,
        "predictable": [entry for entry in board if entry.predictable],
        "others": [entry for entry in board if not entry.predictable],
    }


def _page(request: StudyRequest, study: Study, name: str, context: dict[str, Any]) -> HttpResponse:
    context |= {
        "live_state": job_state(kinds.TRAIN_LIVE, study),
        "min_people": MIN_PEOPLE,
        "explorer_page": name,
    }
    return render(request, f"prediction/explorer_{name}.html", context)


def _download(name: str, pieces: Iterator[str]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name) or ""
    return StreamingHttpResponse(
        chain(["\ufeff"], pieces),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
