"""Scale scores. Every page, model and export gets them from `scale_scores`."""

from collections.abc import Sequence

import numpy as np

from surveys.core.dataset import Dataset
from surveys.core.question import Question
from surveys.core.scoring import Scale

# Someone who answered less than this share of the items that they were shown has no score.
MIN_ANSWERED_SHARE = 0.8


def keyed_points(dataset: Dataset, scale: Scale) -> np.ndarray:
    """(people, items). A reversed item's x becomes low + high - x, on the scale's own steps."""
    items = dataset.questionnaire.items_of(scale)
    return reverse_key(dataset.points(items), items, scale)


def reverse_key(points: np.ndarray, items: Sequence[Question], scale: Scale) -> np.ndarray:
    """Key `points`, which is (people, items), in place."""
    for column, item in enumerate(items):
        if item.key in scale.reversed:
            points[:, column] = sum(scale.ends) - points[:, column]
    return points


def mean_of_items(keyed: np.ndarray, shown: np.ndarray | None = None) -> np.ndarray:
    """Average each row of (people, items); NaN where too few are answered.

    `shown` is how many of the items each person was shown, if not all of them.

    >>> mean_of_items(np.array([[1, 2, 3, 4, np.nan], [1, 2, 3, np.nan, np.nan]])).tolist()
    [2.5, nan]
    """
    answered = np.count_nonzero(~np.isnan(keyed), axis=1)
    needed = MIN_ANSWERED_SHARE * (keyed.shape[1] if shown is None else shown)
    enough = (answered > 0) & (answered >= needed - 1e-9)
    return np.where(enough, np.nansum(keyed, axis=1) / np.maximum(answered, 1), np.nan)


def score_of(dataset: Dataset, scale: Scale) -> np.ndarray:
    """Each person's score. A sum is prorated: the mean, times the items that they were shown."""
    shown = dataset.count_shown(dataset.questionnaire.items_of(scale))
    means = mean_of_items(keyed_points(dataset, scale), shown)
    # Rounded, so that a sum of whole numbers is whole.
    return (means * shown).round(9) if scale.method == "sum" else means


def scale_scores(dataset: Dataset) -> dict[str, np.ndarray]:
    """By scale key."""
    return {scale.key: score_of(dataset, scale) for scale in dataset.questionnaire.scales}


def facets(scales: Sequence[Scale]) -> list[Scale]:
    """The scales with each item left only in its smallest one, so a total gives way to its parts.

    For methods that need an item to have one home, such as matching factors to scales.
    """
    home = {
        item: scale.key
        for scale in sorted(scales, key=lambda scale: len(scale.items))[::-1]
        for item in scale.items
    }
    parts = (scale.restricted({i for i in scale.items if home[i] == scale.key}) for scale in scales)
    return [part for part in parts if part.items]
