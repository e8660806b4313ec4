"""Saving analyses. Once a real person has started, the planned ones can no longer change."""

from copy import copy
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import ValidationError

from analysis.core.inference.analyses import check
from analysis.core.inference.results import Result
from analysis.core.inference.specification import MAX_SAVED, Specification
from analysis.models.statistics import SavedAnalysis
from analysis.quality.exclusions import apply_rules, collection_has_begun
from analysis.statistics.queries import result_of, without_people
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.subgroups import read_subgroup
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.erasing import UNSTORABLE
from surveys.studies.revisions import lock_study

MAX_NAME_LENGTH = 200


def specify(method: Any, subgroup: str, dataset: Dataset) -> Specification:
    """`method` is one, or its fields. `subgroup` is as typed."""
    if UNSTORABLE.search(subgroup):
        raise InputError(_("The subgroup holds a character that cannot be stored."))
    try:
        condition = read_subgroup(subgroup, dataset.questionnaire)
        asked = Specification(method=method, subgroup=condition)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").replace("Tuple", _("The list"))
        raise InputError(f"{message[0].upper()}{message[1:]}.") from None
    check(asked, dataset)
    return asked


def run_analysis(
    *, study: Study, asked: Specification, floor: int = 0, planned: bool = False
) -> Result:
    """Exactly, and with the exclusion rules applied first, even if no worker is running."""
    apply_rules(study=study)
    return result_of(study, asked, floor, planned)


@transaction.atomic
def save_analysis(
    *,
    study: Study,
    name: str,
    asked: Specification,
    user: User | None,
    replacing: int | None = None,
    as_of: datetime | None = None,
) -> SavedAnalysis:
    """It is saved as a new one if `replacing` is fixed, is gone, or has changed since `as_of`."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or UNSTORABLE.search(name) or asked.holds_nul():
        raise InputError(_("Give the analysis a name of up to %d characters.") % MAX_NAME_LENGTH)
    check(asked, without_people(study))
    lock_study(copy(study))
    if same := next((one for one in study.analyses.filter(name=name) if one.asked == asked), None):
        return same
    saved = study.analyses.filter(pk=replacing).first() if replacing else None
    if saved is None or is_fixed(saved) or (as_of and saved.saved_at != as_of):
        if study.analyses.count() >= MAX_SAVED:
            raise InputError(_("A study may have up to %d saved analyses.") % MAX_SAVED)
        saved = SavedAnalysis(study=study)
    saved.name, saved.specification = name, asked.as_stored()
    saved.planned = not collection_has_begun(study)
    saved.saved_at, saved.author = timezone.now(), user
    saved.save()
    standing = "planned" if saved.planned else "exploratory"
    audit.record(study=study, user=user, action="analysis", detail=f"saved as {standing}: {name}")
    return saved


@transaction.atomic
def delete_analysis(*, study: Study, pk: int, user: User | None) -> None:
    lock_study(copy(study))
    if not (saved := study.analyses.filter(pk=pk).first()):
        return
    if is_fixed(saved):
        raise InputError(_("A planned analysis stays with the study once answers have come in."))
    saved.delete()
    audit.record(study=study, user=user, action="analysis", detail=f"deleted: {saved.name}")


def is_fixed(saved: SavedAnalysis) -> bool:
    return saved.planned and collection_has_begun(saved.study)
