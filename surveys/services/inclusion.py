"""Deciding who is analysed."""

from dataclasses import asdict

from surveys.core.checks import passes, run_checks
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study


def mark_complete(response: Response, *, study: Study, questionnaire: Questionnaire) -> None:
    """Set the status, check results and inclusion of a finished response. The caller saves it."""
    checks = run_checks(questionnaire, bytes(response.answers))
    response.status = Response.Status.COMPLETE
    response.checks = [asdict(check) for check in checks]
    response.passed_checks = passes(checks)
    response.included = response.passed_checks and response.source != Response.Source.TEST
