"""Erasing one person: when they withdraw, or when an owner does it for them."""

import re
from copy import copy

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.models import Identity, Response, Study, WithdrawnId
from surveys.studies import audit, erasure_marks, responses
from surveys.studies.erasure import flush_erased
from surveys.studies.revisions import lock_study, mark_changed, mark_erased

# What no database can hold, or be asked for.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def find_person(study: Study, *, external_id: str = "", number: int | None = None) -> Response:
    """By their panel's or file's ID, exactly as stored, or else by their response's number."""
    people, external_id = responses.with_answers(study), external_id.strip()
    if bool(external_id) == (number is not None):
        raise InputError(_("Give either an ID or the number of a response."))
    if number is not None:
        if found := people.filter(pk=number).first():
            return found
        raise InputError(_("This study has no response %d. It may have been erased.") % number)
    if not UNSTORABLE.search(external_id):
        identity = study.identities.filter(external_id=external_id, response__in=people).first()
        if identity:
            return identity.response
    # The ID is not repeated, so that no log or stored message holds it.
    raise InputError(
        _("Nobody in this study has that ID. They may have been erased, or the IDs purged.")
    )


@transaction.atomic
def erase_person(
    *, study: Study, external_id: str = "", number: int | None = None, user: User | None
) -> int:
    """Returns the number that their response had."""
    lock_study(copy(study))
    number = find_person(study, external_id=external_id, number=number).pk
    erase_response(number, user=user, detail=f"response {number}")
    return number


@transaction.atomic
def erase_response(pk: int, *, user: User | None, detail: str) -> None:
    """Replace the response by an empty one, so that the deletion cascades to related rows.

    The new row keeps the token, so that the private link can confirm the erasure.
    """
    kept = Response.objects.filter(pk=pk).exclude(status=Response.Status.WITHDRAWN)
    real = kept.exclude(source=Response.Source.TEST)
    if study_id := real.values_list("study_id", flat=True).first():
        mark_changed(study_id)  # which locks the study, before the response
    if not (response := kept.select_for_update().first()):
        return
    if study_id:
        erasure_marks.leave(erasure_marks.Kind.RESPONSE, response)
        audit.record(study=response.study, user=user, action="erase", detail=detail)
        if response.status == Response.Status.COMPLETE:
            mark_erased(study_id)
    if identity := Identity.objects.filter(response=response).first():
        # Or someone who was screened out could withdraw, enter again and answer differently.
        digest = WithdrawnId.digest_of(response.study, identity.external_id)
        WithdrawnId.objects.get_or_create(study_id=response.study_id, digest=digest)
    response.delete()
    transaction.on_commit(flush_erased)
    Response.objects.create(
        study_id=response.study_id,
        version_id=response.version_id,
        token=response.token,
        source=response.source,
        status=Response.Status.WITHDRAWN,
        answers=bytes(len(response.answers)),
        order_seed=0,
        started_at=None,
    )
