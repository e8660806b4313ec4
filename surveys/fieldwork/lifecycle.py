"""Opening, pausing and closing a study: by hand, by date or at its target."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.editor.drafts import open_draft
from surveys.editor.services import publish
from surveys.models import Response, Study
from surveys.studies import audit, responses
from surveys.studies.queries import current_version
from surveys.studies.revisions import lock_study, mark_changed
from surveys.studies.simulated import make_way_for_real_people
from surveys.taking.admission import has_ended, is_full

RUNNING = (Study.State.OPEN, Study.State.PAUSED)


@transaction.atomic
def open_study(*, study: Study, user: User | None, why: str = "", seen: str | None = None) -> None:
    """Admit people. Publishes a first version, but never later changes.

    `seen` is the fingerprint of the draft whose review the user was shown.
    """
    lock_study(study)
    if reason := reason_to_close(study):
        raise InputError(_("%s Change that in the settings to open the study.") % reason)
    if current_version(study) is None:
        publish(study=study, user=user, seen=seen)
    elif seen:
        # An import may have published something else since the review was shown.
        open_draft(study, seen)
    make_way_for_real_people(study=study, user=user)
    _enter(study, Study.State.OPEN, "open", user, why)


@transaction.atomic
def pause_study(*, study: Study, user: User | None) -> None:
    lock_study(study)
    if study.state not in RUNNING:
        raise InputError(_("Only an open study can be paused."))
    _enter(study, Study.State.PAUSED, "pause", user)


@transaction.atomic
def close_study(*, study: Study, user: User | None) -> None:
    lock_study(study)
    if study.state == Study.State.DRAFT:
        raise InputError(_("The study has not been opened yet."))
    _enter(study, Study.State.CLOSED, "close", user)


def awaits_review(study: Study) -> bool:
    """Whether its first participants are still to come. An import or a date can close a draft."""
    if study.state == Study.State.CLOSED:
        return not responses.counted(study).filter(source=Response.Source.SURVEY).exists()
    return study.state == Study.State.DRAFT


def reason_to_close(study: Study) -> str | None:
    if study.closes_at and study.closes_at <= timezone.now():
        return _("The closing date has passed.")
    if is_full(study):
        return _("The target of valid completes has been reached.")
    return None


def apply_schedules() -> None:
    """Run by the worker's sweep. It writes, and so locks, only when something is due."""
    may_end = Q(closes_at__lte=timezone.now()) | Q(target_completes__isnull=False)
    watched = Study.objects.filter(Q(opens_at__lte=timezone.now()) | Q(may_end, state__in=RUNNING))
    for study in watched:
        if _opening_is_due(study) or reason_to_close(study):
            _apply_schedule(study)


def _opening_is_due(study: Study) -> bool:
    return study.opens_at is not None and study.opens_at <= timezone.now()


@transaction.atomic
def _apply_schedule(study: Study) -> None:
    try:
        lock_study(study)
    except Study.DoesNotExist:
        return
    opens, reason = _opening_is_due(study), reason_to_close(study)
    if reason and (opens or study.state in RUNNING):
        at_target = not has_ended(study)
        _enter(study, Study.State.CLOSED, "close", None, reason, at_target=at_target)
    elif opens:
        try:
            open_study(study=study, user=None, why=_("The opening date has come."))
        except InputError as error:
            # Raising would stop the sweep for every study, every second.
            Study.objects.filter(pk=study.pk).update(opens_at=None)
            audit.record(study=study, user=None, action="open", detail=f"failed: {error}")


def _enter(
    study: Study,
    state: Study.State,
    action: str,
    user: User | None,
    why: str = "",
    *,
    at_target: bool = False,
) -> None:
    if (study.state, study.closed_at_target) != (state, at_target):
        audit.record(study=study, user=user, action=action, detail=why)
    if (study.state in RUNNING) != (state in RUNNING) and responses.included(study).exists():
        # Verdicts use another test while a study collects.
        mark_changed(study.pk)
    study.state, study.closed_at_target = state, at_target
    # An opening date acts once, or it would undo a later pause or close.
    if state != Study.State.PAUSED or _opening_is_due(study):
        study.opens_at = None
    study.save(update_fields=["state", "closed_at_target", "opens_at"])
