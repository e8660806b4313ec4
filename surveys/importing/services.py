"""Importing a table: all the work first, then one short transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from surveys.core.errors import Advice, InputError, Message, Note
from surveys.core.importing.conversion import Batch, convert
from surveys.core.importing.overlap import fingerprint
from surveys.core.importing.plan import Plan
from surveys.core.questionnaire import Questionnaire
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names
from surveys.importing.people import NewResponses, finish_partials
from surveys.importing.queries import Returning, import_destination, returning_people
from surveys.models import ImportedFile, MemberRole, Study, Version
from surveys.studies import audit, responses, staging
from surveys.studies.conversion_notes import require_settled
from surveys.studies.pictures import require_pictures
from surveys.studies.queries import current_version, unused_slug
from surveys.studies.revisions import lock_study, mark_changed
from surveys.studies.scoring import store_scoring
from surveys.studies.services import create_study
from surveys.web.access import visible_studies


@dataclass(frozen=True)
class ImportResult:
    study: Study
    added: int
    # How many of those added are unfinished.
    partial: int
    already_there: int
    notes: Sequence[Note]


@dataclass(frozen=True)
class PreparedImport:
    slug: str
    study: Study | None
    file_name: str
    batch: Batch
    returning: Returning
    new_responses: NewResponses
    fingerprint: dict[str, object]
    # The study's state during preparation, to detect a change before storing.
    seen: tuple[object, ...]
    # Set by `staged`, if it has already written the new responses under this version.
    staged_in: Version | None = None


class StudyChanged(InputError):
    """Another import or an edit changed the study between preparing and storing."""


def import_table(
    *,
    source: Source,
    plan: Plan,
    file_name: str,
    slug: str,
    name: str = "",
    user: User | None = None,
) -> ImportResult:
    """Create the study `slug` from a table, or add the table's new people to it."""
    while True:
        study = Study.objects.filter(slug=slug).first()
        prepared = prepare_import(
            source=source, plan=plan, file_name=file_name, study=study, slug=slug, name=name
        )
        try:
            with staged(prepared=prepared, user=user) as ready:
                return store_import(prepared=ready, user=user)
        except StudyChanged:
            continue


def prepare_import(
    *, source: Source, plan: Plan, file_name: str, study: Study | None, slug: str, name: str = ""
) -> PreparedImport:
    """Read and check everything, and change nothing. Without `study`, `slug` is a new one."""
    seen = _state(slug)
    target = import_destination(study, (name.strip() or slug or "?")[:200])
    if study and target.is_draft:
        _check_draft_is_ready(study)
    batch = convert(source, plan, target, time_zone=settings.TIME_ZONE)
    if batch.simulated.any() and not batch.simulated.all():
        raise InputError(
            "The file holds both real and simulated respondents, who are never analysed together. "
            "Its source column tells them apart: delete the rows of one kind."
        )
    if study and batch.simulated.any() and responses.real(study).exists():
        raise InputError(
            f"The file holds simulated respondents, and {slug!r} has real ones. "
            "Import it as a new study."
        )
    returning = returning_people(study, batch, plan)
    new_responses = NewResponses(batch, np.flatnonzero(~returning.known), study)
    digests = asdict(fingerprint(batch, sorted(batch.keys)))
    return PreparedImport(slug, study, file_name, batch, returning, new_responses, digests, seen)


@contextmanager
def staged(*, prepared: PreparedImport, user: User | None) -> Iterator[PreparedImport]:
    """Write a large import out of sight. It is undone unless the block calls `store_import`."""
    if prepared.study:
        staging.clear_leftovers_of(prepared.study)
    if not staging.needs_turns(len(prepared.new_responses)):
        yield prepared
        return
    with staging.out_of_sight():
        with transaction.atomic():
            _lock_unchanged(prepared)
            version = _version_to_stage_in(prepared, user)
            study = prepared.study or version.study
            ids = staging.reserve_ids(study, len(prepared.new_responses))
        staging.in_turns(prepared.new_responses.inserting(ids, study.pk, version))
        yield replace(prepared, staged_in=version)


@transaction.atomic
def store_import(*, prepared: PreparedImport, user: User | None = None) -> ImportResult:
    batch, returning, new_responses = prepared.batch, prepared.returning, prepared.new_responses
    _lock_unchanged(prepared)
    study = prepared.study or _new_study(prepared, user)
    notes = import_notes(prepared)
    if len(new_responses) or returning.finished:
        version = _version_for(study, batch.questionnaire, user, notes, prepared.staged_in)
        store_scoring(study=study, scoring=batch.questionnaire.scoring, user=user)
        if prepared.staged_in:
            study.staged_imports.all().delete()
        else:
            new_responses.insert(version)
        finish_partials(batch, returning.finished, version)
        if batch.simulated.any():
            Study.objects.filter(pk=study.pk).update(has_simulated=True)
        if study.state == Study.State.DRAFT and not study.opens_at:
            # Its answers have been collected. An owner can still open it for more.
            study.state = Study.State.CLOSED
            study.save(update_fields=["state"])
        ImportedFile.objects.create(
            study=study,
            name=prepared.file_name.encode(errors="replace").decode()[-255:],
            fingerprint=prepared.fingerprint,
            missing=batch.missing,
            added=len(new_responses),
            created_study=prepared.study is None,
        )
        mark_changed(study.pk)
        audit.record(
            study=study, user=user, action="import", detail=f"{len(new_responses):,} people"
        )
    partial = int((batch.statuses[new_responses.rows] != "complete").sum())
    return ImportResult(study, len(new_responses), partial, int(returning.known.sum()), notes)


