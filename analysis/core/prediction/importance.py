"""Feature importance: which items a prediction depends on most."""

from dataclasses import dataclass

import numpy as np

from analysis.core.prediction.live import LiveModel

SHOWN = 8
# An item is stable in a fold if it is among that fold's few strongest.
STABLE_AMONG = 5


@dataclass(frozen=True)
class FeatureImportance:
    column: int  # of the features: the items come first, then the response styles
    share: float  # of the importance of all features
    stable_in: int  # the number of folds in which it is among the STABLE_AMONG strongest
    favours: int  # the class that gains most from a higher value; for a number, 1 if it rises


def pratt_importance(model: LiveModel, index: int, covariance: np.ndarray) -> np.ndarray:
    """Split the variance of one target's log odds among the features (Pratt, 1987).

    With the features' covariance C, and class k's share p_k and centred slopes w_k, feature j gets
    sum_k p_k w_kj (C w_k)_j. Negative values become 0, and the rest are scaled to sum to 1.
    """
    shares, slopes = _sides(model, index)
    parts = np.maximum(shares @ (slopes * (slopes @ covariance)), 0)
    return parts / max(parts.sum(), 1e-30)


def top_features(
    model: LiveModel, index: int, covariance: np.ndarray, by_fold: np.ndarray
) -> list[FeatureImportance]:
    """The strongest features. `by_fold` holds `pratt_importance` for each fold's model."""
    shares = pratt_importance(model, index, covariance)
    leaders = np.argsort(-by_fold, axis=1)[:, :STABLE_AMONG]
    of_sides, slopes = _sides(model, index)
    gains = of_sides[:, None] * (slopes @ covariance)
    return [
        FeatureImportance(
            column=int(column),
            share=float(shares[column]),
            stable_in=int(np.count_nonzero(leaders == column)),
            favours=int(gains[:, column].argmax()),
        )
        for column in np.argsort(-shares)[:SHOWN]
        if shares[column] >= 0.01
    ]


def _sides(model: LiveModel, index: int) -> tuple[np.ndarray, np.ndarray]:
    """The shares, and the slopes, (classes, features), centred so that their mean is 0."""
    shares, slopes = model.heads[index].sides()
    slopes = model.features.with_agreement_in_items(slopes)
    return shares, slopes - shares @ slopes
