"""Importing from the browser: one job previews an upload, and another imports it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from analysis.jobs import kinds, runner
from analysis.models import Job, Lane
from analysis.models.imports import Upload, UploadContent
from analysis.uploads.forms import OPTION_INSTRUCTIONS
from surveys.core.errors import InputError, Note
from surveys.core.importing.plan import Plan
from surveys.core.importing.preview import describe
from surveys.core.limits import MEGABYTE
from surveys.core.tables import Source, read_source
from surveys.importing.queries import import_destination
from surveys.importing.services import prepare_import, store_import
from surveys.models import Study

# Someone is waiting, so files up to this size use the quick lane, ahead of training jobs.
QUICK_UP_TO = 25 * MEGABYTE


@transaction.atomic
def receive_upload(
    *, user: User, study: Study | None, name: str, content: bytes, reading: dict[str, str]
) -> Upload:
    upload = Upload.objects.create(
        user=user, study=study, name=name, size=len(content), reading=reading
    )
    UploadContent.objects.create(upload=upload, content=content)
    _start(upload, kinds.PREVIEW_UPLOAD)
    return upload


@transaction.atomic
def confirm_upload(*, upload: Upload, plan: Plan, name: str = "", slug: str = "") -> None:
    """Start the import, unless a first click already has."""
    waiting = Upload.objects.select_for_update().filter(
        pk=upload.pk, job=upload.job, outcome__isnull=True
    )
    if waiting.update(choices={"plan": plan.model_dump(mode="json"), "name": name, "slug": slug}):
        _start(upload, kinds.IMPORT_UPLOAD)


@transaction.atomic
def discard_upload(*, upload: Upload) -> None:
    runner.cancel(Job.objects.filter(pk=upload.job_id or 0))
    upload.delete()


@contextmanager
def _errors_worded_for_page() -> Iterator[None]:
    """A failed job stores only its error's text, which the upload's page then shows."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message.for_page(OPTION_INSTRUCTIONS)) from error


def _worded_for_page(notes: Iterable[Note]) -> list[str]:
    return [note if isinstance(note, str) else note.for_page(OPTION_INSTRUCTIONS) for note in notes]


@_errors_worded_for_page()
def preview_upload(job: Job) -> None:
    upload = _upload_of(job)
    try:
        runner.report(job, 0.1, "Reading the file")
        source = _read(upload)
        runner.report(job, 0.6, "Looking at the columns")
        preview = describe(source, import_destination(upload.study).questionnaire)
    except InputError:
        # No choice on the next page can make this file readable, so there is no reason to keep it.
        UploadContent.objects.filter(upload=upload).delete()
        raise
    preview["notes"] = _worded_for_page(source.notes)
    with runner.finishing(job):
        Upload.objects.filter(pk=upload.pk).update(preview=preview)


@_errors_worded_for_page()
def import_upload(job: Job) -> None:
    """After a failure the file stays, so that the user can correct a choice and try again."""
    upload = _upload_of(job)
    runner.report(job, 0.1, "Reading the file")
    source = _read(upload)
    runner.report(job, 0.4, f"Checking {len(source.cells):,} rows")
    prepared = prepare_import(
        source=source,
        plan=Plan.model_validate(upload.choices["plan"]),
        file_name=upload.name,
        study=upload.study,
        slug=upload.study.slug if upload.study else upload.choices["slug"],
        name=upload.choices["name"],
    )
    runner.report(job, 0.75, f"Storing {len(prepared.new_responses):,} people")
    with runner.finishing(job):
        outcome: dict[str, Any] = dict(vars(store_import(prepared=prepared, user=upload.user)))
        study = outcome.pop("study")
        outcome["notes"] = _worded_for_page(outcome["notes"])
        done = Upload.objects.filter(pk=upload.pk)
        done.update(study=study, outcome=outcome, preview=None, choices={})
        UploadContent.objects.filter(upload=upload).delete()


def _start(upload: Upload, kind: kinds.JobKind) -> None:
    lane = kind.lane if upload.size <= QUICK_UP_TO else Lane.BULK
    upload.job = runner.enqueue(kind, subject=str(upload.pk), lane=lane)
    upload.save(update_fields=["job"])


def _upload_of(job: Job) -> Upload:
    if upload := Upload.objects.filter(pk=job.subject).first():
        return upload
    raise runner.Superseded


def _read(upload: Upload) -> Source:
    if not (stored := UploadContent.objects.filter(upload=upload).first()):
        raise runner.Superseded
    return read_source(bytes(stored.content), upload.name, **upload.reading)


def own_uploads(user: User) -> QuerySet[Upload]:
    """Leaves out expired uploads, which a worker may not yet have deleted."""
    return Upload.objects.filter(user=user).exclude(pk__in=Upload.expired())


def unconfirmed_uploads(user: User, study: Study | None) -> QuerySet[Upload]:
    waiting = own_uploads(user).filter(study=study, preview__isnull=False)
    return waiting.only("name", "created_at").order_by("-created_at")
