"""How many people a study needs to find a link."""

import math

from scipy.special import chdtri, chndtrinc

from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import ALPHA, PLANNED_SHARE

POWER = 0.8
# The share of the test that looks for a link through the traits. The rest looks elsewhere.
THROUGH_TRAITS = 0.3
# Even one scale's items vary in more directions than its score.
FEWEST_DIRECTIONS = 3
# The share of a trait's variance that is left once habits are taken out, as in real answers.
LEFT_BY_HABITS = 0.8
# People's worth of information that the habits and background use up.
SPENT_ON_CONTROLS = 10


def people_needed(correlation: float, *, questions: int, traits: int) -> int:
    """For the chance POWER of finding that one question's answer correlates this much with a trait.

    The test is close to a chi-squared test with a degree of freedom for each trait, whose
    noncentrality is n r^2 / (1 - r^2). No other question is assumed to have a link.

    >>> people_needed(0.3, questions=67, traits=5) < people_needed(0.2, questions=67, traits=5)
    True
    """
    df = max(traits, FEWEST_DIRECTIONS)
    critical = chdtri(df, ALPHA * PLANNED_SHARE * THROUGH_TRAITS / max(questions, 1))
    per_person = LEFT_BY_HABITS * correlation**2 / (1 - correlation**2)
    people = chndtrinc(critical, df, 1 - POWER) / per_person + SPENT_ON_CONTROLS
    return max(10 * math.ceil(people / 10), MIN_PEOPLE)
