"""Creating studies, changing their settings and deleting them."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from surveys.core.editing import settle_inventory
from surveys.core.errors import InputError
from surveys.core.history import History
from surveys.core.qualtrics.report import Note
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import check_scoring
from surveys.core.study_file import read_questionnaire
from surveys.models import ConversionNote, MemberRole, Study
from surveys.models.studies import SLUG
from surveys.studies import audit, erasure_marks, staging
from surveys.studies.bulk import delete_rows
from surveys.studies.erasure import flush_erased
from surveys.studies.pictures import require_pictures
from surveys.studies.revisions import lock_study

SETTINGS = ("name", "opens_at", "closes_at", "target_completes", "shows_results", "retention_days")


@transaction.atomic
def create_study(
    *,
    slug: str,
    questionnaire: Questionnaire,
    owner: User | None = None,
    state: Study.State = Study.State.DRAFT,
    name: str = "",
    notes: Sequence[Note] = (),
) -> Study:
    """Any state but draft publishes the questionnaire as version 1. `notes` are a conversion's."""
    if notes and state != Study.State.DRAFT:
        raise InputError(
            "A Qualtrics survey starts as a draft, so that you can settle what was changed or "
            "left out. Nothing was created."
        )
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot be part of a link. Use up to 50 letters, digits, - and _."
        )
    scoring = questionnaire.scoring.restricted(questionnaire.positions)
    check_scoring(questionnaire.with_scoring(scoring))
    try:
        # A Qualtrics survey showed its participants no results, and its copy should not start to.
        study = Study.objects.create(
            slug=slug, name=name or questionnaire.title, state=state, shows_results=not notes
        )
    except IntegrityError:
        raise InputError(f"The name {slug!r} is taken. Choose another.") from None
    if state == Study.State.OPEN:
        require_pictures(study, questionnaire)
    study.versions.create(
        number=1,
        definition=questionnaire.as_stored(),
        published_at=None if state == Study.State.DRAFT else timezone.now(),
    )
    study.scorings.create(definition=scoring.as_stored(), author=owner)
    ConversionNote.objects.bulk_create(
        ConversionNote(study=study, **one._asdict()) for one in notes
    )
    if owner:
        study.memberships.create(user=owner, role=MemberRole.OWNER)
    audit.record(study=study, user=owner, action="create")
    return study


def questionnaire_from_file(text: str) -> Questionnaire:
    """Read the questionnaire of a new study. Its items decide the inventory, whatever it claims."""
    questionnaire = settle_inventory(read_questionnaire(text))
    History().check(questionnaire)
    return questionnaire


@transaction.atomic
def change_settings(
    *,
    study: Study,
    user: User | None,
    **settings: str | int | datetime | None,
) -> None:
    """Change some of SETTINGS. The worker's sweep acts on the dates, target and retention."""
    lock_study(study)
    changed = [name for name in SETTINGS if settings.get(name, old := getattr(study, name)) != old]
    for name in changed:
        setattr(study, name, settings[name])
    if study.opens_at and study.closes_at and study.closes_at <= study.opens_at:
        raise InputError(_("The closing date must come after the opening date."))
    if study.state == Study.State.OPEN and study.opens_at and study.opens_at > timezone.now():
        study.state = Study.State.PAUSED
    if "retention_days" in changed:
        study.retention_set_at = timezone.now()
    if changed:
        study.save(update_fields=[*changed, "state", "retention_set_at"])
        detail = "; ".join(f"{name}: {settings[name]}" for name in changed)
        audit.record(study=study, user=user, action="settings", detail=detail)


def delete_study(*, study: Study, confirmation: str) -> None:
    """Erase a study with everything in it. `confirmation` is its slug, typed again."""
    if confirmation.strip() != study.slug:
        raise InputError(_("Type “%s” to confirm. Nothing was deleted.") % study.slug)
    is_large = study.staged_imports.exists() or staging.needs_turns(study.responses.count())
    with staging.out_of_sight() if is_large else nullcontext(), transaction.atomic():
        lock_study(study)
        erasure_marks.leave(erasure_marks.Kind.STUDY, study)
        if is_large:
            staging.hide(study)
        else:
            delete_rows(study.responses.all())
            study.delete()
            transaction.on_commit(flush_erased)
