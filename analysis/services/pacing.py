"""In a large study, results follow new participants at a distance. Other changes show at once.

Reading everyone again for each person who finishes would slow every page and fill every worker.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from analysis.models import Job, Pulse, Summary
from analysis.services import summaries
from surveys.models import Study
from surveys.studies import responses

LARGE_STUDY = 1000
# Between two runs of a job. Several times what it costs, so that the grid gets its turn.
REST_PER_PERSON = timedelta(milliseconds=2)
REST_OVER_LEAST_DELAY = 3
LAG_WITHOUT_A_WORKER = timedelta(minutes=5)


def recent_summary(study: Study, summarise: summaries.Summarise) -> Summary:
    """As `summaries.current`, but a large study's may lack the people who have just finished."""
    stored = study.summaries.filter(name=summaries.name_of(summarise)).first()
    if stored and (stored.revision >= study.revision or _may_lag(study, stored.computed_at)):
        return stored
    return Summary(study=study, revision=study.revision, data=summaries.current(study, summarise))


def delay_of(study: Study, handler: str, least: float) -> float:
    """Seconds to put off a job that a change calls for. Only a slow job has a `least` above 0."""
    rest = timedelta(seconds=REST_OVER_LEAST_DELAY * least)
    if _is_large(study):
        rest += REST_PER_PERSON * responses.finished(study).count()
    runs = Job.objects.filter(handler=handler, subject=study.slug).exclude(state=Job.State.QUEUED)
    if not rest or not (last := runs.last()) or not only_arrivals_since(study, last.due_at):
        return least
    now = timezone.now()
    return max(((last.finished_at or now) + rest - now).total_seconds(), least)


def only_arrivals_since(study: Study, moment: datetime) -> bool:
    """Every other change, such as an erasure, a review or an import, is in the study's log."""
    return not study.events.filter(at__gte=moment).exclude(action="export").exists()


def _is_large(study: Study) -> bool:
    return responses.finished(study)[LARGE_STUDY:].exists()


def _may_lag(study: Study, computed_at: datetime) -> bool:
    lately = timezone.now() - LAG_WITHOUT_A_WORKER
    return (
        _is_large(study)
        and only_arrivals_since(study, computed_at)
        and (computed_at > lately or Pulse.objects.filter(at__gt=lately).exists())
    )
