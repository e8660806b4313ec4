"""Importing from the browser: one job reads an upload, and others check and import it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from analysis.jobs import blocks, kinds, runner
from analysis.models import Job, Lane
from analysis.models.imports import Upload, UploadFile
from analysis.uploads.checking import failed_check, passed_check, worded_for_page
from analysis.uploads.forms import OPTION_INSTRUCTIONS, current_plan
from surveys.core.errors import InputError
from surveys.core.importing.plan import Plan, ScoringKey
from surveys.core.importing.preview import describe
from surveys.core.limits import MEGABYTE
from surveys.core.tables import Source, read_source
from surveys.core.tables.packing import pack_source, unpack_source
from surveys.importing.queries import import_destination
from surveys.importing.services import (
    PreparedImport,
    check_may_publish,
    prepare_import,
    staged,
    store_import,
)
from surveys.importing.summary import summarise
from surveys.models import Study
from surveys.studies import staging
from surveys.studies.revisions import lock_study

# Someone is waiting, so files up to this size use the quick lane, ahead of training jobs.
QUICK_UP_TO = 25 * MEGABYTE
COMPRESSION = "zstd"


def receive_upload(
    *, user: User, study: Study | None, name: str, content: bytes, reading: dict[str, str]
) -> Upload:
    # Writing a large file to the database, and later overwriting it, costs more than parsing it.
    smaller = min(content, pa.compress(content, COMPRESSION, asbytes=True), key=len)
    with blocks.storing(UploadFile, smaller) as file, transaction.atomic():
        if study:
            lock_study(copy(study))
        upload = Upload.objects.create(
            user=user, study=study, name=name, size=len(content), file=file, reading=reading
        )
        _start(upload, kinds.PREVIEW_UPLOAD)
    return upload


@transaction.atomic
def confirm_upload(
    *, upload: Upload, plan: Plan, seen: str, name: str = "", slug: str = ""
) -> None:
    """Check the plan, and import if it does what the summary with the digest `seen` said.

    Nothing starts if a first click already has.
    """
    choices = {"plan": plan.as_stored(), "seen": seen, "name": name, "slug": slug}
    if _waiting(upload).update(choices=choices):
        _start(upload, kinds.IMPORT_UPLOAD)


@transaction.atomic
def keep_keys(*, upload: Upload, keys: Sequence[ScoringKey]) -> None:
    """A browser forgets a chosen file when a form comes back with errors."""
    plan = current_plan(upload).replace(keys=keys)
    _waiting(upload).update(choices=upload.choices | {"plan": plan.as_stored()})


def discard_upload(*, upload: Upload) -> None:
    with transaction.atomic():
        runner.cancel(Job.objects.filter(pk=upload.job_id or 0))
        upload.delete()
    blocks.delete_unused()


@contextmanager
def _errors_worded_for_page() -> Iterator[None]:
    """A failed job stores only its error's text, which the upload's page then shows."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message.for_page(OPTION_INSTRUCTIONS)) from error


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
        Upload.objects.filter(pk=upload.pk).update(file=None)
        blocks.delete_unused()
        raise
    preview["notes"] = worded_for_page(source.notes)
    source, upload.preview = replace(source, notes=tuple(preview["notes"])), preview
    summary, packed = _check(upload, source)[1], pack_source(source)
    with blocks.storing(UploadFile, packed, is_packed=True) as file, runner.finishing(job):
        Upload.objects.filter(pk=upload.pk).update(preview=preview, summary=summary, file=file)


@_errors_worded_for_page()
def import_upload(job: Job) -> None:
    """Until the import succeeds the table stays, so that the user can correct a choice."""
    upload = _upload_of(job)
    source = _read(upload)
    runner.report(job, 0.2, f"Checking {len(source.cells):,} rows")
    prepared, summary = _check(upload, source)
    stored = Upload.objects.filter(pk=upload.pk)
    if prepared is None or summary["digest"] != upload.choices.get("seen"):
        with runner.finishing(job):
            stored.update(summary=summary)
        return
    runner.report(job, 0.6, f"Storing {len(prepared.new_responses):,} people")
    with staged(prepared=prepared, user=upload.user) as ready, runner.finishing(job):
        outcome: dict[str, Any] = dict(vars(store_import(prepared=ready, user=upload.user)))
        study = outcome.pop("study")
        outcome["notes"] = worded_for_page(outcome["notes"])
        stored.update(
            study=study, outcome=outcome, preview=None, summary=None, choices={}, file=None
        )
    blocks.delete_unused()


def clear_leftovers(job: Job) -> None:
    """Delete removed simulated people, and what a crash left of a large import or deletion."""
    staging.clear_leftovers()


def _check(upload: Upload, source: Source) -> tuple[PreparedImport | None, dict[str, Any]]:
    plan, study = current_plan(upload), upload.study
    try:
        if study:
            check_may_publish(study=study, user=upload.user)
        prepared = prepare_import(
            source=source,
            plan=plan,
            file_name=upload.name,
            study=study,
            slug=study.slug if study else upload.choices.get("slug", ""),
            name=upload.choices.get("name", ""),
        )
    except InputError as error:
        return None, failed_check(source, plan, study, error)
    return prepared, passed_check(plan, summarise(prepared))


def _waiting(upload: Upload) -> QuerySet[Upload]:
    """The upload, locked, if nothing has been started for it since it was read."""
    same = Upload.objects.select_for_update().filter(pk=upload.pk, job=upload.job)
    return same.filter(outcome__isnull=True)


def _start(upload: Upload, kind: kinds.JobKind) -> None:
    lane = kind.lane if upload.size <= QUICK_UP_TO else Lane.BULK
    upload.job = runner.enqueue(kind, subject=str(upload.pk), lane=lane)
    upload.save(update_fields=["job"])


def _upload_of(job: Job) -> Upload:
    if upload := Upload.objects.filter(pk=job.subject).first():
        return upload
    raise runner.Superseded


def _read(upload: Upload) -> Source:
    if not (stored := upload.content()):
        raise runner.Superseded
    content, is_packed = stored
    if is_packed:
        return unpack_source(content)
    if len(content) < upload.size:
        content = pa.decompress(content, upload.size, COMPRESSION, asbytes=True)
    return read_source(content, upload.name, **upload.reading)


def own_uploads(user: User) -> QuerySet[Upload]:
    """Leaves out expired uploads, which a worker may not yet have deleted."""
    return Upload.objects.filter(user=user).exclude(pk__in=Upload.expired())


def unconfirmed_uploads(user: User, study: Study | None) -> QuerySet[Upload]:
    waiting = own_uploads(user).filter(study=study, preview__isnull=False)
    return waiting.only("name", "created_at").order_by("-created_at")
