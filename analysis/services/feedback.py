"""The sample that participants' results are set against."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from analysis.queries.feedback import NOBODY, compared_people, summarise_participants
from analysis.services import pacing, summaries
from surveys.core.norms import SMALLEST_SAMPLE
from surveys.models import Study

# Every finisher changes the study, and should not wait while it is all read again.
MAY_LAG_BY = timedelta(minutes=5)
NAME = summaries.name_of(summarise_participants)


def comparison_sample(*, study: Study) -> dict[str, Any]:
    """It may lack the newest people. After a logged change, such as an erasure, it is redone."""
    recent = study.summaries.filter(name=NAME, computed_at__gte=timezone.now() - MAY_LAG_BY)
    stored = recent.first()
    is_enough = stored is not None and stored.data["people"] > SMALLEST_SAMPLE
    if stored and is_enough and pacing.only_arrivals_since(study, stored.computed_at):
        return stored.data
    if compared_people(study)[:SMALLEST_SAMPLE].count() < SMALLEST_SAMPLE:
        return NOBODY
    return pacing.recent_summary(study, summarise_participants).data
