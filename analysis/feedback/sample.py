"""The sample that participants' results are set against."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from analysis.feedback.queries import NOBODY, compared_people, summarise_participants
from analysis.jobs import summaries
from analysis.models import Summary
from surveys.core.norms import SMALLEST_SAMPLE
from surveys.models import Study

# Every finisher changes the study, and should not wait while it is all read again.
MAY_LAG_BY = timedelta(minutes=5)


def comparison_sample(*, study: Study) -> dict[str, Any]:
    """It may lack the newest people. After a logged change, such as an erasure, it is redone."""
    stored = summaries.stored(study, summarise_participants, _may_lag)
    if stored and stored.data["people"] > SMALLEST_SAMPLE:
        return stored.data
    if compared_people(study)[:SMALLEST_SAMPLE].count() < SMALLEST_SAMPLE:
        return NOBODY
    return summaries.current(study, summarise_participants)


def _may_lag(summary: Summary) -> bool:
    return summary.computed_at >= timezone.now() - MAY_LAG_BY or summaries.awaits_a_worker(summary)
