"""From background variables, such as age and gender, to columns that can be regressed on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# A number with more different values than this gets a smooth curve.
MOST_STEPS = 12
MOST_KNOTS = 12
MOST_LEVELS = 60
# How many people a value needs for a column of its own: as a category, and beside a curve.
FEWEST_IN_A_LEVEL = 2
FEWEST_BESIDE_A_CURVE = 50


@dataclass(frozen=True)
class Covariate:
    """One background variable. NaN is missing, which counts as a category of its own."""

    name: str
    values: np.ndarray  # per person: a number, or the code of a category
    is_number: bool

    def take(self, rows: np.ndarray | slice) -> "Covariate":
        return Covariate(self.name, self.values[rows], self.is_number)


@dataclass(frozen=True)
class Coding:
    """An indicator for each common value and, for a number, a linear spline.

    The spline's knots are quantiles, and it is flat beyond the outer ones. So it follows an effect
    of any shape, and an age of 350 counts only as old.
    """

    levels: np.ndarray
    knots: np.ndarray

    @classmethod
    def learn(cls, covariate: Covariate) -> Self:
        known = covariate.values[~np.isnan(covariate.values)]
        levels, counts = np.unique(known, return_counts=True)
        knots, fewest = np.zeros(0), FEWEST_IN_A_LEVEL
        if covariate.is_number and len(levels) > MOST_STEPS:
            places = np.linspace(0, np.pi, min(round(len(known) ** (1 / 3)) + 1, MOST_KNOTS))
            # Closer together in the tails, where a few quantiles span many years of age.
            knots = np.unique(np.quantile(known, 0.5 - 0.49 * np.cos(places)))
            fewest = max(FEWEST_BESIDE_A_CURVE, len(known) // 20)
        commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        return cls(np.sort(levels[commonest[counts[commonest] >= fewest]]), knots)

    def of(self, values: np.ndarray) -> np.ndarray:
        """float32 (people, columns). Each ramp rises from 0 to 1 between two knots."""
        ramps = np.clip((values[:, None] - self.knots[:-1]) / np.diff(self.knots), 0, 1)
        parts = [np.nan_to_num(ramps), values[:, None] == self.levels, np.isnan(values)[:, None]]
        return np.concatenate(parts, axis=1, dtype=np.float32)
