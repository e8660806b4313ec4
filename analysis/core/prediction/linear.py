"""Fitting the live model to numbers: the regression of `logit`, without contrasts or a link."""

from collections.abc import Iterator, Mapping

import numpy as np

from analysis.core.prediction.fitting import LINEAR, DesignMatrix, regress_in_blocks
from analysis.core.prediction.heads import Linear
from analysis.core.prediction.numeric import NumericTarget


def mean_of(target: NumericTarget, features: int) -> Linear:
    """The model that predicts the mean for everyone."""
    given = target.values[target.answered]
    mean = float(given.mean()) if len(given) else 0.0
    return Linear(np.append(np.zeros(features), mean), mean, *target.limits())


def fit_lines(
    design: DesignMatrix, targets: Mapping[int, NumericTarget]
) -> Iterator[tuple[int, Linear]]:
    """By index. The targets hold the people of the design."""
    answered = np.array([each.answered for each in targets.values()], dtype=np.float32)
    counts = answered.sum(axis=1, keepdims=True)
    centres = design.centre + answered @ design.values / counts
    # Corrects for using everyone's X'X where only some of them answered.
    scale = np.sqrt(len(design.values) / counts)
    standardised = np.array([each.standardised for each in targets.values()], dtype=np.float32)
    xty = standardised @ design.values * scale
    coefficients, _ = regress_in_blocks(design, xty, np.full(len(xty), LINEAR), np.ones(len(xty)))
    coefficients = coefficients.astype(np.float64) * scale
    for (index, target), own, centre in zip(targets.items(), coefficients, centres, strict=True):
        given = target.values[target.answered]
        mean, slopes = float(given.mean()), own * given.std()
        yield index, Linear(np.append(slopes, mean - slopes @ centre), mean, *target.limits())
