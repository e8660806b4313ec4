"""The draft's pages as participants will see them. Nothing here is stored."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from surveys.core.editing import arranging, revising
from surveys.core.editing.blocks import Block, block_named, chosen_blocks
from surveys.core.errors import InputError
from surveys.core.formatting import as_text
from surveys.core.labels import shorten
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route
from surveys.editor.block_building import BlockBuilder
from surveys.editor.previewing import (
    AnswersForm,
    answers_showing,
    field_name,
    page_showing,
    seed_showing,
)
from surveys.editor.queries import draft_state
from surveys.editor.question_form import QuestionForm
from surveys.editor.question_views import question_form
from surveys.models import MemberRole, Study
from surveys.studies.pictures import with_pictures
from surveys.taking.preview import preview_html, preview_route
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.VIEWER)
def preview(request: StudyRequest, study: Study) -> HttpResponse:
    """`?key=` leads on to answers and a page that show that question."""
    state = draft_state(study)
    questionnaire = with_pictures(state.version().questionnaire, study.pk)
    if block := block_named(questionnaire, request.GET.get("key", "")):
        return redirect(f"{request.path}?{urlencode(_query_showing(questionnaire, block))}")
    form = AnswersForm(questionnaire, request.GET)
    answers = form.answers()
    seed = (form.cleaned_data.get("seed") or 0) + ("reshuffle" in request.GET)
    route = preview_route(questionnaire, answers, seed)
    asked = request.GET.get("page", "")
    wanted = int(asked) if asked.isdecimal() and len(asked) < 7 else 0
    page = route.furthest(wanted) if route.shown else None
    context = {
        "state": state,
        "form": form,
        "seed": str(seed),
        "page": page,
        "pages": [(number, _page_name(route, number)) for number in route.shown],
        "document": "" if page is None else preview_html(route, page),
        "ending": route.flow.ending,
    }
    return render(request, "editor/preview.html", context)


def _query_showing(questionnaire: Questionnaire, block: Block) -> dict[str, Any]:
    answers = answers_showing(questionnaire, block)
    seed = seed_showing(questionnaire, answers, block)
    page = page_showing(preview_route(questionnaire, answers, seed), block)
    fields = {field_name(questionnaire.positions[key]): value for key, value in answers.items()}
    return fields | {"seed": seed, "page": page or 0}


def _page_name(route: Route, page: int) -> str:
    questionnaire = route.layout.questionnaire
    first = questionnaire.full_text(questionnaire.questions[route.pages[page][0]])
    text = route.sections[page].title or first
    return shorten(route.flow.piped(as_text(text, questionnaire.markdown)), 50)


@study_view(MemberRole.OWNER)
@require_POST
def question_preview(request: StudyRequest, study: Study) -> HttpResponse:
    """The question that its form holds now, alone on its page."""
    form, context = question_form(request, draft_state(study)), {}
    try:
        if form.is_valid():
            edited, block = _tried_out(form)
            context = _alone(with_pictures(edited, study.pk), block)
    except InputError as error:
        context = {"problem": str(error)}
    return render(request, "editor/question_preview.html", context)


def _tried_out(form: QuestionForm) -> tuple[Questionnaire, Block]:
    mine, questionnaire, history = BlockBuilder(form), form.state.questionnaire, form.state.history
    if form.old:
        edited = revising.revise(questionnaire, form.old.key, mine.block, history, mine.renames)
        return edited, mine.block
    edited, place = (
        (questionnaire, form.place) if form.place else arranging.at_the_end(questionnaire)
    )
    edited, (block,) = arranging.add(edited, [mine.block], history, place)
    return edited, block


def _alone(questionnaire: Questionnaire, block: Block) -> dict[str, Any]:
    answers = answers_showing(questionnaire, block)
    route = preview_route(questionnaire, answers, seed_showing(questionnaire, answers, block))
    if (page := page_showing(route, block)) is None:
        return {"is_hidden": True, "on_page": block.first.on_page}
    whole = chosen_blocks(questionnaire, block.keys)[0].keys
    route.pages[page] = [at for at in route.pages[page] if questionnaire.questions[at].key in whole]
    return {"document": preview_html(route, page)}
