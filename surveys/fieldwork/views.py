"""The live view of recruitment, and the buttons that open, pause and close a study."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from surveys.editor.queries import draft_state
from surveys.editor.review import review_of
from surveys.fieldwork import lifecycle, progress, simulation
from surveys.models import MemberRole, Study
from surveys.studies.forms import SimulateForm
from surveys.studies.simulated import remove_simulated
from surveys.taking.admission import entry_refusal, most_completes
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages


@study_view(MemberRole.VIEWER)
def field(request: StudyRequest, study: Study) -> HttpResponse:
    published = study.versions.exclude(published_at=None)
    numbers = list(published.values_list("number", flat=True))
    chosen = [number for number in numbers if str(number) == request.GET.get("version")] or numbers
    version = published.get(number=chosen[-1]) if chosen else None
    context: dict[str, Any] = {
        "progress": progress.progress(study, version),
        "version": version,
        "numbers": numbers,
        "has_draft": study.versions.filter(published_at=None).exists(),
        "opening_removes_simulated": study.has_simulated and not study.is_demo,
        "awaits_review": lifecycle.awaits_review(study),
        "refusal": entry_refusal(study),
        "most_completes": study.target_completes and most_completes(study.target_completes),
    }
    # The review stands outside the part of the page that refreshes itself.
    is_refresh = "HX-Request" in request.headers
    if context["awaits_review"] and request.role == MemberRole.OWNER and not is_refresh:
        state = draft_state(study)
        fielded = state.current.questionnaire if state.current else state.questionnaire
        context |= review_of(study, fielded.with_scoring(state.scoring))
        context["seen"] = state.fingerprint
    return render(request, "fieldwork/field.html", context)


@require_POST
@study_view(MemberRole.OWNER)
def change_state(request: StudyRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        match request.POST.get("state"):
            case Study.State.OPEN:
                seen = request.POST.get("seen", "")
                lifecycle.open_study(study=study, user=request.user, seen=seen)
                messages.success(request, _("The study is open."))
            case Study.State.PAUSED:
                lifecycle.pause_study(study=study, user=request.user)
                messages.success(request, _("The study is paused."))
            case Study.State.CLOSED:
                lifecycle.close_study(study=study, user=request.user)
                messages.success(request, _("The study is closed."))
    return redirect("field", study.slug)


@require_POST
@study_view(MemberRole.OWNER)
def simulated(request: StudyRequest, study: Study) -> HttpResponse:
    form = SimulateForm(request.POST)
    with errors_as_messages(request):
        if "remove" in request.POST:
            remove_simulated(study=study, user=request.user)
            messages.success(request, _("The simulated respondents have been removed."))
        elif form.is_valid():
            simulation.add_simulated(study=study, user=request.user, **form.cleaned_data)
            messages.success(request, _("Simulated respondents added. The analyses will follow."))
        else:
            messages.error(request, str(form.errors["people"][0]))
    return redirect("settings", study.slug)
