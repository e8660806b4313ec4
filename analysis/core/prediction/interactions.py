"""Interactions of two background variables, such as an effect of age that differs by gender.

Ten variables have hundreds of them, which would use up a small sample. But one can make a false
link only if it moves the items, so the test controls for those that move the items most. The
answers play no part in that choice, and so it cannot bias the test.
"""

from collections.abc import Sequence

import numpy as np

from analysis.core.prediction.background import Covariate
from analysis.core.prediction.regression import Spectrum

HIGHEST_POWER = 3
MOST_LEVELS = 8
MOST_COMPONENTS = 10
# So many are controlled for, times the square root of the number of people.
PER_ROOT = 0.25


def interactions(background: Sequence[Covariate], x: np.ndarray) -> np.ndarray:
    """float32 (people, columns). `x` is the items, with the other controls regressed out."""
    by_variable = [_terms(each) for each in background]
    terms = np.hstack(by_variable)
    variable = np.repeat(np.arange(len(background)), [each.shape[1] for each in by_variable])
    first, second = np.nonzero(variable[:, None] < variable)
    if len(first) > (most := int(PER_ROOT * np.sqrt(len(x)))):
        chosen = np.argsort(-_explained(terms, x)[first, second], kind="stable")[:most]
        first, second = first[chosen], second[chosen]
    return terms[:, first] * terms[:, second]


def _explained(terms: np.ndarray, x: np.ndarray) -> np.ndarray:
    """(terms, terms): the sum of squares that each product explains in the main components."""
    components = x @ Spectrum.of(x).eigenvectors[:, -MOST_COMPONENTS:]
    squares = sum(((terms.T * component) @ terms) ** 2 for component in components.T)
    return squares / np.maximum((terms**2).T @ terms**2, 1)


def _terms(covariate: Covariate) -> np.ndarray:
    """Uncorrelated columns of variance 1: a number's powers, or contrasts of common categories."""
    values, missing = covariate.values, np.isnan(covariate.values)
    if covariate.is_number and not missing.all():
        values = values.clip(*np.quantile(values[~missing], [0.01, 0.99]))
        centred = np.nan_to_num(values - np.nanmean(values))
        powers = range(1, min(HIGHEST_POWER + 1, len(np.unique(values[~missing]))))
        columns = [centred**power for power in powers] + [missing] * int(missing.any())
    else:
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        columns = [codes == level for level in np.argsort(-counts, kind="stable")[1:MOST_LEVELS]]
    orthonormal = np.linalg.qr(np.column_stack([np.ones(len(values)), *columns]))[0]
    return (orthonormal[:, 1:] * np.sqrt(len(values))).astype(np.float32)
