"""The pages of questions, and their autosave."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from surveys.core.errors import InputError
from surveys.core.route import Route
from surveys.core.values import BLANK
from surveys.models import Response
from surveys.taking import answering, limited
from surveys.taking.admission import answer_refusal
from surveys.taking.closing import exit_for
from surveys.taking.forms import PageForm, texts_sent
from surveys.taking.markup import page_html
from surveys.taking.problems import page_problems
from surveys.taking.rendering import READ_AND_WRITE, notice, private_view
from surveys.taking.sheet import Sheet
from surveys.taking.snapshots import ResponseSnapshot


@private_view(READ_AND_WRITE, allow_limited=True)
def questions(request: HttpRequest, snapshot: ResponseSnapshot, number: int) -> HttpResponse:
    if request.method != "POST":
        return _show(request, snapshot, number - 1)
    reply = _receive(request, snapshot, number - 1)
    if "X-Page-Script" in request.headers and reply.status_code == 302:
        # fetch() would follow a redirect, and the page would then be loaded twice.
        reply.status_code = 204
    return reply


@private_view(("POST",), allow_limited=True)
def autosave(request: HttpRequest, snapshot: ResponseSnapshot, number: int) -> HttpResponse:
    if snapshot.status != Response.Status.PARTIAL or answer_refusal(snapshot):
        return HttpResponse(status=409)
    if not limited.may_open(snapshot, route := snapshot.route(), number - 1):
        return HttpResponse(status=409)
    try:
        form = PageForm(snapshot, route, number - 1, request.POST)
    except InputError as problem:
        return _refuse("not_saved", snapshot, 400, problem=problem)
    if form.would_overwrite:
        return HttpResponse(status=409)
    # A late copy of what is stored must not put the person's newer page out of date.
    if form.is_current or form.changes:
        author = form.link_author or form.tab
        answering.save_draft(snapshot=snapshot, page_answers=form.answers, author=author)
    return HttpResponse(status=422 if form.errors else 204)


def redirect_to_page(snapshot: ResponseSnapshot, page: int | None, query: str = "") -> HttpResponse:
    path = snapshot.link if page is None else f"{snapshot.link}{page + 1}/"
    return HttpResponseRedirect(path + query)


def _show(request: HttpRequest, snapshot: ResponseSnapshot, page: int) -> HttpResponse:
    if snapshot.status != Response.Status.PARTIAL:
        return redirect_to_page(snapshot, None)
    if refusal := answer_refusal(snapshot):
        response = Response.objects.select_related("study").get(pk=snapshot.id)
        way_back = exit_for(response, snapshot.layout)
        return _refuse(f"{refusal}_part_way", snapshot, 403, exit=way_back)
    route, was_stale = snapshot.route(), "stale" in request.GET
    if not route.shown:
        # Every page hung on a panel's ID, which has been purged since.
        answering.begin(snapshot=snapshot, values={})
        return redirect_to_page(snapshot, None)
    if not snapshot.has_reached(route, page) or not limited.may_open(snapshot, route, page):
        return redirect_to_page(snapshot, route.furthest(snapshot.pages_done), "?stale" * was_stale)
    if (earlier := route.skipped_draw(page)) is not None:
        return redirect_to_page(snapshot, earlier)
    sheet = _visible_sheet(snapshot, route, page)
    if "missed" in request.GET:
        sheet = replace(sheet, errors=page_problems(sheet))
    was_early = "early" in request.GET
    return HttpResponse(page_html(snapshot, sheet, was_stale=was_stale, was_early=was_early))


def _receive(request: HttpRequest, snapshot: ResponseSnapshot, page: int) -> HttpResponse:
    """Redirect, so that Reload and Back send nothing again, unless text must be handed back."""
    if snapshot.status != Response.Status.PARTIAL or answer_refusal(snapshot):
        return redirect_to_page(snapshot, page)
    route = snapshot.route()
    if not limited.may_open(snapshot, route, page):
        # Unread, since what is wrong with it would tell which questions that page had.
        return _out_of_date(snapshot, page, texts_sent(snapshot.layout, request.POST))
    try:
        form = PageForm(snapshot, route, page, request.POST)
    except InputError as problem:
        return _refuse("not_saved", snapshot, 400, problem=problem)
    if form.would_overwrite:
        return _out_of_date(snapshot, page, form.unsaved_texts())
    if form.errors:
        # Nothing is stored, so this page can be sent again, by the person or by a reload.
        return HttpResponse(page_html(snapshot, _handed_back(snapshot, route, form)))
    route, obstacle = route.with_values(form.answers.values), ""
    if page_problems(Sheet(route, page)):
        obstacle = "?missed"
    elif snapshot.seconds_to_wait(route, page):
        obstacle = "?early"
    if not (obstacle or form.goes_back or form.takes_break):
        following = answering.submit_page(
            snapshot=snapshot, route=route, page=page, bot_signs=form.answers.bot_signs
        )
        return redirect_to_page(snapshot, following)
    answering.save_draft(snapshot=snapshot, page_answers=form.answers, author=form.link_author)
    if form.takes_break:
        return HttpResponseRedirect(f"{snapshot.link}later/")
    if form.goes_back:
        return redirect_to_page(snapshot, route.before(page) or 0)
    return redirect_to_page(snapshot, page, obstacle)


def _out_of_date(snapshot: ResponseSnapshot, page: int, unsaved: list[str]) -> HttpResponse:
    if unsaved:
        return _refuse("stale_text", snapshot, 409, unsaved=unsaved)
    return redirect_to_page(snapshot, page, "?stale")


def _visible_sheet(snapshot: ResponseSnapshot, route: Route, page: int) -> Sheet:
    if limited.hides_answers(snapshot, page):
        route = route.with_values(dict.fromkeys(route.pages[page], BLANK))
    return Sheet(route, page, conceals=snapshot.is_limited)


def _handed_back(snapshot: ResponseSnapshot, route: Route, form: PageForm) -> Sheet:
    """The page as it was entered, with everything that is wrong with it."""
    sheet, questions = _visible_sheet(snapshot, route, form.page), snapshot.layout.questions
    sheet = replace(sheet, route=sheet.route.with_values(form.answers.values))
    unfit = {questions[position].key: error for position, error in form.errors.items()}
    return replace(sheet, overrides=form.entered, errors=page_problems(sheet) | unfit)


def _refuse(
    reason: str, snapshot: ResponseSnapshot, status: int, **context: object
) -> HttpResponse:
    return notice(
        reason, snapshot.layout.questionnaire, status=status, snapshot=snapshot, **context
    )
