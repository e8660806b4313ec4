"""How skill grows with the number of people, and what more of them would bring."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.metrics import mean_interval

MORE_PEOPLE = 200
# Candidates for the sample size that gives half the attainable skill, relative to today's size.
HALFWAY_POINTS = np.geomspace(0.002, 5, 200)
DRAWS = 400


@dataclass(frozen=True)
class SkillEstimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, by_person: np.ndarray) -> Self:
        return cls(float(by_person.mean()), *mean_interval(by_person))


@dataclass(frozen=True)
class LearningCurve:
    people: list[int]
    skills: list[SkillEstimate]
    # The skill that MORE_PEOPLE would add to that of a model trained on everyone there is.
    added: SkillEstimate


def added_skill(
    people: np.ndarray, skills: np.ndarray, covariance: np.ndarray, *, now: int, seed: int
) -> SkillEstimate:
    """The skill that MORE_PEOPLE would add to a sample of `now` people.

    The curve skill(n) = ceiling n / (n + halfway) is fitted by least squares, over a grid of
    `halfway`. The 95% interval is a parametric bootstrap: the curve is fitted again to skills
    drawn from a normal distribution with the given `covariance`.

    >>> people = np.array([50, 100, 200, 300])
    >>> curve = 0.2 * people / (people + 100)
    >>> round(added_skill(people, curve, np.zeros((4, 4)), now=300, seed=0).value, 3)
    0.017
    """
    noise = np.random.default_rng(seed).multivariate_normal(
        np.zeros(len(skills)), covariance, DRAWS, method="eigh", check_valid="ignore"
    )
    curves = np.vstack([skills, skills + noise])
    halfway = HALFWAY_POINTS * now
    shapes = people / (people + halfway[:, None])
    sizes = (shapes**2).sum(axis=1)
    ceilings = np.clip(curves @ shapes.T / sizes, 0, 1)
    best = (ceilings**2 * sizes - 2 * ceilings * (curves @ shapes.T)).argmin(axis=1)
    later = now + MORE_PEOPLE
    growth = later / (later + halfway) - now / (now + halfway)
    added = ceilings[np.arange(len(curves)), best] * growth[best]
    low, high = np.percentile(added, [2.5, 97.5])
    return SkillEstimate(float(added[0]), float(min(low, added[0])), float(max(high, added[0])))
