"""Importing in three steps: upload, check what will happen, see what was added."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from analysis.models import Job
from analysis.models.imports import Upload
from analysis.uploads.forms import USES, PlanForm, UploadForm
from analysis.uploads.services import (
    confirm_upload,
    discard_upload,
    keep_keys,
    own_uploads,
    receive_upload,
    unconfirmed_uploads,
)
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_for, study_view


@require_http_methods(["GET", "HEAD", "POST"])
def import_new(request: StudyRequest, study: Study | None = None) -> HttpResponse:
    posted = request.method == "POST" and not (study and study.has_simulated)
    form = UploadForm(request.POST, request.FILES) if posted else UploadForm()
    if form.is_valid():
        file = form.cleaned_data.pop("file")
        upload = receive_upload(
            user=request.user,
            study=study,
            name=file.name,
            content=file.read(),
            reading=form.cleaned_data,
        )
        return redirect("import_upload", upload.pk)
    waiting = unconfirmed_uploads(request.user, study)
    earlier = study.imported_files.order_by("-id")[:20] if study else ()
    return _page(request, "upload", step=1, form=form, waiting=waiting, earlier=earlier)


import_more = study_view(MemberRole.ANALYST)(import_new)


@require_http_methods(["GET", "HEAD", "POST"])
def upload_page(request: StudyRequest, upload_id: UUID) -> HttpResponse:
    upload = _own_upload(request, upload_id)
    if upload.outcome:
        return _page(request, "done", step=3, upload=upload, notes=upload.outcome["notes"])
    if upload.job and upload.job.is_active:
        return _page(request, "working", step=2 if upload.preview else 1, upload=upload)
    failure = upload.job.message if upload.job and upload.job.state == Job.State.FAILED else ""
    if not upload.preview:
        return _page(request, "unreadable", step=1, upload=upload, failure=failure)
    form = PlanForm(upload, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        name, seen = form.cleaned_data.get("name", ""), form.cleaned_data["seen"]
        confirm_upload(upload=upload, plan=form.plan(), seen=seen, name=name, slug=form.free_slug())
        return redirect("import_upload", upload.pk)
    if form.is_bound and (keys := form.cleaned_data.get("keys")):
        keep_keys(upload=upload, keys=keys)
    said = upload.preview.get("notes", ())
    shown = {
        "form": form,
        "check": form.summary,
        "notes": [note for note in form.summary.get("notes", ()) if note not in said],
        "preview": upload.preview,
        "uses": [(str(k), str(v)) for k, v in USES.items()],
    }
    return _page(request, "preview", step=2, upload=upload, failure=failure, **shown)


@require_safe
def progress(request: StudyRequest, upload_id: UUID) -> HttpResponse:
    upload = own_uploads(request.user).filter(pk=upload_id).only("job").first()
    if not (upload and upload.job and upload.job.is_active):
        return HttpResponseClientRefresh()
    return render(request, "uploads/progress.html", {"upload": upload})


@require_POST
def discard(request: StudyRequest, upload_id: UUID) -> HttpResponse:
    upload = _own_upload(request, upload_id)
    if upload.outcome:
        # The import was quicker than the click.
        return redirect("import_upload", upload.pk)
    discard_upload(upload=upload)
    return redirect("import_more", upload.study.slug) if upload.study else redirect("import_new")


def _own_upload(request: StudyRequest, upload_id: UUID) -> Upload:
    # One query, so that the upload and its job are seen at the same moment.
    upload = get_object_or_404(own_uploads(request.user).select_related("job"), pk=upload_id)
    if upload.study:
        request.study, request.role = study_for(request.user, upload.study.slug, MemberRole.ANALYST)
    return upload


def _page(request: StudyRequest, name: str, **context: Any) -> HttpResponse:
    frame = "study.html" if hasattr(request, "study") else "base.html"
    return render(request, f"uploads/{name}.html", context | {"frame": frame})
