"""Changing a study: its row lock, and the revision that tells workers to catch up."""

from django.db.models import F, QuerySet

from surveys.models import Study
from surveys.models.prepared import PreparedQuery


def mark_changed(study_id: int) -> None:
    """Call inside any transaction that changes what is analysed; workers then catch up."""
    Study.objects.filter(pk=study_id).update(revision=F("revision") + 1)


def mark_erased(study_id: int) -> None:
    """Call after `mark_changed` if it erased someone: work under way then starts again."""
    Study.objects.filter(pk=study_id).update(erased_in=F("revision"))


def lock_study(study: Study) -> None:
    """Reload the study, and make others who would change it wait until this transaction ends.

    Take this lock before any on the study's responses or jobs, so that nothing can deadlock.
    Pass a copy to keep `study` as it was read. Raises `Study.DoesNotExist` if it was deleted.
    """
    study.refresh_from_db(from_queryset=_locking(study.pk))


def locked_study(study_id: int) -> Study:
    """As `lock_study`, but quicker, for a caller with no instance to keep up to date."""
    if study := _prepared_locking.first(study_id):
        return study
    raise Study.DoesNotExist


def _locking(study_id: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id)


_prepared_locking = PreparedQuery(_locking)
