"""Deciding who is analysed, as each person finishes and when the scoring changes.

The scoring says how repeats are read, so each questionnaire here comes from `scored`.
"""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from surveys.core.careless.rules import Rules
from surveys.core.checks import (
    Check,
    checked_positions,
    count_slips,
    passes,
    run_checks,
)
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study

IDS_PER_QUERY = 900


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


def judge_again(
    people: QuerySet[Response], *, study: Study, before: Questionnaire, after: Questionnaire
) -> None:
    """Correct the checks and inclusion of one version's people. Call it after `lock_study`."""
    if before.with_role(Role.REPEAT) == after.with_role(Role.REPEAT):
        return
    positions, rules = checked_positions(after), Rules(**study.exclusion_rules)
    alike: dict[bytes, tuple[bytes, list[int]]] = {}
    finished = people.filter(status=Response.Status.COMPLETE)
    for pk, stored in finished.values_list("id", "answers"):
        answers = bytes(stored)
        alike.setdefault(bytes(map(answers.__getitem__, positions)), (answers, []))[1].append(pk)
    changes: dict[tuple[tuple[Check, ...], bool], list[int]] = {}
    for answers, ids in alike.values():
        if (old := run_checks(before, answers)) != (new := run_checks(after, answers)):
            changes.setdefault((tuple(new), rules.allow_slips(count_slips(old))), []).extend(ids)
    for (checks, was_allowed), ids in changes.items():
        allowed = rules.allow_slips(count_slips(checks))
        for start in range(0, len(ids), IDS_PER_QUERY):
            batch = finished.filter(pk__in=ids[start : start + IDS_PER_QUERY])
            batch.update(checks=[vars(check) for check in checks], passed_checks=passes(checks))
            if allowed != was_allowed:
                unreviewed = batch.filter(review=Response.Review.NONE)
                unreviewed.exclude(source=Response.Source.TEST).update(included=allowed)
