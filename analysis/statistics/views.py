import io
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from analysis.core.inference import word
from analysis.core.inference.results import Result, write_records
from analysis.core.inference.specification import Correlations, Specification
from analysis.jobs import summaries
from analysis.jobs.waiting import waiting_page
from analysis.models.statistics import SavedAnalysis
from analysis.quality.exclusions import collection_has_begun
from analysis.statistics import forms, queries, services
from analysis.statistics.manuscript import export_result
from analysis.statistics.plan import write_plan
from surveys.core.dataset import Dataset
from surveys.core.subgroups import write_subgroup
from surveys.models import MemberRole, Study
from surveys.studies import audit
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages

FRAME = "statistics/frame.html"
ROW_ID = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True)
class Link:
    """A cell of a table that leads to a page."""

    text: str
    url: str
    label: str


@require_GET
@study_view(MemberRole.VIEWER)
def sample(request: StudyRequest, study: Study) -> HttpResponseBase:
    return _explore(request, forms.SampleForm)


@require_GET
@study_view(MemberRole.VIEWER)
def correlations(request: StudyRequest, study: Study) -> HttpResponseBase:
    return _explore(request, forms.CorrelationsForm)


@require_GET
@study_view(MemberRole.VIEWER)
def scatter(request: StudyRequest, study: Study) -> HttpResponseBase:
    return _explore(request, forms.ScatterForm)


@require_GET
@study_view(MemberRole.ANALYST)
def regression(request: StudyRequest, study: Study) -> HttpResponseBase:
    return _explore(request, forms.RegressionForm)


