from django.core.exceptions import BadRequest
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from analysis.forms.exports import ExportForm
from analysis.services.exporting import TABLES, export_table
from analysis.views.downloads import attachment
from surveys.models import MemberRole, Study
from surveys.views.access import StudyRequest, study_view


@require_GET
@study_view(MemberRole.VIEWER)
def exports(request: StudyRequest, study: Study) -> HttpResponse:
    tables = {name: kind for name, kind in TABLES.items() if request.role >= kind.needs}
    return render(request, "exports/exports.html", {"form": ExportForm(), "tables": tables})


@require_GET
@study_view(MemberRole.VIEWER)
def table(request: StudyRequest, study: Study) -> StreamingHttpResponse:
    form = ExportForm({"format": "csv"} | request.GET.dict())
    if not form.is_valid():
        raise BadRequest
    download = export_table(
        study=study,
        name=form.cleaned_data["table"],
        file_format=form.cleaned_data["format"],
        choices=form.choices(),
        user=request.user,
        role=request.role,
    )
    return attachment(download)
