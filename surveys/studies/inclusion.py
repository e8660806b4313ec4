"""Deciding who is analysed, as each person finishes and when the scoring changes.

The scoring says how repeats are read, so each questionnaire here comes from `scored`.
"""

import json
from collections.abc import Iterable
from itertools import product
from typing import Any

from django.db.models import QuerySet

from surveys.core.careless.rules import Rules
from surveys.core.checks import (
    Check,
    checked_positions,
    count_slips,
    judge,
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


def checks_differ(before: Questionnaire, after: Questionnaire) -> bool:
    """Whether any two answers to an item and its repeat would now be judged in another way."""
    return any(
        judge(old, *codes) != judge(new, *codes)
        for old, new in zip(*(one.with_role(Role.REPEAT) for one in (before, after)), strict=True)
        if old != new
        for codes in product(new.labels, repeat=2)
    )


def judge_again(people: QuerySet[Response], *, study: Study, questionnaire: Questionnaire) -> None:
    """Correct the checks and inclusion of one version's people. Call it after `lock_study`."""
    positions, rules = checked_positions(questionnaire), Rules(**study.exclusion_rules)
    finished = people.filter(status=Response.Status.COMPLETE)
    known: dict[bytes, tuple[Check, ...]] = {}
    changes: dict[tuple[tuple[Check, ...], bool], list[int]] = {}
    for pk, stored, old in finished.values_list("id", "answers", "checks"):
        answers = bytes(stored)
        if (pattern := bytes(map(answers.__getitem__, positions))) not in known:
            known[pattern] = tuple(run_checks(questionnaire, answers))
        if old != list(map(vars, known[pattern])):
            was_allowed = rules.allow_slips(sum(not check["passed"] for check in old))
            changes.setdefault((known[pattern], was_allowed), []).append(pk)
    for (checks, was_allowed), ids in changes.items():
        allowed = rules.allow_slips(count_slips(checks))
        for start in range(0, len(ids), IDS_PER_QUERY):
            batch = finished.filter(pk__in=ids[start : start + IDS_PER_QUERY])
            batch.update(checks=[vars(check) for check in checks], passed_checks=passes(checks))
            if allowed != was_allowed:
                unreviewed = batch.filter(review=Response.Review.NONE)
                unreviewed.exclude(source=Response.Source.TEST).update(included=allowed)
