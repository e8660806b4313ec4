"""The notes on a converted survey, each of which its owner settles before it is published."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import ngettext

from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.revisions import lock_study


@transaction.atomic
def settle_notes(
    *, study: Study, user: User | None, topics: Collection[str] = (), ids: Collection[int] = ()
) -> int:
    """Those of these topics, and those with these IDs. Returns how many were still open."""
    lock_study(study)
    waiting = study.conversion_notes.unsettled()
    chosen = waiting.filter(topic__in=topics) | waiting.filter(pk__in=ids)
    sources = ", ".join(dict.fromkeys(chosen.values_list("source", flat=True)))
    settled = chosen.update(settled_at=timezone.now())
    if settled:
        audit.record(study=study, user=user, action="settle", detail=sources)
    return settled


def require_settled(study: Study) -> None:
    if count := study.conversion_notes.unsettled().count():
        raise InputError(
            ngettext(
                "%d note on the Qualtrics survey is not settled, so it cannot be published yet. "
                "Open Questionnaire, From Qualtrics, or run `persense settle_study`.",
                "%d notes on the Qualtrics survey are not settled, so it cannot be published yet. "
                "Open Questionnaire, From Qualtrics, or run `persense settle_study`.",
                count,
            )
            % count
        )
