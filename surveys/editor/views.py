"""The questionnaire's outline, and the page for one question."""

import zlib
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from surveys.core import editing
from surveys.core.changes import differences
from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.paging import is_statement, page_slots
from surveys.core.questionnaire import Question, Questionnaire, Role, scored
from surveys.editor import services
from surveys.editor.differences import named
from surveys.editor.queries import draft_state, ready_made
from surveys.editor.question_form import EFFECTS, ROLE_NAMES, OptionRow, QuestionForm
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def outline(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            _rearrange(request, study, request.POST)
        return redirect("editor", study.slug)
    state = draft_state(study)
    questionnaire = state.questionnaire
    context = {
        "state": state,
        "seen": editing.fingerprint(questionnaire),
        "pages": _pages(questionnaire),
        "sensitive": _sensitive_keys(questionnaire),
    }
    return render(request, "editor/outline.html", context)


def _pages(questionnaire: Questionnaire) -> list[list[dict[str, Any]]]:
    read = scored(questionnaire)

    def row(position: int) -> dict[str, Any]:
        question = questionnaire.questions[position]
        labels = " / ".join(question.labels.values())
        return {
            "number": position + 1,
            "question": question,
            "scales": questionnaire.scoring.scales_of(question.key),
            # Stays with the question as it moves, so that its arrow keeps the focus.
            "handle": zlib.crc32(question.key.encode()),
            "answers": "" if is_statement(question) else shorten(labels, 90),
            "kind": str(ROLE_NAMES[read[question.key].role]),
            "screens_out": any(option.screens_out for option in question.options),
        }

    return [[row(position) for position in slots] for slots in page_slots(questionnaire)]


def _sensitive_keys(questionnaire: Questionnaire) -> list[str]:
    return [question.key for question in questionnaire.questions if question.sensitive]


def _rearrange(request: StudyRequest, study: Study, posted: QueryDict) -> None:
    user, questionnaire = request.user, draft_state(study).questionnaire
    for direction, step in (("up", -1), ("down", 1)):
        if direction in posted:
            services.nudge_question(study=study, key=str(posted[direction]), step=step, user=user)
            return
    keys = [key for key in questionnaire.positions if key in posted.getlist("selected")]
    if "drop_sensitive" in posted:
        keys = _sensitive_keys(questionnaire)
    if not keys:
        raise InputError(_("Tick at least one question first."))
    if "move" in posted:
        place = posted.get("place", "").strip()
        if not place.isdecimal() or len(place) > 6:
            raise InputError(_("Give the number of the place to move them to."))
        services.move_questions(study=study, keys=keys, position=int(place) - 1, user=user)
    elif "drop" in posted or "drop_sensitive" in posted:
        gone = services.drop_questions(
            study=study, keys=keys, seen=posted.get("seen", ""), user=user
        )
        done = ngettext("Dropped %d question.", "Dropped %d questions.", gone) % gone
        if "drop_sensitive" in posted:
            done += " " + _("Check that the consent text still fits.")
        messages.success(request, done)


@study_view(MemberRole.OWNER)
def question(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits the question that `?key=` names, or else adds one."""
    state, key = draft_state(study), request.GET.get("key")
    old = state.questionnaire[key] if key and key in state.questionnaire.positions else None
    if old and old.role is Role.REPEAT:
        old = state.questionnaire[old.repeats or ""]
        messages.info(request, _("A repeat follows its original, which is shown here."))
    # Choosing another question for the condition fetches that question's answers.
    asked = (
        {"show_if": request.GET["show_if"], "show_if_answers": ()}
        if "show_if" in request.GET
        else {}
    )
    form = QuestionForm(state, old, request.POST or None, **asked)
    mine = None
    if key and not old and request.POST.get("seen") != "new":
        messages.error(request, _("That question has been dropped. Saving adds it as a new one."))
        if form.is_bound:
            form.resend(seen="new")
    elif form.is_valid():
        with errors_on(form):
            mine = form.question(as_new="as_new" in request.POST)
            saved = _save_question(request, study, form, mine)
            messages.success(request, _("Saved “%s” to the draft.") % saved)
            place = draft_state(study).questionnaire.positions.get(saved, 0) + 1
            return redirect(f"{reverse('editor', args=[study.slug])}#question-{place}")
    context = {"form": form, "effects": EFFECTS, "blank_row": OptionRow()}
    return render(request, "editor/question.html", context | _conflict(form, mine))


def _save_question(
    request: StudyRequest, study: Study, form: QuestionForm, edited: Question
) -> str:
    user = request.user
    if form.old is None:
        return services.add_questions(study=study, questions=[edited], user=user)[0].key
    seen = form.cleaned_data["seen"]
    services.revise_question(study=study, key=form.old.key, question=edited, seen=seen, user=user)
    if "repeat" in request.POST and edited.options:
        services.repeat_question(study=study, key=edited.key, user=user)
    return edited.key


def _conflict(form: QuestionForm, mine: Question | None) -> dict[str, Any]:
    """All that saving a stale form would change. After that is shown, saving is deliberate."""
    if not (mine and form.old) or form["seen"].value() == editing.fingerprint(form.old):
        return {}
    form.resend(seen=editing.fingerprint(form.old))
    return {"edited": [(form.old, named(differences(form.old, mine)))]}


@study_view(MemberRole.OWNER)
def add_ready_made(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            if not (keys := request.POST.getlist("keys")):
                raise InputError(_("Tick at least one question first."))
            services.add_ready_made(study=study, keys=keys, user=request.user)
            messages.success(request, _("Added to the draft. You can reword them like any other."))
            return redirect("editor", study.slug)
    present = {question.text for question in draft_state(study).questionnaire.questions}
    context = {"questions": ready_made().questions, "present": present}
    return render(request, "editor/ready_made.html", context)
