"""The pages of questions, and their autosave."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _

from surveys.core.codes import with_answers
from surveys.core.errors import InputError
from surveys.core.route import Route
from surveys.models import Response
from surveys.taking import answering
from surveys.taking.admission import answer_refusal
from surveys.taking.closing import exit_for
from surveys.taking.forms import PageForm
from surveys.taking.markup import page_html
from surveys.taking.rendering import READ_AND_WRITE, notice, private_view
from surveys.taking.snapshots import ResponseSnapshot, survey_texts


@private_view(READ_AND_WRITE)
def questions(request: HttpRequest, snapshot: ResponseSnapshot, number: int) -> HttpResponse:
    if snapshot.status != Response.Status.PARTIAL:
        return redirect_to_page(snapshot, None)
    if refusal := answer_refusal(snapshot):
        way_back = exit_for(Response.objects.select_related("study").get(pk=snapshot.id))
        return _refuse(f"{refusal}_part_way", snapshot, 403, exit=way_back)
    route, page = snapshot.route(), number - 1
    if request.method != "POST":
        if not _is_open(page, route, snapshot):
            return redirect_to_page(snapshot, route.furthest(snapshot.pages_done))
        has_prompt = route.pages[page][0] in snapshot.layout.text_positions
        texts = survey_texts(snapshot) if has_prompt else {}
        return HttpResponse(page_html(snapshot, route, page, texts, errors={}))
    try:
        form = _read_form(request, snapshot, route, page)
    except InputError as problem:
        return _refuse("not_saved", snapshot, 400, problem=problem)
    return _submit(snapshot, route, page, form)


@private_view(("POST",))
def autosave(request: HttpRequest, snapshot: ResponseSnapshot, number: int) -> HttpResponse:
    if snapshot.status != Response.Status.PARTIAL or answer_refusal(snapshot):
        return HttpResponse(status=409)
    try:
        form = _read_form(request, snapshot, snapshot.route(), number - 1)
    except InputError as problem:
        return _refuse("not_saved", snapshot, 400, problem=problem)
    if not form.is_current:
        return HttpResponse(status=409)
    answering.save_draft(snapshot=snapshot, page_answers=form.answers)
    return HttpResponse(status=422 if form.errors else 204)


def redirect_to_page(snapshot: ResponseSnapshot, page: int | None) -> HttpResponse:
    return HttpResponseRedirect(snapshot.link if page is None else f"{snapshot.link}{page + 1}/")


def _is_open(page: int, route: Route, snapshot: ResponseSnapshot) -> bool:
    return page in route.shown and page <= route.furthest(snapshot.pages_done)


def _read_form(
    request: HttpRequest, snapshot: ResponseSnapshot, route: Route, page: int
) -> PageForm:
    if not _is_open(page, route, snapshot):
        raise InputError(_("This page is out of date."))
    return PageForm(snapshot, page, route.pages[page], request.POST)


def _submit(snapshot: ResponseSnapshot, route: Route, page: int, form: PageForm) -> HttpResponse:
    errors = form.errors
    if not form.goes_back:
        route.answers = with_answers(snapshot.answers, form.answers.codes)
        written = [position for position, text in form.typed.items() if text]
        for position in route.missing(page, written):
            is_prompt = position in snapshot.layout.text_positions
            errors[position] = _("Write an answer.") if is_prompt else _("Choose an answer.")
    if not errors and not form.goes_back:
        return redirect_to_page(
            snapshot, answering.submit_page(snapshot=snapshot, page=page, page_answers=form.answers)
        )
    saved = answering.save_draft(
        snapshot=snapshot, page_answers=form.answers, advance_sequence=True
    )
    if errors:
        return HttpResponse(page_html(saved, route, page, form.typed, errors))
    return redirect_to_page(snapshot, route.before(page) or 0)


def _refuse(
    reason: str, snapshot: ResponseSnapshot, status: int, **context: object
) -> HttpResponse:
    return notice(
        reason, snapshot.layout.questionnaire, status=status, snapshot=snapshot, **context
    )
