"""What was settled before the results could be seen: the size, the background and the people."""

import re

from django.db.models import Max, QuerySet

from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import Stopping
from analysis.prediction.background import background_variables
from surveys.core.careless.rules import Rules
from surveys.core.questionnaire import Questionnaire, pool, scored
from surveys.core.scoring import Scale
from surveys.models import AuditEvent, Response, Study
from surveys.studies import responses
from surveys.studies.queries import published_versions, scoring_at
from surveys.taking.admission import valid_completes

# As the log records a change of settings.
TARGET_SET = "(?:^|; )target_completes: ([0-9]+|None)"
# As the log records the locking of the exclusion rules, which changes none of them.
LOCKING = "^(locked: |unlocked$)"


def is_collecting(study: Study) -> bool:
    return study.state in (Study.State.OPEN, Study.State.PAUSED)


def stopping_of(study: Study) -> Stopping:
    if is_collecting(study):
        return Stopping.ANYTIME
    if not _surveyed(study).exists():
        return Stopping.FIXED
    return Stopping.PLANNED if _ended_as_planned(study) else Stopping.ANYTIME


def _ended_as_planned(study: Study) -> bool:
    ending, people = _ending(study), valid_completes(study).count()
    target = _target_at(study, ending)
    reached = study.closed_at_target or 0 < target <= people
    was_topped_up = people > target and _imported_last(study, ending)
    return reached and not was_topped_up and not target_was_moved(study)


def target_was_moved(study: Study) -> bool:
    """Whether the target was set or changed during collection, once there could be verdicts."""
    if (latest := _target_changes(study, _ending(study)).first()) is None:
        return False
    # Imported people carry the times of their file, or none.
    had_imports = study.events.filter(action="import", pk__lt=latest.pk).exists()
    people = real_finishers(study) if had_imports else _surveyed(study)
    later = _surveyed(study).filter(finished_at__gte=latest.at)
    return people.count() - later.count() >= MIN_PEOPLE


def real_finishers(study: Study) -> QuerySet[Response]:
    return responses.finished(study).exclude(source=Response.Source.SIMULATED)


def _surveyed(study: Study) -> QuerySet[Response]:
    return responses.finished(study).filter(source=Response.Source.SURVEY)


def _ending(study: Study) -> AuditEvent | None:
    """The closing that ended collection. None while it goes on, and for a bundle's copy."""
    opening = study.events.filter(action="open").exclude(detail__startswith="failed").first()
    return study.events.filter(action="close", pk__gt=opening.pk if opening else 0).last()


def _target_changes(study: Study, before: AuditEvent | None) -> QuerySet[AuditEvent]:
    changes = study.events.filter(action="settings", detail__regex=TARGET_SET)
    return changes.filter(pk__lt=before.pk) if before else changes


def _target_at(study: Study, ending: AuditEvent | None) -> int:
    """0 if there was none. A target that was set after the end is no plan."""
    change = _target_changes(study, ending).first()
    logged = re.findall(TARGET_SET, change.detail)[-1] if change else "None"
    return 0 if logged == "None" else int(logged)


def _imported_last(study: Study, ending: AuditEvent | None) -> bool:
    """Whether a file of people was added once the survey had all that it was to get."""
    last_finish = _surveyed(study).aggregate(last=Max("finished_at"))["last"]
    end = min(filter(None, (last_finish, ending.at if ending else None)), default=study.created_at)
    return study.events.filter(action="import", detail__endswith=" people", at__gt=end).exists()


def as_first_answered(study: Study, now: Questionnaire) -> Questionnaire:
    """The questionnaire and its scoring when the first answers came. Before that, `now`."""
    versions = published_versions(study)
    if len(versions) < 2 and study.scorings.count() < 2:
        return now
    arrival = responses.first_arrival(study)
    if not versions or arrival is None or (scoring := scoring_at(study, arrival)) is None:
        return now
    early = [one for one in versions if one.published_at and one.published_at <= arrival]
    return scored(pool([one.questionnaire for one in early or versions[:1]]).with_scoring(scoring))


def background_was_changed(then: Questionnaire, now: Questionnaire) -> bool:
    return _background_of(then) != _background_of(now)


def _background_of(questionnaire: Questionnaire) -> set[tuple[str, ...]]:
    """Each variable as its questions. A scale of some allows for less than they do one by one."""
    variables = background_variables(questionnaire)
    return {each.items if isinstance(each, Scale) else (each.key,) for each in variables}


def rules_were_changed(study: Study) -> bool:
    """Whether the exclusion rules differ from those in force when the first answers came."""
    settings = study.events.filter(action="rules").exclude(detail__regex=LOCKING)
    if not (latest := settings.first()) or not (arrival := responses.first_arrival(study)):
        return False
    if planned := settings.filter(at__lte=arrival).first():
        return latest.detail != planned.detail
    return Rules(**study.exclusion_rules) != Rules()


def decided_against_rules(study: Study) -> int:
    """How many people a reviewer kept despite a rule, or excluded without a rule or a flag."""
    # Only finishers are reviewed. Asking for that too would make SQLite read them all.
    marked = responses.counted(study).filter(against_rules=True)
    return marked.exclude(source=Response.Source.SIMULATED).count()
