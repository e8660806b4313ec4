"""Which items carry a prediction."""

from dataclasses import dataclass

import numpy as np

from analysis.core.prediction.live import LiveModel

SHOWN = 8
# An item is stable in a fold if it is among that fold's few strongest.
STABLE_AMONG = 5


@dataclass(frozen=True)
class Carrier:
    column: int  # of the features: an item, or after them a habit of answering
    share: float
    stable_in: int  # folds
    favours: int  # the class that gains most from a higher value


def shares_of_prediction(model: LiveModel, index: int, covariance: np.ndarray) -> np.ndarray:
    """Split the variance of one target's log odds among the features (Pratt, 1987)."""
    slopes = _slopes(model, index)
    parts = np.maximum(model.shares[index] @ (slopes * (slopes @ covariance)), 0)
    return parts / max(parts.sum(), 1e-30)


def carriers(
    model: LiveModel, index: int, covariance: np.ndarray, by_fold: np.ndarray
) -> list[Carrier]:
    """The strongest features. `by_fold` holds `shares_of_prediction` for each fold's model."""
    shares = shares_of_prediction(model, index, covariance)
    leaders = np.argsort(-by_fold, axis=1)[:, :STABLE_AMONG]
    gains = model.shares[index][:, None] * (_slopes(model, index) @ covariance)
    return [
        Carrier(
            column=int(column),
            share=float(shares[column]),
            stable_in=int(np.count_nonzero(leaders == column)),
            favours=int(gains[:, column].argmax()),
        )
        for column in np.argsort(-shares)[:SHOWN]
        if shares[column] >= 0.01
    ]


def _slopes(model: LiveModel, index: int) -> np.ndarray:
    slopes = model.features.with_agreement_in_items(model.weights[index][:, :-1])
    return slopes - model.shares[index] @ slopes
