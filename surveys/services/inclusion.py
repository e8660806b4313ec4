"""Deciding who is analysed, as each person finishes."""

from surveys.core.careless.rules import Rules
from surveys.core.checks import count_slips, passes, run_checks
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study


def mark_complete(response: Response, *, study: Study, questionnaire: Questionnaire) -> None:
    """Set the status, check results and inclusion of a finished response. The caller saves it.

    Rules that need the careless-response indices are applied afterwards, by a worker.
    """
    checks = run_checks(questionnaire, bytes(response.answers))
    response.status = Response.Status.COMPLETE
    response.checks = [vars(check) for check in checks]
    response.passed_checks = passes(checks)
    if response.review:
        let_in = response.review == Response.Review.INCLUDE
    else:
        let_in = Rules(**study.exclusion_rules).allow_slips(count_slips(checks))
    response.included = let_in and response.source != Response.Source.TEST
