"""The pages for a section and for a randomiser."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from surveys.core.editing import fingerprint, sectioning
from surveys.editor import section_services
from surveys.editor.differences import changes_between
from surveys.editor.queries import draft_state
from surveys.editor.section_forms import RandomiserForm, SectionForm
from surveys.editor.views import to_outline
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on


@study_view(MemberRole.OWNER)
def section(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits the section that `?key=` names. Else it adds one, last or `?after=` another."""
    questionnaire, user = draft_state(study).questionnaire, request.user
    key, after = request.GET.get("key", ""), request.GET.get("after", "")
    old = sectioning.section_named(questionnaire, key)
    form = SectionForm(questionnaire, old, after, request.POST or None)
    context: dict[str, Any] = {"form": form, "questionnaire": questionnaire}
    if key and not old and request.POST.get("seen") != "new":
        messages.error(request, _("That section has been dropped. Saving adds it as a new one."))
        if form.is_bound:
            form.resend(seen="new")
    elif form.is_valid():
        with errors_on(form):
            mine, seen = form.section(), form.cleaned_data["seen"]
            if old is None:
                mine = section_services.add_section(
                    study=study, section=mine, after=after, user=user
                )
            else:
                if seen != fingerprint(old):
                    edited = sectioning.revise_section(questionnaire, key, mine)
                    context |= changes_between(questionnaire, edited)
                    form.resend(seen=fingerprint(old))
                section_services.revise_section(
                    study=study, key=key, section=mine, seen=seen, user=user
                )
            messages.success(request, _("Saved “%s” to the draft.") % mine.key)
            return to_outline(study, section=mine.key)
    return render(request, "editor/section.html", context)


@study_view(MemberRole.OWNER)
def randomiser(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits or removes the randomiser that `?key=` names, or else adds one."""
    questionnaire, posted = draft_state(study).questionnaire, request.POST
    old = next(
        (one for one in questionnaire.randomisers if one.key == request.GET.get("key")), None
    )
    form = RandomiserForm(questionnaire, old, posted or None)
    # Its fields go by the sections' places, so a stale form is shown afresh.
    is_stale = posted and posted.get("seen") != form.initial["seen"]
    if is_stale or "remove" in posted or form.is_valid():
        with errors_as_messages(request):
            mine = None if is_stale or "remove" in posted else form.randomiser()
            section_services.set_randomiser(
                study=study,
                key=old.key if old else None,
                randomiser=mine,
                seen=posted.get("seen", ""),
                user=request.user,
            )
            return redirect("editor", study.slug)
    form = RandomiserForm(questionnaire, old) if is_stale else form
    return render(request, "editor/randomiser.html", {"form": form})
