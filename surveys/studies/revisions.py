"""Changing a study: its row lock, and the revision that tells workers to catch up."""

from django.db.models import F

from surveys.models import Study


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
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
