"""Reliability, item statistics and factor structure of a study's scales."""

import math
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.core.psychometrics import Reliability, factors, reliability
from analysis.jobs import summaries
from surveys.core.codes import MAX_CODE
from surveys.core.covariances import pairwise_moments
from surveys.core.dataset import Dataset
from surveys.core.question import Question, Role
from surveys.core.scores import facets, keyed_points, score_of
from surveys.core.scoring import Scale
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset

if TYPE_CHECKING:
    import pandas as pd

SCALE_COLUMNS = ("scale", "name", "n", "items", "alpha", "alpha_low", "alpha_high", "omega")
SCORE_COLUMNS = ("mean", "sd")
MIN_PEOPLE_TO_FACTOR = 50
MOST_ITEMS_TO_FACTOR = 300
MOST_FACTORS_WITHOUT_SCALES = 8


def reliability_frame(study: Study) -> "pd.DataFrame":
    """One row per scale, over the analysed people. NaN is not computable."""
    import pandas as pd

    scales = describe_scales(load_dataset(study, responses.included(study)))
    frame = pd.DataFrame(scales, columns=[*SCALE_COLUMNS, *SCORE_COLUMNS])
    return frame.astype(dict.fromkeys([*SCALE_COLUMNS[4:], *SCORE_COLUMNS], float))


def describe_scales(dataset: Dataset) -> list[dict[str, Any]]:
    """Each scale's reliability, mean and SD, as JSON."""
    return [
        _describe_scale(scale, reliability(keyed_points(dataset, scale)), score_of(dataset, scale))
        for scale in dataset.questionnaire.scales
    ]


def summarise_scales(study: Study) -> dict[str, Any]:
    """All that the Scales pages show."""
    dataset = load_dataset(study, responses.included(study))
    scales, scores = [], []
    for scale in dataset.questionnaire.scales:
        items = dataset.questionnaire.items_of(scale)
        found = reliability(keyed_points(dataset, scale))
        scores.append(score_of(dataset, scale))
        rows = [
            _describe_item(dataset, item, found, column) | {"reverse": item.key in scale.reversed}
            for column, item in enumerate(items)
        ]
        wrong_keys = [item.key for item in compress(items, found.wrong_key)]
        details = {"item_rows": rows, "wrong_keys": wrong_keys}
        scales.append(_describe_scale(scale, found, scores[-1]) | details)
        summaries.report(0.8 * len(scales) / len(dataset.questionnaire.scales))
    moments = pairwise_moments(np.array(scores).T) if scores else None
    return {
        "people": len(dataset),
        "scales": scales,
        "correlations": [[finite(r) for r in row] for row in moments.correlation]
        if moments
        else [],
        "scored_on_both": moments.answered_both.tolist() if moments else [],
        "structure": factor_structure(dataset, seed=study.seed),
    }


def factor_structure(dataset: Dataset, *, seed: int) -> dict[str, Any]:
    """A scree and rotated loadings of the keyed items, or the `obstacle` to having them."""
    questionnaire = dataset.questionnaire
    scales = facets(questionnaire.scales)
    home = {item: scale.key for scale in scales for item in scale.items}
    items = [item for scale in scales for item in questionnaire.items_of(scale)]
    items = items or list(questionnaire.with_role(Role.ITEM))
    if len(items) > MOST_ITEMS_TO_FACTOR:
        return {"obstacle": "many_items", "limit": MOST_ITEMS_TO_FACTOR}
    needed = max(MIN_PEOPLE_TO_FACTOR, len(items) + 2)
    if len(dataset) < needed:
        return {"obstacle": "few_people", "limit": needed}
    keyed = [keyed_points(dataset, scale) for scale in scales]
    moments = pairwise_moments(np.hstack(keyed) if scales else dataset.points(items))
    usable = moments.varies & (moments.answered_both.diagonal() >= needed)
    items = list(compress(items, usable))
    traits = [scale for scale in scales if any(item.key in scale.items for item in items)]
    correlation = moments.correlation[np.ix_(usable, usable)]
    if len(items) < max(3, 2 * len(traits)):
        return {"obstacle": "few_items", "limit": max(3, 2 * len(traits))}
    if np.isnan(correlation).any():
        return {"obstacle": "never_together"}
    people = max(int(np.median(moments.answered_both[np.ix_(usable, usable)])), needed)
    scree = factors.parallel_analysis(correlation, people, seed=seed)
    count = len(traits) or min(max(scree.suggested, 1), MOST_FACTORS_WITHOUT_SCALES)
    unrotated = factors.extract_factors(correlation, count)
    keys = [trait.key for trait in traits]
    homes = np.array([keys.index(home[item.key]) for item in items]) if traits else None
    return {
        "eigenvalues": scree.eigenvalues.tolist(),
        "by_chance": scree.by_chance.tolist(),
        "suggested": scree.suggested,
        "factors": keys or [f"F{n + 1}" for n in range(count)],
        "oblimin": _describe_rotation(*factors.oblimin(unrotated), items, homes),
        "varimax": _describe_rotation(factors.varimax(unrotated), np.eye(count), items, homes),
    }


def _describe_rotation(
    loadings: np.ndarray, between: np.ndarray, items: list[Question], homes: np.ndarray | None
) -> dict[str, Any]:
    """Factors take the order and direction of the scales in `homes`. Without, items are sorted."""
    count, at_home = len(between), None
    if homes is not None:
        order = factors.match_factors(loadings, homes, count)
        signs = [-1 if loadings[homes == s, order[s]].sum() < 0 else 1 for s in range(count)]
        loadings = loadings[:, order] * signs
        between = between[np.ix_(order, order)] * np.outer(signs, signs)
        at_home = int((np.abs(loadings).argmax(axis=1) == homes).sum())
    else:
        sizes = np.abs(loadings)
        by_factor = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
        items, loadings = [items[row] for row in by_factor], loadings[by_factor]
    return {
        "item_keys": [item.key for item in items],
        "loadings": loadings.tolist(),
        "correlations": between.tolist(),
        "at_home": at_home,
    }


def finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def _describe_scale(scale: Scale, found: Reliability, scores: np.ndarray) -> dict[str, Any]:
    scores = scores[~np.isnan(scores)]
    return {
        "scale": scale.key,
        "name": scale.name,
        "n": found.n,
        "scored": len(scores),
        "items": len(found.means),
        **{name: finite(getattr(found, name)) for name in SCALE_COLUMNS[4:]},
        "mean": float(scores.mean()) if len(scores) else None,
        "sd": float(scores.std(ddof=1)) if len(scores) > 1 else None,
    }


def _describe_item(
    dataset: Dataset, item: Question, found: Reliability, column: int
) -> dict[str, Any]:
    counts = np.bincount(dataset.column(item.key), minlength=MAX_CODE + 1)
    return {
        "key": item.key,
        "text": item.text,
        "mean": finite(found.means[column]),
        "sd": finite(found.sds[column]),
        "item_rest": finite(found.item_rest[column]),
        "alpha_if_dropped": finite(found.alpha_if_dropped[column]),
        "points": list(item.points.values()),
        "people": counts[list(item.points)].tolist(),
    }