@require_GET
@study_view(MemberRole.ANALYST)
def comparison(request: StudyRequest, study: Study) -> HttpResponseBase:
    return _explore(request, forms.ComparisonForm)


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def saved_analyses(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return _save(request, study)
    context = {
        "analyses": queries.described_analyses(study, by_key=False),
        "begun": collection_has_begun(study),
        "has_plan": study.analyses.filter(planned=True).exists(),
    }
    return render(request, "statistics/list.html", context)


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def saved_analysis(request: StudyRequest, study: Study, analysis_id: int) -> HttpResponseBase:
    if request.method == "POST":
        with errors_as_messages(request):
            services.delete_analysis(study=study, pk=analysis_id, user=request.user)
            messages.success(request, _("The analysis is deleted."))
        return redirect("statistics_saved", study.slug)
    saved, dataset = (
        get_object_or_404(study.analyses, pk=analysis_id),
        queries.without_people(study),
    )
    query = forms.query_for(saved.asked, dataset.questionnaire, replacing=saved.pk)
    context = {
        "saved": saved,
        "words": queries.in_words(saved.asked, dataset, by_key=False),
        "is_fixed": services.is_fixed(saved),
        "change_url": f"{_page_of(saved.asked, study)}?{query}",
    }
    return _show(request, "statistics/saved.html", context, saved.asked, dataset, saved)


@require_GET
@study_view(MemberRole.VIEWER)
def plan(request: StudyRequest, study: Study) -> HttpResponse:
    name = f"{study.slug}-analysis-plan.txt"
    return _download(write_plan(study), "text/plain; charset=utf-8", name)


def _explore(request: StudyRequest, form_class: type[forms.AnalysisForm]) -> HttpResponseBase:
    study, dataset = request.study, queries.without_people(request.study)
    form, template = form_class(request.GET, dataset), f"statistics/{form_class.kind}.html"
    number = request.GET.get("replacing", "")
    replaced = study.analyses.filter(pk=number).first() if ROW_ID.fullmatch(number) else None
    context: dict[str, Any] = {"form": form, "replaced": replaced}
    if not form.is_valid():
        return render(request, template, context)
    queries.require_role_for(form.asked, request.role)
    initial = {"specification": form.asked.model_dump_json()}
    if replaced:
        initial |= {"name": replaced.name, "replacing": str(replaced.pk)}
        initial["as_of"] = replaced.saved_at.isoformat()
    context |= {
        "save_form": forms.SaveForm(initial=initial),
        "begun": collection_has_begun(study),
        "is_fixed": replaced and services.is_fixed(replaced),
    }
    return _show(request, template, context, form.asked, dataset)


def _show(
    request: StudyRequest,
    template: str,
    context: dict[str, Any],
    asked: Specification,
    dataset: Dataset,
    saved: SavedAnalysis | None = None,
) -> HttpResponseBase:
    summary = queries.summary_of(asked, request.floor, planned=bool(saved and saved.planned))
    if waiting := waiting_page(request, summary, FRAME):
        return waiting
    result = queries.result_in(
        summaries.for_page(request, summary), request.study, asked, request.floor
    )
    if not result.obstacle and {"csv", "docx"} & request.GET.keys():
        return _export(request, result, asked, saved)
    tables: list[tuple[Any, Any]] = [(table, table.rows) for table in result.tables]
    may_plot = not asked.subgroup or request.role >= MemberRole.ANALYST
    if isinstance(asked.method, Correlations) and tables and may_plot:
        tables = [(result.tables[0], _linked_to_plots(result, asked, dataset, request.study))]
    shown = {"result": result, "tables": tables, "kind": asked.method.kind}
    shown["is_on_hold"] = result.obstacle == queries.WITHHELD
    return render(request, template, context | shown)


def _export(
    request: StudyRequest, result: Result, asked: Specification, saved: SavedAnalysis | None
) -> HttpResponse:
    study, user = request.study, request.user
    name = f"{study.slug}-{asked.method.kind}"
    if "docx" in request.GET:
        content = export_result(study=study, result=result, saved=saved, user=user)
        return _download(content, word.CONTENT_TYPE, f"{name}.docx")
    write_records(text := io.StringIO(), result.records)
    audit.record(study=study, user=user, action="export", detail="an analysis as csv")
    return _download("\ufeff" + text.getvalue(), "text/csv; charset=utf-8", f"{name}.csv")


def _linked_to_plots(
    result: Result, asked: Specification, dataset: Dataset, study: Study
) -> list[list[str | Link]]:
    """Table 1's rows, whose last cells are the correlations with each variable but the last."""
    keys = list(dict.fromkeys(pair[side] for pair in result.records for side in "xy"))
    page, rows = reverse("statistics_scatter", args=[study.slug]), result.tables[0].rows
    subgroup = asked.subgroup and {
        "subgroup": write_subgroup(asked.subgroup, dataset.questionnaire)
    }
    start = len(rows[0]) - len(keys) + 1

    def linked(text: str, x: Any, y: Any) -> str | Link:
        query = urlencode({"x": x, "y": y} | (subgroup or {}))
        label = _("Scatter plot of %(y)s by %(x)s") % {"x": x, "y": y}
        return text and Link(text, f"{page}?{query}", label)

    return [
        [*row[:start], *(linked(text, x, y) for text, x in zip(row[start:], keys, strict=False))]
        for row, y in zip(rows, keys, strict=True)
    ]


def _save(request: StudyRequest, study: Study) -> HttpResponse:
    form = forms.SaveForm(request.POST)
    if form.is_valid():
        with errors_as_messages(request):
            saved = services.save_analysis(
                study=study,
                name=form.cleaned_data["name"],
                asked=form.cleaned_data["specification"],
                replacing=form.cleaned_data["replacing"],
                as_of=form.cleaned_data["as_of"],
                user=request.user,
            )
            messages.success(
                request, _("Saved as planned.") if saved.planned else _("Saved as exploratory.")
            )
            return redirect("statistics_analysis", study.slug, saved.pk)
    for name, errors in form.errors.items():
        messages.error(request, f"{form[name].label}: {errors[0]}")
    if asked := form.cleaned_data.get("specification"):
        query = forms.query_for(asked, queries.without_people(study).questionnaire)
        return redirect(f"{_page_of(asked, study)}?{query}")
    return redirect("statistics_saved", study.slug)


def _page_of(asked: Specification, study: Study) -> str:
    kind = asked.method.kind
    return reverse("statistics" if kind == "sample" else f"statistics_{kind}", args=[study.slug])


def _download(content: str | bytes, content_type: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name) or ""
    headers = {"Content-Disposition": disposition}
    return HttpResponse(content, content_type=content_type, headers=headers)
