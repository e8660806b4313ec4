"""What a participant may learn about the other people in a sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.psychometrics import alpha
from surveys.core.norms import SMALLEST_SAMPLE, Norm, stepped
from surveys.core.small_groups import SMALLEST_GROUP


def norm_of(keyed_points: np.ndarray, scores: np.ndarray) -> Norm:
    """Describe a scale from (people, items). It is empty where too few have a score."""
    scored = ~np.isnan(scores)
    if scored.sum() < SMALLEST_SAMPLE:
        return Norm()
    values, counts = np.unique(scores[scored].round(7), return_counts=True)
    reliability = alpha(keyed_points[scored])
    return Norm(
        alpha=round(reliability, 3) if math.isfinite(reliability) else None,
        sd=round(scores[scored].std(ddof=1), 3),
        scores=values.tolist(),
        counts=counts.tolist(),
    )


@dataclass(frozen=True)
class Agreement:
    """`percent` is None where it would size a group of fewer than ten, agreeing or not."""

    percent: int | None
    commonest: bool


def agreement(others: Mapping[int, int], code: int) -> Agreement | None:
    """How one answer stands among other people's, counted by code.

    >>> agreement({1: 30, 2: 10}, 2), agreement({1: 31, 2: 9}, 2).percent
    (Agreement(percent=25, commonest=False), None)
    """
    people, same, most = sum(others.values()), others.get(code, 0), max(others.values())
    if people < SMALLEST_SAMPLE or most < SMALLEST_GROUP:
        return None
    may_show = min(same, people - same) >= SMALLEST_GROUP
    return Agreement(stepped(100 * same / people) if may_show else None, commonest=same == most)
