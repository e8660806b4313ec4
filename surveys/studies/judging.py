"""Judging everyone's checks again after a rescoring, without making participants wait."""

from collections.abc import Iterator
from copy import copy

from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study, Version
from surveys.studies import staging
from surveys.studies.inclusion import judge_again
from surveys.studies.queries import as_scored
from surveys.studies.revisions import lock_study, mark_changed

# A step writes once for each new outcome of the checks, which may be once for each person.
PEOPLE_PER_STEP = 500
MOST_AT_ONCE = 2000


def start_judging(study: Study, version: Version, questionnaire: Questionnaire) -> None:
    """Call after `lock_study`. A large study is only marked, and left to `finish_judging`."""
    if study.responses.all()[MOST_AT_ONCE:].exists():
        study.judged_up_to = 0
        study.save(update_fields=["judged_up_to"])
    else:
        judge_again(version.responses.all(), study=study, questionnaire=questionnaire)


def finish_judging(study: Study) -> None:
    """The place is stored with each step, so a crash or a second caller repeats nothing."""
    if study.judged_up_to is not None:
        staging.in_turns(_judging(copy(study)))
        study.refresh_from_db(fields=["judged_up_to", "revision"])


def _judging(study: Study) -> Iterator[None]:
    # By scoring and version, since the study may be rescored again between two steps.
    read: dict[tuple[int, int], Questionnaire] = {}
    while True:
        lock_study(study)
        if study.judged_up_to is None:
            return
        waiting = study.responses.filter(pk__gt=study.judged_up_to).order_by("pk")
        rows = dict(waiting.values_list("pk", "version")[:PEOPLE_PER_STEP])
        scoring = max(study.scorings.values_list("pk", flat=True))
        for version in set(rows.values()):
            if (scoring, version) not in read:
                asked = study.versions.get(pk=version).questionnaire
                read[scoring, version] = as_scored(study, asked)
            people = Response.objects.filter(pk__in=[pk for pk in rows if rows[pk] == version])
            judge_again(people, study=study, questionnaire=read[scoring, version])
        study.judged_up_to = max(rows, default=None)
        study.save(update_fields=["judged_up_to"])
        if not rows:
            mark_changed(study.pk)
        yield
