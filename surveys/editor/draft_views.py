"""The draft as a whole: its wording, its TOML file, and publishing it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from surveys.core.changes import describe_rescoring, unscored_versions
from surveys.core.editing import WORDING, fingerprint
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.rescoring import keeping_dropped, settled
from surveys.core.study_file import read_questionnaire
from surveys.editor.differences import FIELD_NAMES, changes_between
from surveys.editor.forms import FileForm, WordingForm
from surveys.editor.queries import DraftState, draft_state
from surveys.editor.review import review_of
from surveys.editor.services import change_wording, discard_draft, publish, replace_questionnaire
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on


@study_view(MemberRole.OWNER)
def wording(request: StudyRequest, study: Study) -> HttpResponse:
    state = draft_state(study)
    saved = {name: getattr(state.questionnaire, name) for name in WORDING}
    now = fingerprint(state.questionnaire, WORDING)
    form = WordingForm(state.questionnaire, request.POST or None, initial=saved | {"seen": now})
    if form.is_valid():
        with errors_on(form):
            seen = form.cleaned_data["seen"]
            change_wording(study=study, wording=form.cleaned_data, seen=seen, user=request.user)
            messages.success(request, _("Saved to the draft."))
            return redirect("editor_wording", study.slug)
    context: dict[str, Any] = {"state": state, "form": form}
    if form.is_bound and form["seen"].value() != now:
        context["theirs"] = [
            (FIELD_NAMES[name], saved[name]) for name in WORDING if name in form.changed_data
        ]
        form.resend(seen=now)
    return render(request, "editor/wording.html", context)


@study_view(MemberRole.OWNER)
def as_file(request: StudyRequest, study: Study) -> HttpResponse:
    state = draft_state(study)
    now = state.fingerprint
    initial = {"seen": now, "text": state.as_toml()}
    form = FileForm(request.POST or None, request.FILES or None, initial=initial)
    mine = None
    if form.is_valid():
        with errors_on(form):
            mine = read_questionnaire(form.cleaned_data["text"], state.history)
            rescored = replace_questionnaire(
                study=study,
                questionnaire=mine,
                seen=form.cleaned_data["seen"],
                user=request.user,
            )
            saved = _("The questions are saved to the draft. The new scoring applies at once.")
            messages.success(request, saved if rescored else _("Saved to the draft."))
            return redirect("editor", study.slug)
    context: dict[str, Any] = {"state": state, "form": form}
    if mine and form["seen"].value() != now:
        with errors_on(form):
            context |= _overwritten(state, mine)
            form.resend(seen=now)
    return render(request, "editor/file.html", context)


def _overwritten(state: DraftState, mine: Questionnaire) -> dict[str, Any]:
    """All that saving a stale file would change. After that is shown, saving is deliberate."""
    scoring = keeping_dropped(mine, state.scoring, state.history.questions)
    scoring = settled(scoring, pool([*(one.questionnaire for one in state.published), mine]))
    rescoring = scoring != state.scoring and describe_rescoring(state.scoring, scoring)
    return changes_between(state.questionnaire, mine) | {"rescoring": rescoring}


@study_view(MemberRole.VIEWER)
def download(request: StudyRequest, study: Study, number: int | None = None) -> HttpResponse:
    try:
        text = draft_state(study).as_toml(number)
    except InputError:
        raise Http404 from None
    name = f"{study.slug}-v{number}.toml" if number else f"{study.slug}.toml"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="application/toml; charset=utf-8", headers=headers)


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def review(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            messages.success(request, _settle_draft(request, study))
            return redirect("field" if study.state == Study.State.DRAFT else "editor", study.slug)
    state = draft_state(study)
    context: dict[str, Any] = {"state": state, "seen": state.fingerprint}
    if state.draft:
        context |= review_of(study, state.questionnaire)
    if state.draft and state.current:
        context |= changes_between(state.current.questionnaire, state.questionnaire) | {
            "unscored": unscored_versions(state.scoring, state.versions),
            "rewordings": state.history.rewordings(state.questionnaire),
        }
    return render(request, "editor/review.html", context)


def _settle_draft(request: StudyRequest, study: Study) -> str:
    seen = request.POST.get("seen", "")
    if "discard" in request.POST:
        discard_draft(study=study, seen=seen, user=request.user)
        return _("The draft has been discarded.")
    same = "same_meaning" in request.POST
    version = publish(study=study, user=request.user, seen=seen, same_meaning=same)
    return _("Version %d is published.") % version.number
