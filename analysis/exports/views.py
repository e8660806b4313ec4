from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import ResultsBehind, export_bundle, trained_models
from analysis.exports.forms import BundleForm, ExportForm, ReportForm
from analysis.exports.manuscript import export_manuscript
from analysis.exports.rare_labels import UnreadLabels
from analysis.exports.registry import REPORT_PARTS, TABLES
from analysis.exports.report import export_report, report_summaries
from analysis.exports.services import attachment, export_table
from analysis.jobs.waiting import waiting_download
from analysis.training.services import request_training
from surveys.core.errors import InputError
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import MemberRole, Study
from surveys.web.access import ResearcherRequest, StudyRequest, study_view


@require_GET
@study_view(MemberRole.VIEWER)
def exports(request: StudyRequest, study: Study) -> HttpResponse:
    tables = {name: kind for name, kind in TABLES.items() if request.role >= kind.needs}
    context = {"form": ExportForm(), "tables": tables, "parts": REPORT_PARTS}
    return render(request, "exports/exports.html", context)


@require_GET
@study_view(MemberRole.VIEWER, checks_floor_itself=True)
def table(request: StudyRequest, study: Study) -> HttpResponseBase:
    form = ExportForm({"format": "csv"} | request.GET.dict())
    if not form.is_valid():
        raise BadRequest
    try:
        download = export_table(
            study=study,
            name=form.cleaned_data["table"],
            file_format=form.cleaned_data["format"],
            choices=form.choices(),
            user=request.user,
            role=request.role,
        )
    except InputError as error:
        messages.warning(request, str(error))
        return redirect("exports", study.slug)
    return attachment(download)


@require_GET
@study_view(MemberRole.VIEWER)
def report(request: StudyRequest, study: Study) -> HttpResponseBase:
    form = ReportForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    asked = {name: value for name, value in form.cleaned_data.items() if value}
    needed = [] if "part" in asked else report_summaries(study, request.floor)
    if waiting := waiting_download(request, needed, "exports/waiting.html"):
        return waiting
    export = export_manuscript if asked else export_report
    asked.pop("format", None)
    return attachment(export(study=study, user=request.user, floor=request.floor, **asked))


@require_POST
@study_view(MemberRole.ANALYST)
def bundle(request: StudyRequest, study: Study) -> HttpResponseBase:
    seen = request.POST.get("labels_seen", "")
    try:
        return attachment(export_bundle(study=study, user=request.user, labels_seen=seen))
    except UnreadLabels as unread:
        context = {"unread": unread, "fewest": SMALLEST_GROUP}
        return render(request, "exports/rare_labels.html", context)
    except InputError as error:
        if isinstance(error, ResultsBehind):
            request_training(study=study, models=trained_models(study), user=request.user)
        messages.warning(request, str(error))
        return redirect("exports", study.slug)


@require_http_methods(["GET", "POST"])
def upload_bundle(request: ResearcherRequest) -> HttpResponse:
    form = BundleForm(request.POST, request.FILES) if request.method == "POST" else BundleForm()
    if form.is_valid():
        try:
            study, _manifest = import_bundle(**form.cleaned_data, user=request.user)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("overview", study.slug)
    return render(request, "exports/upload_bundle.html", {"form": form})
