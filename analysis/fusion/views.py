"""Saved fusions: the overview, and one question's workbench, comparison and history."""

import json
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from analysis.classifiers.charts import approximation_notes
from analysis.classifiers.queries import approximations_used, results_stamp, training_status
from analysis.core.fusion.presets import preset_for
from analysis.fusion import queries
from analysis.fusion.charts import comparison_charts
from analysis.fusion.forms import FusionForm, layout_of
from analysis.fusion.services import (
    NOT_TAKEN_AS_PLANNED,
    apply_presets,
    fuse,
    restore,
    withdraw_plan,
)
from analysis.prediction.data import groups_of
from analysis.prediction.fusion_plans import fusion_histories
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.polling import is_unchanged


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def fusions(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        if apply_presets(study=study, user=request.user):
            messages.success(request, _("The paper’s merges are saved. Their scores follow."))
        return redirect("fusions", study.slug)
    records = queries.fusion_records(study)
    context = {
        "fused": [record for record in records if record.after],
        "not_kept": [record for record in records if not record.after],
        "training": any(record.after and not record.after.complete for record in records),
        "has_stopped": training_status(study).has_stopped,
        "saved": sum(record.saved for record in records),
        "tried": sum(record.tried for record in records),
        "presets": queries.unused_presets(study),
    }
    return render(request, "fusion/fusions.html", context)


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def fusion(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    question = question_or_404(study, key)
    form = FusionForm(question, [], request.POST) if request.method == "POST" else None
    if form is not None and form.is_valid():
        try:
            fuse(
                study=study,
                key=key,
                groups=form.groups(),
                reason=form.cleaned_data["reason"],
                user=request.user,
                planned=form.cleaned_data["planned"],
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if form.cleaned_data["planned"] and fusion_histories(study)[key].is_exploratory:
                messages.warning(request, NOT_TAKEN_AS_PLANNED)
                return redirect("question", study.slug, key)
            return _back_to_question(study, key)
    context = {"question": question, **fusion_context(study, question, form, request.floor)}
    return render(request, "fusion/fusion.html", context)


@require_POST
@study_view(MemberRole.ANALYST)
def go_back(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    """Withdraw the plan, restore an earlier version, or else restore the original options."""
    history = queries.fusion_record(study, question_or_404(study, key)).history
    versions = {str(version.pk): version for version in history.versions}
    try:
        if "withdraw" in request.POST:
            withdraw_plan(study=study, key=key, user=request.user)
        elif "version" not in request.POST:
            fuse(study=study, key=key, groups=[], user=request.user)
        elif version := versions.get(request.POST["version"]):
            restore(study=study, fusion=version, user=request.user)
        else:
            raise Http404
    except InputError as error:
        messages.error(request, str(error))
    return _back_to_question(study, key)


@require_safe
@study_view(MemberRole.VIEWER)
def comparison(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    if is_unchanged(request, _progress(study)["stamp"]):
        return HttpResponse(status=204)
    context = _comparison_context(study, question_or_404(study, key), request.floor)
    return render(request, "fusion/comparison.html", {"fusion": context})


def fusion_context(
    study: Study, question: Question, form: FusionForm | None = None, floor: int = 0
) -> dict[str, Any]:
    """What fusion/section.html needs."""
    context = _comparison_context(study, question, floor)
    current, preset = context["record"].current, preset_for(question)
    context |= {
        "form": form or FusionForm(question, groups_of(current) if current else []),
        "has_answers": queries.responses_to(study, question.key).exists(),
        "apart_layout": json.dumps(layout_of(question, [])),
        "preset_layout": json.dumps(layout_of(question, preset)) if preset else None,
    }
    return {"fusion": context}


def question_or_404(study: Study, key: str) -> Question:
    try:
        return queries.question_named(study, key)
    except InputError as error:
        raise Http404 from error


def _progress(study: Study) -> dict[str, Any]:
    has_stopped = training_status(study).has_stopped
    return {"has_stopped": has_stopped, "stamp": f"{results_stamp(study)}-{has_stopped}"}


def _comparison_context(study: Study, question: Question, floor: int) -> dict[str, Any]:
    # The stamp is read first, so that results stored meanwhile count as unseen.
    context, record = _progress(study), queries.fusion_record(study, question)
    context |= {"key": question.key, "record": record}
    if record.after:
        context["figures"] = comparison_charts(question, record.before, record.after, floor)
        context["notes"] = approximation_notes(approximations_used(study, question.key))
    return context


def _back_to_question(study: Study, key: str) -> HttpResponse:
    return redirect(reverse("question", args=[study.slug, key], fragment="fusion"))
