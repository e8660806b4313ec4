"""Deciding who is analysed, as each person finishes."""

import json
from collections.abc import Iterable
from typing import Any

from surveys.core.careless.rules import Rules
from surveys.core.checks import checked_positions, count_slips, passes, run_checks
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


def judged_columns(
    people: Iterable[tuple[bytes | bytearray, bool]], *, study: Study, questionnaire: Questionnaire
) -> dict[str, list[Any]]:
    """`mark_complete` for `insert_rows`, from each person's answers and whether they finished."""
    positions, scratch = checked_positions(questionnaire), Response()
    # Few distinct patterns of check answers occur, so each is judged only once.
    known: dict[bytes | None, tuple[str, bool, bool]] = {None: ("[]", True, False)}
    verdicts = []
    for answers, finished in people:
        pattern = bytes(map(answers.__getitem__, positions)) if finished else None
        if pattern not in known:
            scratch.answers = bytes(answers)
            mark_complete(scratch, study=study, questionnaire=questionnaire)
            known[pattern] = json.dumps(scratch.checks), scratch.passed_checks, scratch.included
        verdicts.append(known[pattern])
    names = ("checks", "passed_checks", "included")
    return {name: [verdict[at] for verdict in verdicts] for at, name in enumerate(names)}
