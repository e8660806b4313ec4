"""Dropping results that include someone who withdrew, when no training will replace them."""

from analysis.models import Run
from analysis.models.served import ServedModel
from surveys.models import Study


def drop_results_with_erased(study: Study) -> None:
    study.runs.filter(revision__lt=study.erased_in).delete()
    if not study.runs.filter(kind=Run.Kind.LIVE).exclude(finished_at=None).exists():
        ServedModel.objects.filter(study=study).delete()
