"""Keeping simulated respondents from being analysed together with real ones."""

from django.contrib.auth.models import User
from django.db import transaction

from surveys.models import Response, Study
from surveys.studies import audit, responses, staging
from surveys.studies.bulk import delete_rows
from surveys.studies.revisions import mark_changed


@transaction.atomic
def remove_simulated(*, study: Study, user: User | None) -> None:
    """Without them, the demo becomes a study like any other."""
    mark_changed(study.pk)
    stored = Study.objects.filter(pk=study.pk)
    simulated = responses.counted(study).filter(source=Response.Source.SIMULATED)
    if staging.stalls_others(simulated[: staging.MANY_PEOPLE].count()):
        stored.update(discards_simulated=True)  # A worker deletes them in turns.
    else:
        delete_rows(simulated)
    stored.update(has_simulated=False, is_demo=False)
    audit.record(study=study, user=user, action="erase", detail="all simulated respondents")


def make_way_for_real_people(*, study: Study, user: User | None) -> None:
    """Call under `lock_study`. The demo is left alone, because its visitors are test runs."""
    if study.has_simulated and not study.is_demo:
        remove_simulated(study=study, user=user)


def analyses_both(study: Study) -> bool:
    """Possible only where release 0.1.0 let a study hold both kinds of people."""
    if not study.has_simulated:
        return False
    analysed = responses.included(study)
    simulated = {"source": Response.Source.SIMULATED}
    return analysed.exclude(**simulated).exists() and analysed.filter(**simulated).exists()


def exclude_simulated(study: Study) -> None:
    study.responses.filter(source=Response.Source.SIMULATED).update(
        included=False,
        review=Response.Review.EXCLUDE,
        review_note="Real and simulated people are not analysed together.",
    )
