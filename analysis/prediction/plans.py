"""What was settled before the results could be seen: the number of people, and the background."""

from django.db.models import QuerySet

from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import Stopping
from analysis.prediction.background import background_questions
from surveys.core.questionnaire import Questionnaire, pool, scored
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.queries import published_versions, scoring_at
from surveys.taking.admission import is_full


def is_collecting(study: Study) -> bool:
    return study.state in (Study.State.OPEN, Study.State.PAUSED)


def stopping_of(study: Study) -> Stopping:
    if is_collecting(study):
        return Stopping.ANYTIME
    if not responses.finished(study).filter(source=Response.Source.SURVEY).exists():
        return Stopping.FIXED
    reached = study.closed_at_target or is_full(study)
    return Stopping.PLANNED if reached and not target_was_moved(study) else Stopping.ANYTIME


def target_was_moved(study: Study) -> bool:
    """Whether the target was set or changed during collection, once there could be verdicts."""
    changes = study.events.filter(action="settings", detail__regex="(^|; )target_completes: ")
    if not is_collecting(study) and (closing := study.events.filter(action="close").first()):
        changes = changes.filter(pk__lt=closing.pk)
    if (latest := changes.first()) is None:
        return False
    return real_finishers(study).exclude(finished_at__gte=latest.at).count() >= MIN_PEOPLE


def real_finishers(study: Study) -> QuerySet[Response]:
    return responses.finished(study).exclude(source=Response.Source.SIMULATED)


def background_was_changed(study: Study, now: Questionnaire) -> bool:
    """Whether other variables are background than when the first answers came."""
    versions = published_versions(study)
    if len(versions) < 2 and study.scorings.count() < 2:
        return False
    arrival = responses.first_arrival(study)
    if not versions or arrival is None or (scoring := scoring_at(study, arrival)) is None:
        return False
    early = [one for one in versions if one.published_at and one.published_at <= arrival]
    then = pool([one.questionnaire for one in early or versions[:1]]).with_scoring(scoring)
    return _background_keys(scored(then)) != _background_keys(now)


def _background_keys(questionnaire: Questionnaire) -> set[str]:
    return {question.key for question in background_questions(questionnaire)}
