"""Scale scores: the mean of a trait's items after reverse keying."""

from collections.abc import Sequence

import numpy as np

from surveys.core.dataset import Dataset
from surveys.core.questionnaire import Question, Questionnaire, Role

# Someone who answered less than this share of the items that they were asked has no score.
MIN_ANSWERED_SHARE = 0.8


def scale_items(questionnaire: Questionnaire, trait: str) -> list[Question]:
    return [item for item in questionnaire.with_role(Role.ITEM) if item.trait == trait]


def keyed_points(dataset: Dataset, items: list[Question]) -> np.ndarray:
    """(people, items), with reverse-keyed items reflected on their own scale."""
    return reverse_key(dataset.points(items), items)


def reverse_key(points: np.ndarray, items: Sequence[Question]) -> np.ndarray:
    """Reverse the reverse-keyed items of `points`, in place."""
    for column, item in enumerate(items):
        if item.reverse:
            ends = min(item.points.values()) + max(item.points.values())
            points[:, column] = ends - points[:, column]
    return points


def scale_score(keyed: np.ndarray, asked: np.ndarray | None = None) -> np.ndarray:
    """Average each row of (people, items); NaN where too few are answered.

    `asked` is how many of the items each person was asked, if not all of them.

    >>> scale_score(np.array([[1, 2, 3, 4, np.nan], [1, 2, 3, np.nan, np.nan]])).tolist()
    [2.5, nan]
    """
    answered = np.count_nonzero(~np.isnan(keyed), axis=1)
    needed = MIN_ANSWERED_SHARE * (keyed.shape[1] if asked is None else asked)
    enough = (answered > 0) & (answered >= needed - 1e-9)
    return np.where(enough, np.nansum(keyed, axis=1) / np.maximum(answered, 1), np.nan)


def trait_scores(dataset: Dataset) -> dict[str, np.ndarray]:
    """Each trait's score per person, by trait key."""
    questionnaire = dataset.questionnaire
    scales = {trait.key: scale_items(questionnaire, trait.key) for trait in questionnaire.traits}
    return {
        key: scale_score(keyed_points(dataset, items), dataset.count_asked(items))
        for key, items in scales.items()
    }
