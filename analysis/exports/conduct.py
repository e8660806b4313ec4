"""What happened in a study, as opposed to what its settings allow. The report's methods use it."""

from analysis.quality.screening import rules_of
from surveys.core.careless.reasons import describe_rules
from surveys.core.questionnaire import Questionnaire, Role
from surveys.models import Study
from surveys.studies import responses


def versions_pooled(study: Study) -> int:
    """How many different sets of questions the analysed people answered."""
    answered = study.versions.filter(pk__in=responses.included(study).values("version"))
    return len({_as_asked(version.questionnaire) for version in answered})


def rules_in_effect(study: Study, questionnaire: Questionnaire) -> list[str]:
    """In words. Nobody can fail more checks than the study has, so such a rule is left out."""
    rules = rules_of(study)
    if len(questionnaire.with_role(Role.ATTENTION, Role.REPEAT)) < (rules.failed_checks or 0):
        rules = rules.replace(failed_checks=None)
    return [rule[0].lower() + rule[1:] for rule in describe_rules(rules).values()]


def _as_asked(questionnaire: Questionnaire) -> tuple[object, ...]:
    return tuple(
        (question.key, question.text, tuple(question.labels.items()), question.show_if)
        for question in questionnaire.questions
    )
