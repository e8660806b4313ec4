"""In a large study, results follow new participants at a distance. Other changes show at once.

Reading everyone again for each person who finishes would slow every page and fill every worker.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from analysis.models import Job, Pulse, Summary
from analysis.services import summaries
from surveys.models import Study
from surveys.queries import responses

LARGE_STUDY = 1000
# Between two runs of a job: several times what all of a change's jobs cost together.
REST_PER_PERSON = timedelta(milliseconds=2)
LAG_WITHOUT_A_WORKER = timedelta(minutes=5)


def recent_summary(study: Study, summarise: summaries.Summarise) -> Summary:
    """As `summaries.current`, but a large study's may lack the people who have just finished."""
    stored = study.summaries.filter(name=summaries.name_of(summarise)).first()
    if stored and (stored.revision >= study.revision or _may_lag(study, stored.computed_at)):
        return stored
    return Summary(study=study, revision=study.revision, data=summaries.current(study, summarise))


def seconds_of_rest(study: Study, handler: str) -> float:
    """How long to put off a job that a change calls for."""
    if not _is_large(study):
        return 0
    runs = Job.objects.filter(handler=handler, subject=study.slug).exclude(state=Job.State.QUEUED)
    if not (last := runs.last()) or not only_arrivals_since(study, last.due_at):
        return 0
    now, rest = timezone.now(), REST_PER_PERSON * responses.finished(study).count()
    return max(((last.finished_at or now) + rest - now).total_seconds(), 0)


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
