"""Adding chosen people to a study."""

from datetime import timedelta

from django.utils import timezone

from surveys.core.question import Role
from surveys.core.simulation import simulate
from surveys.models import Response
from surveys.studies.inclusion import mark_complete
from surveys.studies.queries import as_scored, current_version
from surveys.studies.revisions import mark_changed


def diligent_answers(study, **changes):
    """A new careful person's codes by key, with some replaced."""
    questionnaire = current_version(study).questionnaire
    drawn = simulate(questionnaire, 1, seed=1000 + study.responses.count(), careless=0)
    answers = dict(zip(questionnaire.positions, drawn.codes[0].tolist(), strict=True))
    answers |= {number.key: 0 for number in questionnaire.numbers()}
    for check in questionnaire.with_role(Role.ATTENTION, Role.REPEAT):
        answers[check.key] = check.expected or answers[check.repeats]
    return answers | changes


def add_person(study, answers, *, finished=True, elapsed=None, panel_id=None, **fields):
    version, now = current_version(study), timezone.now()
    codes = bytes(answers.get(key, 0) for key in version.questionnaire.positions)
    codes = codes.ljust(version.questionnaire.answer_bytes, b"\0")
    response = Response(study=study, version=version, answers=codes, **fields)
    if elapsed:
        response.started_at, response.finished_at = now - timedelta(seconds=elapsed), now
    if finished:
        questionnaire = as_scored(study, version.questionnaire)
        mark_complete(response, study=study, questionnaire=questionnaire)
        mark_changed(study.pk)
    response.save()
    if panel_id:
        study.identities.create(response=response, external_id=panel_id)
    return response
