"""The grounds on which Prolific lets a researcher refuse payment. No statistical index is one."""

from dataclasses import dataclass

import numpy as np

from surveys.core.careless.screening import Fieldwork, count_checks
from surveys.core.checks import is_fair
from surveys.core.question import Role

SHORT_STUDY_SECONDS = 300
DEVIATIONS_BELOW_MEAN = 3


@dataclass(frozen=True)
class Grounds:
    checks_to_fail: int
    # None where nobody could be that far below the mean.
    shortest_seconds: float | None
    failed_attention: np.ndarray
    too_fast: np.ndarray


def rejection_grounds(fieldwork: Fieldwork) -> Grounds:
    seconds = fieldwork.total_seconds
    timed = seconds[fieldwork.finished & ~np.isnan(seconds)]
    is_short = len(timed) > 0 and np.median(timed) < SHORT_STUDY_SECONDS
    checks_to_fail = 1 if is_short else 2
    failed = np.zeros(len(seconds))
    for _, version, rows in fieldwork.by_version():
        fair = [check for check in version.with_role(Role.ATTENTION) if is_fair(check)]
        failed[rows] = count_checks(fieldwork.dataset.take(rows), fair)[1]
    shortest = timed.mean() - DEVIATIONS_BELOW_MEAN * timed.std(ddof=1) if len(timed) > 1 else 0
    return Grounds(
        checks_to_fail,
        float(shortest) if shortest > 0 else None,
        failed_attention=fieldwork.finished & (failed >= checks_to_fail),
        too_fast=fieldwork.finished & (seconds < shortest * _share_of_usual_length(fieldwork)),
    )


def _share_of_usual_length(fieldwork: Fieldwork) -> np.ndarray:
    """Up to 1. Nobody is too fast for having been given a short branch or an early ending."""
    people = fieldwork.dataset
    shown = people.count_shown([one for one in people.questionnaire.questions if one.on_page])
    usual = np.median(shown[fieldwork.finished]) if fieldwork.finished.any() else 0
    return np.asarray(np.minimum(shown / max(usual, 1), 1))
