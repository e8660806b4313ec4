"""Deleting trained results that include someone who has withdrawn.

Retraining normally replaces them. This is for when it cannot, because it failed or was cancelled.
"""

from analysis.models import Run
from analysis.models.served import ServedModel
from surveys.models import Study


def drop_results_with_erased(study: Study) -> None:
    """Delete the runs from before the last erasure, and the served model if no live run remains."""
    study.runs.filter(revision__lt=study.erased_in).delete()
    if not study.runs.filter(kind=Run.Kind.LIVE).exclude(finished_at=None).exists():
        ServedModel.objects.filter(study=study).delete()
