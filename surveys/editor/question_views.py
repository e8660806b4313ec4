"""The pages that add and edit questions."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from surveys.core.editing import revising
from surveys.core.editing.arranging import Place
from surveys.core.editing.blocks import block_named, chosen_blocks
from surveys.core.editing.sectioning import section_named
from surveys.core.errors import InputError
from surveys.core.kinds import Kind
from surveys.core.question import PURPOSES, ROLES_OF, Role
from surveys.editor import question_services
from surveys.editor.block_building import BlockBuilder
from surveys.editor.differences import changes_between
from surveys.editor.lines import FLAGS, Line, blank_lines
from surveys.editor.presets import option_lists
from surveys.editor.queries import DraftState, draft_state, ready_made, ready_made_in
from surveys.editor.question_form import QuestionForm
from surveys.editor.section_forms import PasteForm
from surveys.editor.views import to_outline
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on
from surveys.web.sent_forms import ONWARD_BUTTON

# What "Save and add another" does not carry over.
NOT_CARRIED = ("seen", "key", "text", "rows", "page_break", "valid_if", "invalid_message")


@study_view(MemberRole.OWNER)
def question(request: StudyRequest, study: Study) -> HttpResponse:
    """Edits the question that `?key=` names. Else it adds one: see `question_form`."""
    state, key = draft_state(study), request.GET.get("key", "")
    form = question_form(request, state)
    if form.old and form.old.key != key and not form.is_bound:
        messages.info(request, _("A repeat follows its original, which is shown here."))
    context: dict[str, Any] = {}
    if key and not form.old and request.POST.get("seen") != "new":
        messages.error(request, _("That question has been dropped. Saving adds it as a new one."))
        if form.is_bound:
            form.resend(seen="new")
    elif form.is_valid():
        with errors_on(form):
            mine = BlockBuilder(form, as_new="as_new" in request.POST)
            context = _conflict(form, mine)
            return _saved(request, study, form, mine)
    context |= {
        "state": state,
        "form": form,
        "flags": FLAGS,
        "blank_line": Line(),
        "own_pages": _own_pages(form),
        "published_keys": state.history.questions,
        "is_scorable": form.old and not form.old.group and form.old.first.role in PURPOSES,
        "for_script": {
            "types": {name: one.for_script() for name, one in form.types.items()},
            "lists": option_lists(state.questionnaire),
        },
    }
    return render(request, "editor/question.html", context)


def question_form(request: StudyRequest, state: DraftState) -> QuestionForm:
    """A new question goes to `?section=`, or `?after=` another, whose settings it starts from."""
    questionnaire, asked = state.questionnaire, request.GET
    old = block_named(questionnaire, asked.get("key", ""))
    if old and old.first.role is Role.REPEAT and not old.group:
        old = block_named(questionnaire, old.first.repeats or "")
    place, like = None, block_named(questionnaire, asked.get("after", ""))
    if like:
        place = Place(after=like.key)
    elif section := section_named(questionnaire, asked.get("section", "")):
        place = Place(section=section.key)
    form = QuestionForm(state, old, place, request.POST or None)
    if not (old or form.is_bound):
        carried = form.values_of(like) if like and not like.first.box_for else {}
        form.initial.update({name: carried[name] for name in carried if name not in NOT_CARRIED})
        kind = asked.get("kind") or form.initial["kind"]
        form.initial["kind"] = kind if kind in form.types else "choice"
        form.initial["role"] = carried.get("role", ROLES_OF[form.type.kind][0])
        form.initial["options"] = form.initial["options"] or blank_lines(form.type.usual_options)
        form.initial["with_sections"] = True
    return form


def _own_pages(form: QuestionForm) -> list[str]:
    """The keys of its rows and boxes, each of which has settings of its own."""
    return [one.key for one in form.old.questions if one.key != form.old.key] if form.old else []


def _saved(
    request: StudyRequest, study: Study, form: QuestionForm, mine: BlockBuilder
) -> HttpResponse:
    user, key = request.user, mine.block.key
    if form.old:
        question_services.revise_block(
            study=study,
            key=form.old.key,
            block=mine.block,
            renames=mine.renames,
            seen=form.cleaned_data["seen"],
            repeat="repeat" in request.POST,
            user=user,
        )
    else:
        with_sections = form.type.kind is Kind.ASSIGNMENT and form.cleaned_data["with_sections"]
        key = question_services.add_blocks(
            study=study,
            blocks=[mine.block],
            place=form.place,
            with_sections=with_sections,
            user=user,
        )[0].key
    messages.success(request, _("Saved “%s” to the draft.") % key)
    whole = chosen_blocks(draft_state(study).questionnaire, [key])
    key = whole[0].key if whole else key
    if request.POST.get(ONWARD_BUTTON) == "another":
        address = reverse("editor_question", args=[study.slug])
        return redirect(f"{address}?{urlencode({'after': key})}")
    return to_outline(study, question=key)


def _conflict(form: QuestionForm, mine: BlockBuilder) -> dict[str, Any]:
    """All that saving a stale form would change. After that is shown, saving is deliberate."""
    if not form.old or form["seen"].value() == form.old.fingerprint:
        return {}
    theirs, history = form.state.questionnaire, form.state.history
    edited = revising.revise(theirs, form.old.key, mine.block, history, mine.renames)
    form.resend(seen=form.old.fingerprint)
    return changes_between(theirs, edited)


@study_view(MemberRole.OWNER)
def paste(request: StudyRequest, study: Study) -> HttpResponse:
    questionnaire = draft_state(study).questionnaire
    form = PasteForm(
        questionnaire, request.POST or None, initial={"section": request.GET.get("section")}
    )
    if form.is_valid():
        with errors_on(form):
            added = question_services.add_blocks(
                study=study, blocks=form.blocks, place=form.place(), user=request.user
            )
            done = ngettext("Added %d question.", "Added %d questions.", len(added))
            messages.success(request, done % len(added))
            return to_outline(study, question=added[0].key)
    context = {"form": form, "for_script": {"lists": option_lists(questionnaire)}}
    return render(request, "editor/paste.html", context)


@study_view(MemberRole.OWNER)
def add_ready_made(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            if not (keys := request.POST.getlist("keys")):
                raise InputError(_("Tick at least one question first."))
            question_services.add_ready_made(study=study, keys=keys, user=request.user)
            messages.success(request, _("Added to the draft. You can reword them like any other."))
            return redirect("editor", study.slug)
    present = ready_made_in(draft_state(study).questionnaire)
    context = {"questions": ready_made().questions, "present": present}
    return render(request, "editor/ready_made.html", context)


@study_view(MemberRole.OWNER)
def add_inventory(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            name = request.POST.get("inventory", "")
            question_services.add_inventory(study=study, name=name, user=request.user)
            messages.success(request, _("The inventory and its five scales are in the draft."))
            return redirect("editor", study.slug)
    return render(request, "editor/inventory.html")
