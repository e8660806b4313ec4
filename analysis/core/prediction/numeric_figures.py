"""What the page of a number shows: its distribution, and predictions against values."""

from dataclasses import asdict
from typing import Any

import numpy as np

from analysis.core.prediction.explanations import GroupMean
from analysis.core.prediction.live import HeldOutNumbers
from surveys.core.small_groups import SMALLEST_GROUP

MOST_GROUPS = 10
MOST_BINS = 20


def describe_fit(held: HeldOutNumbers) -> dict[str, Any]:
    """As JSON. No figure is one person's value: edges are round, and means are of groups."""
    people, edges = _histogram(held.values)
    count = min(MOST_GROUPS, len(held.values) // SMALLEST_GROUP)
    groups = np.array_split(np.argsort(held.predicted, kind="stable"), count)
    return {
        "mean": float(held.values.mean()),
        "sd": float(held.values.std(ddof=1)),
        "histogram": {"edges": edges.tolist(), "people": people.tolist()},
        "by_prediction": [
            {"predicted": float(held.predicted[rows].mean())}
            | asdict(GroupMean.of(held.values[rows]))
            for rows in groups
        ],
    }


def _histogram(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts and lower edges. Each bin holds equally many of the steps that values come in."""
    least = np.ptp(values) / MOST_BINS
    widths = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    width = widths[np.argmax(widths >= least)]
    distinct, counts = np.unique(values.round(9), return_counts=True)
    is_common = counts >= max(len(values) / 100, 2)
    if is_common.sum() > 1 and counts[is_common].sum() > len(values) / 2:
        step = np.diff(distinct[is_common]).min()
        width = step * np.ceil(width / step - 1e-6)
    # A value on an edge belongs above it, whatever the rounding.
    places = np.floor(values / width + 1e-6)
    people = np.bincount((places - places.min()).astype(int))
    return people, (places.min() + np.arange(len(people))) * width
