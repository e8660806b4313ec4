"""The private link itself, and what it offers: resuming, the exit, a download and withdrawal."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from surveys.core.errors import InputError
from surveys.core.panels import Panel
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.spreadsheet import write_csv
from surveys.models import Response, Study, TextSample
from surveys.models.prepared import PreparedQuery
from surveys.studies.queries import current_scoring
from surveys.taking import closing, cookies, withdrawal
from surveys.taking.admission import answer_refusal
from surveys.taking.answering import WriteConflict
from surveys.taking.entry_views import RESULT
from surveys.taking.forms import WritingForm
from surveys.taking.page_views import redirect_to_page
from surveys.taking.rendering import READ_AND_WRITE, absolute, private_view, show
from surveys.taking.snapshots import ResponseSnapshot


@private_view(allow_limited=True)
def resume(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    if snapshot.status == Response.Status.PARTIAL:
        return redirect_to_page(snapshot, snapshot.route().furthest(snapshot.pages_done))
    response = ended_response(snapshot)
    context = closing_context(request, snapshot, response)
    if not snapshot.is_limited and results_questionnaire(snapshot, response):
        context["results_link"] = f"{snapshot.link}results/"
        # Someone from a panel must see the link back to it before their results.
        if not (context["exit"] or context["closing_words"]):
            return HttpResponseRedirect(context["results_link"])
    return show("taking/closing.html", snapshot, **context)


def results_questionnaire(
    snapshot: ResponseSnapshot, response: Response, scoring: Scoring | None = None
) -> Questionnaire | None:
    """The person's own version as it is scored now, if they have a page of results."""
    if response.status != Response.Status.COMPLETE or not response.study.shows_results:
        return None
    own = snapshot.layout.scored(scoring or current_scoring(response.study))
    return own if own.feedback_scales or own.compared_questions else None


def ended_response(snapshot: ResponseSnapshot) -> Response:
    if response := _response_with_study.first(snapshot.id):
        return response
    raise WriteConflict


@PreparedQuery
def _response_with_study(response_id: int) -> QuerySet[Response]:
    return Response.objects.select_related("study").filter(pk=response_id)


def closing_context(
    request: HttpRequest, snapshot: ResponseSnapshot, response: Response
) -> dict[str, Any]:
    return {
        "exit": closing.exit_for(response, snapshot.layout),
        "closing_words": closing.closing_words(snapshot),
        "debrief": closing.personal_html(snapshot.layout.questionnaire.debrief, snapshot),
        "test_exit_to": snapshot.is_test and platform_name(response.study),
        "private_link": absolute(request, snapshot.link),
        "may_write": bool(closing.writing_prompts(snapshot)) and not answer_refusal(snapshot),
    }


def platform_name(study: Study) -> str | None:
    platform = Panel.model_validate(study.panel).platform
    return platform.name if platform else None


@private_view(allow_limited=True)
def later(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    if snapshot.status != Response.Status.PARTIAL:
        return redirect_to_page(snapshot, None)
    return show("taking/later.html", snapshot, private_link=absolute(request, snapshot.link))


@private_view(("POST",), allow_limited=True)
def clear_computer(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    onward = HttpResponseRedirect(reverse("enter", args=[snapshot.slug]) + f"?{RESULT}=cleared")
    return cookies.update(request, onward, clear=[snapshot.token, *cookies.tokens_begun(request)])


@private_view(READ_AND_WRITE)
def withdraw(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    if snapshot.status != Response.Status.WITHDRAWN:
        if request.method != "POST":
            platform = platform_name(ended_response(snapshot).study)
            declined = "declined" in request.GET
            return show("taking/withdraw.html", snapshot, platform=platform, declined=declined)
        withdrawal.withdraw(snapshot=snapshot)
    return redirect_to_page(snapshot, None)


@private_view()
def download(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    if snapshot.status == Response.Status.WITHDRAWN:
        return redirect_to_page(snapshot, None)
    file = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")  # BOM, for Excel
    file["Content-Disposition"] = 'attachment; filename="my-answers.csv"'
    write_csv(file, closing.OWN_ANSWERS_HEADER, closing.own_answers(snapshot))
    return file


@private_view(READ_AND_WRITE)
def write_more(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    if not (prompts := closing.writing_prompts(snapshot)) or answer_refusal(snapshot):
        return redirect_to_page(snapshot, None)
    forms = []
    for number, prompt in enumerate(prompts):
        sent = request.POST if f"{number}-text" in request.POST else None
        label = closing.personal_html(prompt.text, snapshot, inline=True)
        forms.append(form := WritingForm(prompt, label, sent, prefix=str(number)))
        if form.is_valid():
            try:
                text = form.cleaned_data["text"]
                closing.add_sample(snapshot=snapshot, question_key=prompt.key, text=text)
                return HttpResponseRedirect(f"{request.path}?saved")
            except InputError as error:
                form.add_error("text", str(error))
    samples = TextSample.objects.filter(response_id=snapshot.id).order_by("-id")
    saved = "saved" in request.GET and request.method != "POST"
    return show("taking/writing.html", snapshot, forms=forms, samples=samples, saved=saved)