def check_may_publish(*, study: Study, user: User | None) -> None:
    """The first answers freeze a draft, which is for its owners to decide. No user is a command."""
    if user is None or current_version(study):
        return
    if not visible_studies(user, MemberRole.OWNER).contains(study):
        raise InputError(
            "This study has not been published, and adding answers would publish it. "
            "Ask an owner to publish it first, or import the file as a new study."
        )


def _check_draft_is_ready(study: Study) -> None:
    require_settled(study)
    require_pictures(study, study.versions.get().questionnaire)


def _lock_unchanged(prepared: PreparedImport) -> None:
    # The lock makes imports into one study run one at a time.
    if prepared.study:
        lock_study(prepared.study)
    if _state(prepared.slug) != prepared.seen:
        raise StudyChanged("The study changed during the import, so nothing was added. Try again.")


def _new_study(prepared: PreparedImport, user: User | None) -> Study:
    if prepared.staged_in:
        return staging.show(prepared.staged_in.study, prepared.slug)
    questionnaire = prepared.batch.questionnaire
    return create_study(
        slug=prepared.slug, questionnaire=questionnaire, owner=user, state=Study.State.CLOSED
    )


def _version_to_stage_in(prepared: PreparedImport, user: User | None) -> Version:
    """The version that `_version_for` will choose. A hidden study holds it, if it is new."""
    questionnaire = prepared.batch.questionnaire
    if study := prepared.study:
        if (current := current_version(study)) is None:
            return study.versions.get()
        if current.questionnaire.as_stored() == questionnaire.as_stored():
            return current
        holder = create_study(slug=unused_slug("import"), questionnaire=questionnaire)
    else:
        holder = _new_study(prepared, user)
    staging.hide(holder)
    return holder.versions.get()


def _state(slug: str) -> tuple[object, ...]:
    study = Study.objects.filter(slug=slug)
    return (
        list(study.values_list("id", "has_simulated", "state")),
        study.aggregate(last=Max("imported_files")),
        study.aggregate(last=Max("scorings")),
        list(Version.objects.filter(study__slug=slug).values_list("published_at", "definition")),
    )


def _version_for(
    study: Study,
    questionnaire: Questionnaire,
    user: User | None,
    notes: list[Note],
    staged_in: Version | None,
) -> Version:
    """The published version that has this questionnaire, which may be a new one."""
    now = timezone.now()
    current, definition = current_version(study), questionnaire.as_stored()
    if current is None:
        # A version with answers must not change, so it is published.
        _check_draft_is_ready(study)
        check_may_publish(study=study, user=user)
        study.versions.update(definition=definition, published_at=now)
        study.draft_edits.only("pk").delete()
        audit.record(study=study, user=user, action="publish", detail="version 1, by an import")
        return study.versions.get()
    if definition == current.questionnaire.as_stored():
        return current
    if draft := study.versions.filter(published_at=None).first():
        _check_draft(current.questionnaire, questionnaire, draft.questionnaire)
    study.versions.filter(published_at=None).update(number=F("number") + 1)
    number = current.number + 1
    notes.append(f"The study is now at version {number}, to hold the file's new columns or values.")
    version = staged_in or Version(definition=definition)
    version.study, version.number, version.published_at = study, number, now
    version.save()
    return version


def _check_draft(current: Questionnaire, imported: Questionnaire, draft: Questionnaire) -> None:
    """The two would give the same key or option code different meanings."""
    published = set(current.questions)
    edited = {question.key for question in draft.questions if question not in published}
    if both := [q.key for q in imported.questions if q.key in edited and q not in published]:
        raise InputError(
            f"The file would change {list_names(both)}, and so does the study's draft. "
            "An owner must first publish or discard the draft."
        )


def import_notes(prepared: PreparedImport) -> list[Note]:
    batch, returning = prepared.batch, prepared.returning
    notes = list(batch.notes)
    if count := len(returning.finished):
        notes.append(f"Unfinished in an earlier file and now complete: {count:,}.")
    if returning.erased:
        notes.append(f"Left out because they withdrew or were erased: {returning.erased:,}.")
    if returning.changed.any():
        rows = list_names(map(str, batch.rows[returning.changed]))
        notes.append(
            f"Some people's stored answers differ from this file, and were kept: row {rows}."
        )
    if prepared.study and returning.known.any():
        before = import_destination(prepared.study).questionnaire
        if before and (new := [key for key in batch.keys if key not in before.positions]):
            notes.append(
                f"People already in the study get no answers to {list_names(new)}. "
                "To have those for everyone, import the file as a new study."
            )
        if not batch.ids:
            advice = Advice("If they are all different people,", "all-new")
            notes.append(Message("People were recognised by their rows of answers.", advice))
    return notes
