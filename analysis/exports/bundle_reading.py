"""Making a study from a replication bundle. Its results are not copied: training redoes them."""

import hashlib
import math
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from pydantic import ValidationError

from analysis.core import bundle
from analysis.quality.exclusions import rules_for_the_log
from surveys.core.codes import NUMBER_GIVEN, UNANSWERED, number_at
from surveys.core.errors import InputError
from surveys.core.limits import MAX_PICTURES_BYTES, MAX_ROW_BYTES, MAX_ROWS, MEGABYTE, check_shape
from surveys.core.pictures import PictureFile, checked
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire, pool, scored
from surveys.core.rescoring import check_scoring
from surveys.models import Response, Study
from surveys.studies import audit, responses, staging
from surveys.studies.bulk import insert_rows, part_of, stored_moments
from surveys.studies.inclusion import judged_columns
from surveys.studies.pictures import require_pictures, store_picture
from surveys.studies.queries import unused_slug
from surveys.studies.revisions import mark_changed
from surveys.studies.services import create_study
from surveys.studies.simulated import analyses_both, exclude_simulated

MAX_UNPACKED_BYTES = 2000 * MEGABYTE
MAX_MANIFEST_BYTES = 50 * MEGABYTE
# How zipfile fails on a damaged file.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)
PEOPLE_AT_ONCE = 20_000

Columns = dict[str, list[Any]]
# A questionnaire version's number, and the columns of consecutive people who answered it.
Run = tuple[int, Columns]
# Each one's alt text and file, by name.
Pictures = dict[str, tuple[str, PictureFile]]


def import_bundle(
    *, file: IO[bytes], slug: str = "", user: User | None = None
) -> tuple[Study, bundle.Manifest]:
    """Import everything or nothing. The slug defaults to the bundle's, numbered if it is taken."""
    try:
        with zipfile.ZipFile(file) as archive:
            count, manifest = _verify(archive), _read_manifest(archive)
            check_shape(count, min(len(one.questions) for one in manifest.questionnaires))
            people, pictures = _read_people(archive, manifest), _read_pictures(archive, manifest)
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"This bundle cannot be read, at {place}: {first['msg']}.") from error
    except DAMAGE as error:
        raise InputError(f"This is not a whole PerSense bundle: {error}") from error
    return _store(manifest, people, pictures, slug or unused_slug(manifest.slug), user), manifest


