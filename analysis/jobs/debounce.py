"""Spacing out the jobs that new participants set off.

Reading everyone again for each person who finishes would fill every worker. So a job waits
between runs: 2 s per 1,000 people in a large study. Any other change is acted on at once.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from analysis.jobs.kinds import JobKind
from analysis.models import Job
from surveys.models import Study
from surveys.studies import responses

LARGE_STUDY = 1000
# Several times what a job costs, which leaves the workers time for the classifier grid.
REST_PER_PERSON = timedelta(milliseconds=2)
REST_OVER_LEAST_DELAY = 3


def delay_of(kind: JobKind, study: Study) -> float:
    """Seconds to put off a job that a change calls for."""
    least = kind.after_change or 0
    rest = timedelta(seconds=REST_OVER_LEAST_DELAY * least)
    if is_large(study):
        rest += REST_PER_PERSON * responses.finished(study).count()
    runs = kind.jobs(study.slug).exclude(state=Job.State.QUEUED)
    if not rest or not (last := runs.last()) or not only_arrivals_since(study, last.due_at):
        return least
    now = timezone.now()
    return max(((last.finished_at or now) + rest - now).total_seconds(), least)


def only_arrivals_since(study: Study, moment: datetime) -> bool:
    """Every other change, such as an erasure, a review or an import, is in the study's log."""
    return not study.events.filter(at__gte=moment).exclude(action="export").exists()


def is_large(study: Study) -> bool:
    return responses.finished(study)[LARGE_STUDY:].exists()
