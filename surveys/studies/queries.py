"""Finding studies and their versions."""

from collections.abc import Iterable
from datetime import datetime
from itertools import count

from django.contrib.auth.models import User
from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.utils.text import slugify

from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire, pool, scored
from surveys.core.scoring import Scoring
from surveys.models import Response, ScoringVersion, Study, Version
from surveys.models.prepared import PreparedQuery
from surveys.web.access import visible_studies


def study_named(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"The studies are: {known}." if known else "Make one with create_study."
    raise InputError(f"There is no study {slug!r}. {hint}")


def published_versions(study: Study) -> list[Version]:
    return list(study.versions.exclude(published_at=None))


def current_version(study: Study) -> Version | None:
    return study.versions.exclude(published_at=None).last()


def current_scoring(study: Study) -> Scoring:
    latest = _scorings_newest_first.first(study.pk)
    return latest.scoring if latest else Scoring()


@PreparedQuery
def _scorings_newest_first(study_id: int) -> QuerySet[ScoringVersion]:
    return ScoringVersion.objects.filter(study_id=study_id).only("definition").reverse()


def as_scored(study: Study, questionnaire: Questionnaire) -> Questionnaire:
    return scored(questionnaire.with_scoring(current_scoring(study)))


def pooled_questionnaire(study: Study) -> Questionnaire:
    """Every question ever published, as the scoring reads it and in plain words."""
    versions = published_versions(study) or study.versions.all()
    return pool_versions(versions, current_scoring(study))


def pool_versions(versions: Iterable[Version], scoring: Scoring) -> Questionnaire:
    return scored(pool([version.plain for version in versions]).with_scoring(scoring))


def asked_versions(study: Study) -> list[Questionnaire]:
    """The published questionnaires, oldest first. Until there is one, the draft."""
    return [one.questionnaire for one in published_versions(study) or study.versions.all()]


def erased_since(study: Study) -> bool:
    """Whether someone, or the whole study, has been erased since `study` was read."""
    return not Study.objects.filter(pk=study.pk, erased_in__lte=study.revision).exists()


def unused_slug(name: str) -> str:
    """The name as a slug, with a number after it if a study already has that one."""
    stem = slugify(name)[:44].strip("-_") or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in slugs if slug not in taken)


def studies_with_counts(user: User) -> QuerySet[Study]:
    def count(**conditions: object) -> Subquery:
        rows = (
            Response.in_sight()
            .filter(study=OuterRef("pk"), **conditions)
            .exclude(source=Response.Source.TEST)
        )
        return Subquery(rows.values(people=Func(F("id"), function="COUNT")))

    return (
        visible_studies(user)
        .annotate(
            finished=count(status=Response.Status.COMPLETE),
            partial=count(status=Response.Status.PARTIAL),
        )
        .order_by("-created_at")
    )


def scoring_at(study: Study, moment: datetime | None) -> Scoring | None:
    """The scoring that was in force then, or else the first. None without a moment."""
    if moment is None:
        return None
    version = study.scorings.filter(created_at__lte=moment).last() or study.scorings.first()
    return version.scoring if version else None