def _verify(archive: zipfile.ZipFile) -> int:
    """Check every size and checksum, and count the responses, holding little in memory."""
    members = archive.infolist()
    sizes = {member.filename: member.file_size for member in members}
    read_whole = sizes[bundle.MANIFEST] + sizes[bundle.CHECKSUMS]
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or read_whole > MAX_MANIFEST_BYTES:
        raise InputError(
            f"This bundle unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE:,} MB "
            f"({MAX_MANIFEST_BYTES // MEGABYTE} MB for its manifest)."
        )
    # With other compression methods, zipfile cannot limit how much one read unpacks.
    if {one.compress_type for one in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError("This bundle uses an unsupported compression method. Use an ordinary zip.")
    listed, people = set(b"".join(_pieces(archive, bundle.CHECKSUMS)).splitlines()), 0
    for name in sizes.keys() - {bundle.CHECKSUMS}:
        digest = hashlib.sha256()
        for piece in _pieces(archive, name):
            digest.update(piece)
            people += piece.count(b"\n") if name == bundle.STORED_RESPONSES else 0
        if people > MAX_ROWS:
            raise InputError(f"This bundle has more than the limit of {MAX_ROWS:,} responses.")
        if not name.endswith("/") and f"{digest.hexdigest()}  {name}".encode() not in listed:
            raise InputError(f"{name} does not match the bundle's checksums, so it was changed.")
    return people


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Read a member in pieces, so that one larger than its stated size cannot fill memory."""
    with archive.open(name) as member:
        yield from iter(lambda: member.read(MEGABYTE), b"")


def _read_manifest(archive: zipfile.ZipFile) -> bundle.Manifest:
    manifest = bundle.Manifest.model_validate_json(b"".join(_pieces(archive, bundle.MANIFEST)))
    if manifest.holds_nul():
        raise InputError("This bundle holds a NUL character, which cannot be stored.")
    check_scoring(pool(manifest.questionnaires).with_scoring(manifest.scorings[-1].definition))
    return manifest


def _read_pictures(archive: zipfile.ZipFile, manifest: bundle.Manifest) -> Pictures:
    if sum(archive.getinfo(one.path).file_size for one in manifest.pictures) > MAX_PICTURES_BYTES:
        raise InputError(f"This bundle has over {MAX_PICTURES_BYTES // MEGABYTE} MB of pictures.")
    return {
        one.name: (one.alt, checked(b"".join(_pieces(archive, one.path))))
        for one in manifest.pictures
    }


def _read_people(archive: zipfile.ZipFile, manifest: bundle.Manifest) -> list[Run]:
    """Prepare the rows before any lock is taken. Their order is kept, as the folds depend on it."""
    runs = []
    for version, people in groupby(_stored_people(archive, manifest), attrgetter("version")):
        scoring = manifest.scorings[-1].definition
        questionnaire = scored(manifest.questionnaires[version - 1].with_scoring(scoring))
        while batch := list(islice(people, PEOPLE_AT_ONCE)):
            runs.append((version, _columns(batch, questionnaire)))
    return runs


def _stored_people(
    archive: zipfile.ZipFile, manifest: bundle.Manifest
) -> Iterator[bundle.StoredResponse]:
    versions = manifest.questionnaires
    allowed = [list(map(_stored_codes, version.questions)) for version in versions]
    with archive.open(bundle.STORED_RESPONSES) as lines:
        for line in iter(lambda: lines.readline(MAX_ROW_BYTES), b""):
            stored = bundle.StoredResponse.model_validate_json(line)
            at = stored.version - 1
            if at >= len(versions) or not _fits(stored, versions[at], allowed[at]):
                raise InputError(f"Response {stored.id} does not fit the bundle's questionnaire.")
            yield stored


def _stored_codes(question: Question) -> set[int]:
    return {UNANSWERED, *question.labels, *[NUMBER_GIVEN] * question.is_number}


def _fits(stored: bundle.StoredResponse, version: Questionnaire, allowed: list[set[int]]) -> bool:
    if len(stored.page_seconds) % 4 or (stored.included and stored.status != "complete"):
        return False
    if stored.status == Response.Status.WITHDRAWN:
        return not any(stored.answers + stored.not_shown)
    if len(stored.answers) != version.answer_bytes:
        return False
    offsets = version.number_offsets
    return (
        len(stored.not_shown) in (0, version.flag_bytes)
        and all(map(set.__contains__, allowed, stored.answers))
        and all(math.isfinite(number_at(stored.answers, offsets, at) or 0) for at in offsets)
    )


def _columns(people: list[bundle.StoredResponse], questionnaire: Questionnaire) -> Columns:
    names = [name for name in bundle.StoredResponse.model_fields if name not in ("id", "version")]
    columns = {name: [getattr(person, name) for person in people] for name in names}
    for name in ("started_at", "finished_at"):
        columns[name] = stored_moments(columns[name])
    finished = ((one.answers, one.status == Response.Status.COMPLETE) for one in people)
    # The checks are judged again, but who is included stays as it was.
    return judged_columns(finished, study=Study(), questionnaire=questionnaire) | columns


def _store(
    manifest: bundle.Manifest, people: list[Run], pictures: Pictures, slug: str, user: User | None
) -> Study:
    count = sum(len(run["source"]) for _, run in people)
    with staging.out_of_sight() if staging.needs_turns(count) else transaction.atomic():
        study = _hidden_study(manifest, slug, user)
        staging.in_turns(_filling(study, people, pictures))
        study.has_simulated = any(Response.Source.SIMULATED in run["source"] for _, run in people)
        if analyses_both(study):
            exclude_simulated(study)
        for questionnaire in manifest.questionnaires:
            require_pictures(study, questionnaire)
        with transaction.atomic():
            staging.show(study, slug).save(update_fields=["has_simulated"])
            mark_changed(study.pk)
            detail = f"bundle, {count} responses"
            audit.record(study=study, user=user, action="import", detail=detail)
            _log_rules(study, manifest)
    return study


def _filling(study: Study, people: list[Run], pictures: Pictures) -> Iterator[None]:
    for name, (alt, file) in pictures.items():
        store_picture(study=study, name=name, alt=alt, file=file)
        yield
    version_ids = dict(study.versions.values_list("number", "id"))
    for number, run in people:
        shared = {"study_id": study.pk, "version_id": version_ids[number], "token": None}
        for step in staging.steps_through(len(run["source"])):
            insert_rows(Response, part_of(run, step), **shared)
            yield


@transaction.atomic
def _hidden_study(manifest: bundle.Manifest, slug: str, user: User | None) -> Study:
    first, *later = manifest.questionnaires
    study = create_study(slug=slug, questionnaire=first, owner=user, state=Study.State.CLOSED)
    for number, questionnaire in enumerate(later, start=2):
        definition = questionnaire.as_stored()
        study.versions.create(number=number, definition=definition, published_at=timezone.now())
    for number, moment in enumerate(manifest.published_at, start=1):
        study.versions.filter(number=number).update(published_at=moment)
    study.scorings.all().delete()
    for stored in manifest.scorings:
        definition = stored.definition.as_stored()
        study.scorings.create(definition=definition, note=stored.note, created_at=stored.created_at)
    study.name, study.seed = manifest.name, manifest.seed
    study.exclusion_rules = manifest.exclusion_rules.as_stored()
    study.rules_locked_at = manifest.rules_locked_at
    study.closed_at_target = manifest.ended_as_planned
    study.save()

    for fusion in manifest.fusions:
        # Its question or options may since have left the draft, or be scored in another way.
        # That is no damage: as in the study that it came from, the rest of it applies.
        study.fusions.create(**fusion.model_dump(mode="json"))
    for analysis in manifest.analyses:
        study.analyses.create(**analysis.model_dump(mode="json"))
    found = set(manifest.suggested)
    for key, grouping in set(manifest.previewed):
        suggested = (key, grouping) in found
        study.fusion_previews.create(question_key=key, grouping=grouping, suggested=suggested)
    if manifest.first_answers_at:
        study.events.create(
            action="import", detail="first answers, as in the bundle", at=manifest.first_answers_at
        )
    staging.hide(study)
    return study


def _log_rules(study: Study, manifest: bundle.Manifest) -> None:
    """As the log of its source had them, for `rules_were_changed`."""
    rules = rules_for_the_log(study, manifest.exclusion_rules)
    planned = "others, which the bundle does not hold" if manifest.rules_were_changed else rules
    arrival = responses.first_arrival(study) or manifest.made_at
    study.events.create(action="rules", detail=planned, at=arrival)
    if manifest.rules_were_changed:
        audit.record(study=study, user=None, action="rules", detail=rules)
