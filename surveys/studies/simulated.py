"""Removing simulated respondents, who are never analysed together with real ones."""

from django.contrib.auth.models import User
from django.db import transaction

from surveys.models import Response, Study
from surveys.studies import audit
from surveys.studies.bulk import delete_rows
from surveys.studies.revisions import mark_changed


@transaction.atomic
def remove_simulated(*, study: Study, user: User | None) -> None:
    """Without them, the demo becomes a study like any other."""
    mark_changed(study.pk)
    delete_rows(study.responses.filter(source=Response.Source.SIMULATED))
    Study.objects.filter(pk=study.pk).update(has_simulated=False, is_demo=False)
    audit.record(study=study, user=user, action="erase", detail="all simulated respondents")


def make_way_for_real_people(*, study: Study, user: User | None) -> None:
    """Call under `lock_study`. The demo is left alone, because its visitors are test runs."""
    if study.has_simulated and not study.is_demo:
        remove_simulated(study=study, user=user)
