"""A participant's own erasure."""

from django.db import transaction

from surveys.models import Response
from surveys.studies import audit
from surveys.studies.erasure import flush_erased
from surveys.studies.revisions import mark_changed, mark_erased
from surveys.taking.snapshots import Sitting


@transaction.atomic
def withdraw(*, sitting: Sitting) -> None:
    """Replace the response by an empty one, so that every row that hangs off it goes too.

    The new row keeps the token, so that the private link can confirm the erasure.
    """
    if not sitting.is_test:
        mark_changed(sitting.study_id)
    kept = Response.objects.filter(pk=sitting.id).exclude(status=Response.Status.WITHDRAWN)
    if not (response := kept.select_for_update().first()):
        return
    if response.status == Response.Status.COMPLETE and not sitting.is_test:
        mark_erased(sitting.study_id)
    response.delete()
    transaction.on_commit(flush_erased)
    Response.objects.create(
        study_id=sitting.study_id,
        version_id=sitting.version_id,
        token=sitting.token,
        source=sitting.source,
        status=Response.Status.WITHDRAWN,
        answers=bytes(len(sitting.answers)),
        order_seed=0,
        started_at=None,
    )
    if not sitting.is_test:
        audit.record(study=response.study, user=None, action="erase", detail="a withdrawal")
