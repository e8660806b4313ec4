"""Fitting the live model to numbers: the regression of `fitting`, without contrasts or a link."""

from collections.abc import Mapping

import numpy as np

from analysis.core.prediction.fitting import (
    FEWEST_TO_FIT,
    Columns,
    DesignMatrix,
    by_who_answered,
    regress_in_blocks,
)
from analysis.core.prediction.heads import Linear
from analysis.core.prediction.numeric import NumericTarget


def fit_linear(
    columns: Columns, targets: Mapping[int, NumericTarget], rows: np.ndarray | slice
) -> dict[int, Linear]:
    """`columns` holds the people of `rows`. A target with too few values gets their mean."""
    features = sum(each.shape[1] for each in columns.values())
    training = {index: target.take(rows) for index, target in targets.items()}
    heads, answered = {}, {}
    for index, target in training.items():
        given = target.values[target.answered]
        mean = float(given.mean()) if len(given) else 0.0
        heads[index] = Linear(np.append(np.zeros(features), mean), mean, *target.limits())
        if features and targets[index].trainable and len(given) >= FEWEST_TO_FIT and given.std():
            answered[index] = target.answered
    for people, members in by_who_answered(answered):
        design = DesignMatrix.of(columns, people)
        for index in members:
            heads[index].weights[:] = _weights(design, training[index].take(people))
    return heads


def _weights(design: DesignMatrix, target: NumericTarget) -> np.ndarray:
    answered = target.answered
    # Corrects for using everyone's X'X where only some of them answered.
    scale = np.float32(np.sqrt(len(answered) / answered.sum()))
    xty = target.standardised.astype(np.float32) @ design.values * scale
    coefficients, _ = regress_in_blocks(design, xty[None, None, None], np.ones((1, 1, 1)))
    slopes = coefficients.ravel().astype(np.float64) * scale * np.nanstd(target.values)
    centre = design.centre + answered.astype(np.float32) @ design.values / answered.sum()
    return np.append(slopes, np.nanmean(target.values) - slopes @ centre)
