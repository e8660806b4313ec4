"""The questionnaire's outline, and all that is done from it."""

from collections.abc import Callable
from urllib.parse import quote, unquote

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from surveys.core.editing.arranging import Place
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.editor import question_services, section_services, services
from surveys.editor.outline import Outline
from surveys.editor.queries import draft_state, last_edit
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages

SWITCHES = {
    "require": ("required", True),
    "optional": ("required", False),
    "break": ("page_break", True),
    "unbreak": ("page_break", False),
}


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def outline(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            if action := next((name for name in ACTIONS if name in request.POST), None):
                ACTIONS[action](request, study)
        return redirect("editor", study.slug)
    state = draft_state(study)
    context = {
        "state": state,
        "outline": Outline(state.questionnaire),
        "sensitive": _sensitive_keys(state.questionnaire),
        "last_edit": last_edit(study, state),
    }
    return render(request, "editor/outline.html", context)


def to_outline(study: Study, *, question: str = "", section: str = "") -> HttpResponse:
    anchor = f"q-{quote(question, safe='')}" if question else f"s-{quote(section, safe='')}"
    return redirect(f"{reverse('editor', args=[study.slug])}#{anchor}")


def _sensitive_keys(questionnaire: Questionnaire) -> list[str]:
    return [question.key for question in questionnaire.questions if question.sensitive]


def _sent(request: StudyRequest, name: str) -> str:
    """Keys travel quoted, since a browser would change the line ends in an imported one."""
    return unquote(request.POST.get(name, ""))


def _ticked(request: StudyRequest, study: Study, field: str = "selected") -> list[str]:
    questionnaire = draft_state(study).questionnaire
    known = questionnaire.positions.keys() | questionnaire.groups_by_key.keys()
    if keys := [key for key in map(unquote, request.POST.getlist(field)) if key in known]:
        return keys
    if field in request.POST:
        raise InputError(_("Those questions are no longer in the questionnaire."))
    raise InputError(_("Tick at least one question first."))


def _undo(request: StudyRequest, study: Study) -> None:
    note = services.undo(study=study, seen=_sent(request, "seen"), user=request.user)
    messages.success(request, _("Undone: %s.") % note)


def _move(request: StudyRequest, study: Study) -> None:
    number, place = _sent(request, "place").strip(), Place(section=_sent(request, "section"))
    if (number and (not number.isdecimal() or len(number) > 6)) or not (number or place.section):
        raise InputError(_("Say where to move them to."))
    keys, to = _ticked(request, study), int(number) if number else place
    question_services.move_questions(study=study, keys=keys, place=to, user=request.user)


def _drag(request: StudyRequest, study: Study) -> None:
    place = Place(section=_sent(request, "into"), before=_sent(request, "before"))
    keys = _ticked(request, study, "dragged")
    question_services.move_questions(study=study, keys=keys, place=place, user=request.user)


def _duplicate(request: StudyRequest, study: Study) -> None:
    keys = _ticked(request, study)
    count = len(question_services.duplicate_questions(study=study, keys=keys, user=request.user))
    done = ngettext("Duplicated %d question.", "Duplicated %d questions.", count)
    messages.success(request, done % count)


def _switch(request: StudyRequest, study: Study) -> None:
    if setting := SWITCHES.get(_sent(request, "switch")):
        keys, (name, value) = _ticked(request, study), setting
        question_services.set_on_questions(
            study=study, keys=keys, name=name, value=value, user=request.user
        )


def _drop(request: StudyRequest, study: Study) -> None:
    is_sensitive = "drop_sensitive" in request.POST
    questionnaire, seen = draft_state(study).questionnaire, _sent(request, "seen")
    keys = _sensitive_keys(questionnaire) if is_sensitive else _ticked(request, study)
    gone = question_services.drop_questions(study=study, keys=keys, seen=seen, user=request.user)
    done = ngettext("Dropped %d question.", "Dropped %d questions.", gone) % gone
    advice = _("Check that the consent text still fits.") if is_sensitive else ""
    messages.success(request, f"{done} {advice}".strip())


def _drag_section(request: StudyRequest, study: Study) -> None:
    key, before = _sent(request, "dragged_section"), _sent(request, "before")
    section_services.move_section(study=study, key=key, before=before, user=request.user)


def _nudge_section(request: StudyRequest, study: Study) -> None:
    """The button names the section to move, and after a slash the one to put it before."""
    key, _slash, before = map(unquote, request.POST.get("move_section", "").partition("/"))
    section_services.move_section(study=study, key=key, before=before, user=request.user)


def _duplicate_section(request: StudyRequest, study: Study) -> None:
    key = _sent(request, "duplicate_section")
    copy = section_services.duplicate_section(study=study, key=key, user=request.user)
    messages.success(request, _("The copy is the section “%s”.") % copy.key)


def _drop_section(request: StudyRequest, study: Study) -> None:
    key, seen = _sent(request, "drop_section"), _sent(request, "seen")
    section_services.drop_section(study=study, key=key, seen=seen, user=request.user)
    messages.success(request, _("Dropped the section “%s”, with its questions.") % key)


# By the name of the button, or of the field that dragging sends.
ACTIONS: dict[str, Callable[[StudyRequest, Study], None]] = {
    "undo": _undo,
    "move": _move,
    "dragged": _drag,
    "duplicate": _duplicate,
    "switch": _switch,
    "drop": _drop,
    "drop_sensitive": _drop,
    "dragged_section": _drag_section,
    "move_section": _nudge_section,
    "duplicate_section": _duplicate_section,
    "drop_section": _drop_section,
}
