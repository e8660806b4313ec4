"""Spacing out the jobs that new participants set off.

Reading everyone again for each person who finishes would fill every worker. So a job waits
between runs: 2 s per 1,000 people in a large study. Any other change is acted on at once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from analysis.jobs.kinds import JobKind
from analysis.models import Job
from surveys.models import AuditEvent, Study
from surveys.models.prepared import PreparedQuery
from surveys.studies import responses

LARGE_STUDY = 1000
# Several times what a job costs, which leaves the workers time for the classifier grid.
REST_PER_PERSON = timedelta(milliseconds=2)
REST_OVER_LEAST_DELAY = 3


@dataclass(frozen=True)
class ChangeLog:
    """Every change but an arrival, such as an erasure, a review or an import, is logged."""

    count: int
    latest: datetime | None

    def only_arrivals_since(self, moment: datetime) -> bool:
        return self.latest is None or self.latest < moment


def delay_of(kind: JobKind, study: Study) -> float:
    """Seconds to put off a job that a change calls for."""
    least = kind.after_change or 0
    rest = timedelta(seconds=REST_OVER_LEAST_DELAY * least)
    if is_large(study):
        rest += REST_PER_PERSON * responses.finished(study).count()
    runs = kind.jobs(study.slug).exclude(state=Job.State.QUEUED)
    if (
        not rest
        or not (last := runs.last())
        or not change_log(study).only_arrivals_since(last.due_at)
    ):
        return least
    now = timezone.now()
    return max(((last.finished_at or now) + rest - now).total_seconds(), least)


def change_log(study: Study) -> ChangeLog:
    return ChangeLog(*_logged_changes.first_row(study.pk) or (0, None))


@PreparedQuery
def _logged_changes(study_id: int) -> QuerySet[AuditEvent, Any]:
    changes = AuditEvent.objects.filter(study_id=study_id).exclude(action="export")
    counted = changes.values("study").annotate(count=Count("id"), latest=Max("at"))
    return counted.values_list("count", "latest").order_by()


def is_large(study: Study) -> bool:
    return responses.finished(study)[LARGE_STUDY:].exists()
