"""The Scoring pages: the overview with its history, a scale, and a question."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from surveys.core.changes import describe_rescoring
from surveys.core.errors import InputError
from surveys.core.question import PURPOSES
from surveys.core.questionnaire import as_read
from surveys.core.scale_editing import linked_scales
from surveys.editor.forms import SeenForm
from surveys.editor.presets import PRESETS
from surveys.editor.views import to_outline
from surveys.models import MemberRole, Study
from surveys.scoring import services
from surveys.scoring.forms import RestoreForm, VariableForm
from surveys.scoring.queries import ScoringState, scoring_state
from surveys.scoring.scale_form import ScaleForm
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on

HISTORY_PAGE = 10


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def overview(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            _restore(request, study)
        return redirect("scoring", study.slug)
    state = scoring_state(study)
    scoring = state.pooled.scoring
    in_scales = scoring.first_scales()
    others = [
        as_read(one, scoring.variable(key))
        for key, one in state.scorable.items()
        if key not in in_scales
    ]
    history = study.scorings.order_by("-id").select_related("author").defer("definition")
    context = {
        "seen": state.fingerprint,
        "cards": [(scale, state.plain.items_of(scale)) for scale in scoring.scales],
        "others": [(one, PURPOSES[one.role].value, state.standing(one.key)) for one in others],
        "numbers": [one.key for one in state.plain.numbers(*PURPOSES)],
        "history": Paginator(history, HISTORY_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "scoring/overview.html", context)


def _restore(request: StudyRequest, study: Study) -> None:
    form = RestoreForm(request.POST)
    if not form.is_valid():
        raise InputError(_("Choose a scoring to restore."))
    version_id, seen = form.cleaned_data["version"], form.cleaned_data["seen"]
    _report(
        request,
        services.restore_scoring(study=study, version_id=version_id, seen=seen, user=request.user),
        _("Restored. Everyone is scored this way now."),
    )


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def scale(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits the scale that `?key=` names, or else adds one."""
    state, key = scoring_state(study), request.GET.get("key")
    scoring, posted = state.pooled.scoring, request.POST
    old = scoring.scale(key or "")
    if key and not old and (not posted or "delete" in posted):
        messages.info(request, _("That scale has been deleted, or has another key now."))
        return redirect("scoring", study.slug)
    if not old and request.role < MemberRole.OWNER:
        return redirect("scoring", study.slug)
    form = ScaleForm(state, old, posted or None)
    if preset := PRESETS.get(posted.get("preset", "")):
        form = _with_steps(form, preset[1])
    elif old and "delete" in posted:
        with errors_as_messages(request):
            seen = posted.get("seen", "")
            services.delete_scale(study=study, key=old.key, seen=seen, user=request.user)
            messages.success(request, _("Deleted “%s”. The history can restore it.") % old.name)
        return redirect("scoring", study.slug)
    elif _is_ready(form, state) and not form.steps_proposed:
        with errors_on(form):
            _save_scale(request, study, form)
            if form.added and request.GET.get("from") == "editor":
                return to_outline(study, question=form.added[0].key)
            return redirect("scoring", study.slug)
    context = {
        "presets": {name: label for name, (label, _steps) in PRESETS.items()},
        "same_steps": linked_scales(scoring, old, "steps") if old else [],
        "same_purpose": linked_scales(scoring, old, "purpose") if old else [],
    }
    return render(request, "scoring/scale.html", context | _form_context(study, form, state))


def _with_steps(form: ScaleForm, steps: str) -> ScaleForm:
    """The form as it was filled in, with a preset's steps, and not yet checked."""
    unchecked = ScaleForm(form.state, form.old)
    unchecked.initial.update({name: form[name].value() for name in form.fields}, steps=steps)
    return unchecked


def _save_scale(request: StudyRequest, study: Study, form: ScaleForm) -> None:
    seen, user = form.cleaned_data["seen"], request.user
    saved = services.rescore(
        study=study,
        scoring=form.scoring(),
        new_items=form.added,
        instructions=form.cleaned_data["instructions"],
        seen=seen,
        user=user,
    )
    done = [_("Saved “%s”.") % form.scale.name]
    before = form.study.scoring.scales
    if linked := [one.name for one in form.scales if one not in (form.scale, *before)]:
        done.append(_("The change also applies to %s.") % ", ".join(linked))
    if added := len(form.added):
        done.append(
            ngettext(
                "%d new item is in the draft. Publish the questionnaire to ask it.",
                "%d new items are in the draft. Publish the questionnaire to ask them.",
                added,
            )
            % added
        )
    _report(request, saved, " ".join(done))


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def question(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits how the question that `?key=` names is read."""
    state = scoring_state(study)
    if not (asked := state.scorable.get(request.GET.get("key", ""))):
        messages.info(request, _("The study has no such question to score."))
        return redirect("scoring", study.slug)
    form = VariableForm(state, asked, request.POST or None)
    if _is_ready(form, state):
        with errors_on(form):
            seen, user = form.cleaned_data["seen"], request.user
            saved = services.rescore(study=study, scoring=form.scoring(), seen=seen, user=user)
            _report(request, saved, _("Saved how “%s” is scored.") % asked.key)
            return redirect("scoring", study.slug)
    context = {"standing": state.standing(asked.key)} | _form_context(study, form, state)
    return render(request, "scoring/question.html", context)


def _is_ready(form: SeenForm, state: ScoringState) -> bool:
    return form.is_valid() and form.cleaned_data["seen"] == state.fingerprint


def _form_context(
    study: Study, form: ScaleForm | VariableForm, state: ScoringState
) -> dict[str, Any]:
    """A stale form says all that it would change. After that, saving again is deliberate."""
    context: dict[str, Any] = {"form": form}
    if not form.is_bound or form["seen"].value() == state.fingerprint:
        return context
    context["latest_change"] = study.scorings.last()
    if form.is_valid():
        with errors_on(form):
            stored, mine = state.pooled.scoring, form.scoring()
            context["overwrites"] = mine != stored and describe_rescoring(stored, mine)
            form.resend(seen=state.fingerprint)
    return context


def _report(request: StudyRequest, saved: bool, done: str) -> None:
    if saved:
        messages.success(request, done)
    else:
        messages.info(request, _("Nothing has changed."))
