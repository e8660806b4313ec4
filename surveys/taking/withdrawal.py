"""Erasing a response when its participant withdraws."""

from django.db import transaction

from surveys.models import Identity, Response, WithdrawnId
from surveys.studies import audit
from surveys.studies.erasure import flush_erased
from surveys.studies.revisions import mark_changed, mark_erased
from surveys.taking.snapshots import ResponseSnapshot


@transaction.atomic
def withdraw(*, snapshot: ResponseSnapshot) -> None:
    """Replace the response by an empty one, so that the deletion cascades to related rows.

    The new row keeps the token, so that the private link can confirm the erasure.
    """
    if not snapshot.is_test:
        mark_changed(snapshot.study_id)
    kept = Response.objects.filter(pk=snapshot.id).exclude(status=Response.Status.WITHDRAWN)
    if not (response := kept.select_for_update().first()):
        return
    if response.status == Response.Status.COMPLETE and not snapshot.is_test:
        mark_erased(snapshot.study_id)
    if identity := Identity.objects.filter(response=response).first():
        # Or someone who was screened out could withdraw, enter again and answer differently.
        digest = WithdrawnId.digest_of(snapshot.study_id, identity.external_id)
        WithdrawnId.objects.get_or_create(study_id=snapshot.study_id, digest=digest)
    response.delete()
    transaction.on_commit(flush_erased)
    Response.objects.create(
        study_id=snapshot.study_id,
        version_id=snapshot.version_id,
        token=snapshot.token,
        source=snapshot.source,
        status=Response.Status.WITHDRAWN,
        answers=bytes(len(snapshot.answers)),
        order_seed=0,
        started_at=None,
    )
    if not snapshot.is_test:
        audit.record(study=response.study, user=None, action="erase", detail="a withdrawal")
