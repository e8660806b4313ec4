"""Adding simulated respondents to a study, and removing them."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from surveys.core.codes import pack_seconds
from surveys.core.errors import InputError
from surveys.core.simulation import simulate
from surveys.models import Response, Study
from surveys.models.studies import DEMO_SLUG
from surveys.queries import responses
from surveys.queries.studies import current_version
from surveys.services import audit
from surveys.services.inclusion import mark_complete
from surveys.services.revisions import mark_changed

MAX_PEOPLE = 1_000_000
RECRUITING_TIME = timedelta(days=7)


def add_simulated(
    *,
    study: Study,
    people: int,
    seed: int | None = None,
    careless: float = 0.08,
    signal: float = 1.0,
    user: User | None = None,
) -> None:
    """Without a seed, each batch draws new people: copies would leak across folds."""
    if study.slug != DEMO_SLUG and responses.real(study).exists():
        raise InputError(
            f"{study.slug!r} has real respondents, so simulated ones cannot join it. "
            "Simulate into a new study."
        )
    version = current_version(study) or study.versions.get()
    seed = responses.counted(study).count() if seed is None else seed
    drawn = simulate(version.questionnaire, people, seed=seed, careless=careless, signal=signal)
    now, batch = timezone.now(), []
    for person in range(people):
        finished_at = now - RECRUITING_TIME * (1 - (person + 1) / people) ** 2
        seconds = drawn.page_seconds[person].tolist()
        response = Response(
            study_id=study.pk,
            version_id=version.pk,
            token=None,
            source=Response.Source.SIMULATED,
            answers=drawn.codes[person].tobytes(),
            page_seconds=pack_seconds(seconds),
            order_seed=int(drawn.order_seeds[person]),
            pages_done=len(seconds),
            started_at=finished_at - timedelta(seconds=sum(seconds)),
            finished_at=finished_at,
        )
        mark_complete(response, study=study, questionnaire=version.questionnaire)
        batch.append(response)
    with transaction.atomic():
        # Answers freeze the version that they belong to.
        study.versions.filter(pk=version.pk, published_at=None).update(published_at=now)
        Response.objects.bulk_create(batch, batch_size=2000)
        Study.objects.filter(pk=study.pk).update(has_simulated=True)
        mark_changed(study.pk)
        detail = f"{people} people, seed {seed}, careless share {careless}, signal {signal}"
        audit.record(study=study, user=user, action="simulate", detail=detail)
    study.refresh_from_db()


@transaction.atomic
def remove_simulated(*, study: Study, user: User | None) -> None:
    study.responses.filter(source=Response.Source.SIMULATED).delete()
    Study.objects.filter(pk=study.pk).update(has_simulated=False)
    mark_changed(study.pk)
    audit.record(study=study, user=user, action="erase", detail="all simulated respondents")
