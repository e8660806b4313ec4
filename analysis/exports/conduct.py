"""What happened in a study, as opposed to what its settings allow. The report's methods use it."""

from typing import Any

from analysis.quality.screening import rules_of
from surveys.core.careless.reasons import describe_rules
from surveys.core.kinds import Kind
from surveys.core.paging import options_are_shuffled
from surveys.core.plain import plainly
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study
from surveys.studies import responses


def versions_pooled(study: Study) -> int:
    """How many different sets of questions the analysed people answered."""
    answered = study.versions.filter(pk__in=responses.included(study).values("version"))
    return len({_as_asked(version.questionnaire) for version in answered})


def randomisation(study: Study) -> dict[str, Any]:
    """What chance decided for the analysed people who saw our pages."""
    surveyed = responses.included(study).exclude(source=Response.Source.IMPORTED)
    versions = [
        one.questionnaire for one in study.versions.filter(pk__in=surveyed.values("version"))
    ]
    assignments = {
        question.key: question
        for version in versions
        for question in plainly(version).questions
        if question.kind is Kind.ASSIGNMENT
    }
    sections = [section for version in versions for section in version.sections]
    randomisers = [randomiser for version in versions for randomiser in version.randomisers]
    return {
        "assignments": list(assignments.values()),
        "sections": bool(randomisers),
        "item_order": any(one.shuffle_items for one in versions),
        "questions": any(section.shuffle for section in sections)
        or any(group.shuffle for one in versions for group in one.groups),
        "subsets": any(one.subset for one in sections) or any(one.subset for one in randomisers),
        "options": any(
            question.kind is Kind.CHOICE and options_are_shuffled(version, question)
            for version in versions
            for question in version.questions
        ),
    }


def rules_in_effect(study: Study, questionnaire: Questionnaire) -> list[str]:
    """In words. Nobody can fail more checks than the study has, so such a rule is left out."""
    rules = rules_of(study)
    if len(questionnaire.with_role(Role.ATTENTION, Role.REPEAT)) < (rules.failed_checks or 0):
        rules = rules.replace(failed_checks=None)
    return [rule[0].lower() + rule[1:] for rule in describe_rules(rules).values()]


def _as_asked(questionnaire: Questionnaire) -> tuple[object, ...]:
    return tuple(
        (
            question.key,
            questionnaire.full_text(question),
            tuple((option.code, option.label) for option in question.asked_options),
            question.show_if,
        )
        for question in questionnaire.questions
    )
