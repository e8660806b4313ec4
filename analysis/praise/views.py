"""Judging an act or a list, and comparing the verdicts with participants'."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from analysis.core.praise.acts import NOT_PRAISEWORTHY, PRAISEWORTHY, UNSURE
from analysis.core.praise.files import read_acts
from analysis.core.praise.reading import LANGUAGES
from analysis.core.praise.verdicts import ActVerdict
from analysis.jobs import kinds, summaries
from analysis.jobs.state import current_job
from analysis.models.praise import ActList
from analysis.praise import judging
from analysis.praise.agreement import agreement, count_answers
from analysis.praise.charts import agreement_chart, marked_sentences, opinion_chart
from analysis.praise.forms import ActForm, AskForm, ChoicesForm, ListForm
from analysis.praise.lists import add_list, ask_participants, lost_sources
from analysis.praise.queries import visible
from surveys.core.spreadsheet import write_csv
from surveys.core.tables.roster import with_ids
from surveys.models import MemberRole, Study
from surveys.web.access import ResearcherRequest, StudyRequest, study_view
from surveys.web.forms import errors_on
from surveys.web.uploads import reading

ACTS_PER_PAGE = 100
form_page = require_http_methods(["GET", "HEAD", "POST"])


def posted(request: ResearcherRequest) -> tuple[Any, ...]:
    """A form's arguments: bound on a POST, even an empty one."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


@require_safe
def judge_one(request: ResearcherRequest) -> HttpResponse:
    asked = request.GET if "act" in request.GET else None
    form, choices = ActForm(asked), ChoicesForm(asked, user=request.user)
    context: dict[str, Any] = {"form": form, "choices": choices}
    if form.is_valid() and choices.is_valid():
        chosen = choices.choices()
        chosen["lexicon"] = chosen["lexicon"] and chosen["lexicon"].entries
        with errors_on(form):
            (verdict,) = judging.judge_acts(acts=[form.cleaned_data["act"]], **chosen)
            context |= _grounds(verdict)
    return render(request, "praise/act.html", context)


@form_page
def lists(request: ResearcherRequest) -> HttpResponse:
    form, choices = ListForm(*posted(request)), ChoicesForm(*posted(request), user=request.user)
    if form.is_valid() and choices.is_valid():
        with errors_on(form), reading(request, form.cleaned_data["file"]) as file:
            acts, ids = read_acts(file, form.cleaned_data["column"], form.cleaned_data["id_column"])
            made = add_list(
                name=file.name, acts=acts, ids=ids, user=request.user, **choices.choices()
            )
            return redirect("praise_list", made.pk)
    context = {
        "form": form,
        "choices": choices,
        "lists": visible(ActList, request.user).only("name", "created_at").order_by("-id"),
    }
    return render(request, "praise/lists.html", context)


@form_page
def one_list(request: ResearcherRequest, pk: int) -> HttpResponse:
    acts = get_object_or_404(visible(ActList, request.user), pk=pk)
    form = AskForm(*posted(request), user=request.user)
    if form.is_valid():
        with errors_on(form):
            chosen = form.cleaned_data["study"]
            study = ask_participants(acts=acts, study=chosen, user=request.user)
            messages.success(request, _("The acts are in this study's questionnaire."))
            return redirect("praise_agreement", study.slug)
    rows = acts.verdicts or []
    counts = Counter(row[1] for row in rows)
    lost = lost_sources(acts)
    context = {
        "acts": acts,
        "lost": lost,
        "form": form,
        "job": current_job(kinds.JUDGE_LIST, acts.pk),
        "page": Paginator(rows, ACTS_PER_PAGE).get_page(request.GET.get("page")),
        "counts": [counts[verdict] for verdict in (PRAISEWORTHY, NOT_PRAISEWORTHY, UNSURE)],
        "same_choices": _as_query(acts.choices, lost),
    }
    return render(request, "praise/list.html", context)


@require_safe
def download(request: ResearcherRequest, pk: int) -> HttpResponse:
    acts = get_object_or_404(visible(ActList, request.user), pk=pk, verdicts__isnull=False)
    reply = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
    reply["Content-Disposition"] = 'attachment; filename="verdicts.csv"'
    write_csv(reply, *with_ids(judging.COLUMNS, acts.verdicts or [], acts.ids))
    return reply


@require_safe
@study_view(MemberRole.VIEWER)
def study_agreement(request: StudyRequest, study: Study) -> HttpResponse:
    found = agreement(study, summaries.for_page(request, count_answers), request.floor)
    context = {
        "agreement": found,
        "figure": agreement_chart(found) if found.decided else None,
        "in_draft": not all(act.is_published for act in found.acts),
    }
    return render(request, "praise/agreement.html", context)


def _grounds(verdict: ActVerdict) -> dict[str, Any]:
    grounds: dict[str, Any] = {"verdict": verdict}
    if verdict.opinion:
        grounds["figure"] = opinion_chart(verdict.opinion)
    if verdict.parsed and verdict.evidence:
        grounds["sentences"] = marked_sentences(verdict.evidence)
        grounds["forms"] = list(LANGUAGES[verdict.parsed.language].expand(verdict.parsed))
    return grounds


def _as_query(choices: dict[str, Any], lost: list[str]) -> str:
    """A list's choices, as far as they can still be made."""
    kept = {key: value for key, value in choices.items() if value and key not in lost}
    query = kept.pop("settings") | kept
    return urlencode(query | {"method": "learned"} if "corpus" in lost else query)
