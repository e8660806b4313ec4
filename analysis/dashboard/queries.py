"""The figures on a study's first page."""

from typing import Any

import numpy as np
from django.db.models import Count, Q

from surveys.core.scores import scale_scores
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.datasets import load_with_fields

SCORE_BINS = 10
MOST_RECRUITMENT_COLUMNS = 30


def count_started(study: Study) -> int:
    return responses.counted(study).count()


def summarise_sample(study: Study) -> dict[str, Any]:
    finished = responses.finished(study)
    counts = finished.aggregate(
        finished=Count("id"),
        included=Count("id", filter=Q(included=True)),
        imported=Count("id", filter=Q(source=Response.Source.IMPORTED)),
        simulated=Count("id", filter=Q(source=Response.Source.SIMULATED)),
    )
    patterns = finished.order_by().values_list("checks").annotate(people=Count("id"))
    counts["passed"] = sum(
        people for checks, people in patterns if all(check["passed"] for check in checks)
    )
    dataset, fields = load_with_fields(study, finished, "included", "finished_at")
    analysed = dataset.take(np.array(fields["included"], dtype=bool))
    scores = scale_scores(analysed)
    traits = []
    for trait in dataset.questionnaire.scales:
        scored = scores[trait.key][~np.isnan(scores[trait.key])]
        if len(scored):
            low, high = trait.score_range()
            # Someone who was shown fewer items can have a sum outside the full scale's range.
            described = _distribution(scored, min(low, scored.min()), max(high, scored.max()))
            traits.append({"key": trait.key, "name": trait.name, **described})
    days = np.array([at.date() for at in fields["finished_at"] if at], dtype="datetime64[D]")
    return {
        "counts": counts,
        "traits": traits,
        "period": [str(days.min()), str(days.max())] if len(days) else None,
        "recruitment": _finishes_over_time(days),
    }


def _distribution(scores: np.ndarray, low: float, high: float) -> dict[str, Any]:
    # Scores often sit exactly on an edge; the nudge keeps rounding from moving some down a bin.
    people, edges = np.histogram(np.minimum(scores + 1e-9, high), SCORE_BINS, (low, high))
    return {
        "mean": float(scores.mean()),
        "sd": float(scores.std(ddof=1)) if len(scores) > 1 else 0.0,
        "centres": ((edges[:-1] + edges[1:]) / 2).tolist(),
        "people": people.tolist(),
    }


def _finishes_over_time(days: np.ndarray) -> dict[str, Any] | None:
    if not len(days):
        return None
    since_first = (days - days.min()).astype(int)
    step = int(since_first.max()) // MOST_RECRUITMENT_COLUMNS + 1
    people = np.bincount(since_first // step)
    starts = days.min() + step * np.arange(len(people))
    return {"days_each": step, "starts": starts.astype(str).tolist(), "people": people.tolist()}
