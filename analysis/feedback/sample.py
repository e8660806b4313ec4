"""The sample that a participant's results are compared with."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from analysis.feedback.queries import NOBODY, compared_people, summarise_participants
from analysis.jobs import summaries
from analysis.jobs.debounce import ChangeLog
from analysis.models import Summary
from surveys.core.norms import SMALLEST_SAMPLE
from surveys.models import Study

# Everyone who finishes changes the study, so the sample is reused this long to keep pages quick.
MAY_LAG_BY = timedelta(minutes=5)


def comparison_sample(*, study: Study, log: ChangeLog) -> dict[str, Any]:
    """The stored sample, which may lack the newest people. An audited change recomputes it."""
    stored = summaries.stored(study, summarise_participants, _may_lag, log)
    if stored and stored.data["people"] > SMALLEST_SAMPLE:
        return stored.data
    if compared_people(study)[:SMALLEST_SAMPLE].count() < SMALLEST_SAMPLE:
        return NOBODY
    return summaries.current(study, summarise_participants)


def _may_lag(summary: Summary) -> bool:
    return summary.computed_at >= timezone.now() - MAY_LAG_BY or summaries.awaits_a_worker(summary)
